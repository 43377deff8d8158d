package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// v1Unsupported is the cause of a problem that only OLM v1 has with an operator.
const v1Unsupported upgrade.Cause = diag.RuleOLMV1Unsupported

// v1Trial is what OLM v1 makes of a Subscription's release, and of those on the way to the head.
type v1Trial struct {
	// objection is the first thing that it refuses, or "".
	objection string
	// refused is the upgrade that the objection is about, or nil if it is about something else.
	refused *assessedUpgrade
	// unknowns holds one reason for each cause that leaves the answer open.
	unknowns []upgrade.Reason
}

// findV1Problems records what keeps a Subscription from becoming a ClusterExtension in a state.
func (c course) findV1Problems(found *findings, state upgrade.State) {
	if c.Kind != installed.SubscriptionKind.Name || state.Installed == nil {
		return
	}
	trial := c.tryV1(state)
	for _, r := range trial.unknowns {
		advice := ""
		if r.Cause == upgrade.NoManifests {
			advice = manifestsAdvice
		}
		found.addUnknown(r.String(), advice)
	}
	if trial.objection != "" {
		last := len(c.steps) - 1
		found.add(Problem{
			Cause: v1Unsupported, Target: c.targetAt(last), Reason: trial.objection, step: last,
			Advice: c.v1Advice(state, trial),
		})
	}
}

func (c course) tryV1(underV0 upgrade.State) (trial v1Trial) {
	state := underV0
	// A ClusterExtension has no OperatorGroup.
	state.OLM, state.Cluster = graph.V1, upgrade.Cluster{CRDs: state.Cluster.CRDs}
	assess := func(from upgrade.State, to graph.Release) upgrade.Assessment {
		assessment := c.assessor.Assess(from, upgrade.Operator{To: to, Stage: upgrade.Chosen})
		for _, r := range assessment.Reasons(upgrade.NoManifests, upgrade.NoOLM, upgrade.Unreadable) {
			if !slices.ContainsFunc(trial.unknowns, func(known upgrade.Reason) bool { return known.Cause == r.Cause }) {
				trial.unknowns = append(trial.unknowns, r)
			}
		}
		return assessment
	}
	empty := state
	empty.Installed, empty.Earlier = nil, nil
	// What OLM v0 would refuse too does not apply on this cluster, since the release is installed.
	refusals := slices.DeleteFunc(assess(empty, *state.Installed).Refusals(), func(r preflight.Refusal) bool {
		return r.RefusedBy(graph.V0)
	})
	if len(refusals) == 0 {
		refusals = c.v1RefusalsOfCSV(state)
	}
	switch {
	case len(refusals) > 0:
		trial.objection = fmt.Sprintf("OLM v1 refuses to install %s: %s", state.Installed, preflight.Summary(refusals))
	case slices.ContainsFunc(state.Channels, func(name string) bool { return !olmobject.V1CanFollow(name) }):
		trial.objection = "a ClusterExtension cannot name the channel " + strings.Join(state.Channels, ", ")
	}
	if trial.objection != "" || state.Catalog == nil || state.Catalog.Graph == nil {
		return trial
	}
	stuck := c.assessor.Assess(state, upgrade.Stay{}).Reasons(upgrade.Stuck)
	for _, to := range pathOf(state).Upgrades {
		if u := (assessedUpgrade{assess(state, to), state.Installed, to}); u.Has(upgrade.Refused) {
			const format = "OLM v1 refuses the upgrade from %s to %s: %s"
			trial.objection, trial.refused = fmt.Sprintf(format, u.from, to, preflight.Summary(u.Refusals())), &u
			return trial
		}
		state = c.assessor.After(state, upgrade.Operator{To: to})
	}
	if len(stuck) > 0 && !c.assessor.Assess(underV0, upgrade.Stay{}).Has(upgrade.Stuck) {
		trial.objection = "under OLM v1, " + stuck[0].String()
	}
	return trial
}

// v1RefusalsOfCSV returns what the cluster's own CSV shows against the installed release. A catalog may no longer
// have that release, and usually does not say whether it has webhooks.
func (c course) v1RefusalsOfCSV(state upgrade.State) []preflight.Refusal {
	// A CSV without install modes has been trimmed for a dump.
	if c.csv == nil || len(c.csv.Spec.InstallModes) == 0 || state.Installed.Name != c.installed.Name {
		return nil
	}
	entry, err := c.entryOfCSV()
	if err != nil {
		return nil // The state's unknowns have this error, unless a catalog describes the release.
	}
	refusals := c.checker.CheckInstall(entry, c.platform.With(state.Running.Newest()))
	return slices.DeleteFunc(refusals, func(r preflight.Refusal) bool { return r.Rule != diag.RuleOLMV1Unsupported })
}

func (c course) v1Advice(state upgrade.State, trial v1Trial) []string {
	var advice []string
	way, found := firstOption(c, state, func(options []option) (option, bool) {
		i := slices.IndexFunc(
			options,
			func(o option) bool { return len(o.actions) > 0 && c.tryV1(o.state).objection == "" },
		)
		return options[max(i, 0)], i >= 0
	})
	if found {
		advice = append(advice, "while it is still under OLM v0, "+way.String())
	}
	if u := trial.refused; u != nil {
		on := state.Catalog.Platform.With(state.Running.Newest())
		worksHere := func(r graph.Release) bool { return c.advisor.Works(r.Version) }
		around := c.checker.Workaround(
			state.Catalog.Graph,
			c.Metadata.Name,
			state.Channels,
			*u.from,
			u.to,
			on,
			worksHere,
		)
		if around != "" {
			advice = append(advice, "once it is under OLM v1, "+around)
		}
		advice = append(advice, "pin the ClusterExtension's version to "+u.from.String())
	}
	return append(advice, "keep it under OLM v0")
}
