package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// evaluator assesses the moves that OLM is about to make in an installation, and words the result.
type evaluator struct {
	*installation
	state   upgrade.State
	advisor upgrade.Advisor
}

func newEvaluator(in *installation) evaluator {
	state := upgrade.State{
		OLM:        in.olm,
		Channels:   in.channels,
		Installed:  in.installed,
		Entry:      in.entry,
		Resources:  in.resources,
		Migrations: in.migrations,
		Cluster:    in.shown,
		Catalog:    &upgrade.Catalog{Name: in.target, Graph: cmp.Or(in.offered, in.graph), Platform: in.platform},
	}
	state.Running, state.Cluster.UnknownVersions = installed.RunningOf(in.observations)
	state.Cluster.Unknowns = slices.Concat(in.unknowns, in.routeUnknowns, in.platformUnknowns, in.shown.Unknowns)
	state.Cluster.CRDCheckOff = in.extension.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement == "None"
	for _, f := range in.failures {
		state.Cluster.Failures = append(state.Cluster.Failures, f.text)
	}
	if in.isPlanOutsideChannel() {
		outside := fmt.Sprintf("%s is planned, but is not in channel %s", in.route[0], in.channels[0])
		state.Cluster.Failures = append(state.Cluster.Failures, outside)
	}
	return evaluator{in, state, in.assessor.Advise(state)}
}

// evaluate returns the installation's entry in the report.
func (e evaluator) evaluate() Subscription {
	s := e.describe()
	e.followMarker()
	if e.installed != nil {
		// Whether the release is supported does not depend on what OLM makes of it.
		present := e.state
		present.Catalog = nil
		present.Cluster.Failures = nil
		assessment := e.assessor.Assess(present, upgrade.Stay{})
		s.Installed = e.installed.String()
		s.Supported, s.Present = assessment.Answer() == upgrade.Safe, assessment.String()
		if e.Matrix == nil && s.Supported {
			s.Present = "no matrix says what it works with"
		}
	}
	if len(e.route) > 0 {
		e.reportRoute(&s)
	} else {
		e.reportStaying(&s)
	}
	e.reportHold(&s)
	nothingUnknown := len(e.state.Cluster.Unknowns) == 0 && len(e.state.Cluster.UnknownVersions) == 0
	streamMatters := e.Matrix != nil && (len(e.Matrix.ConstrainedAxes()) > 0 || len(e.Matrix.Streams) > 0)
	if len(e.resources) == 0 && nothingUnknown && streamMatters {
		s.Reason += "; found none of the operator's resources, so " + s.Field + " is taken as unset"
	}
	e.reportPlan(&s)
	e.adviseOnFailures(&s)
	return s
}

// describe returns an entry that identifies the installation, and has no verdict yet.
// Its lists are not nil, so that they are [] in JSON.
func (e evaluator) describe() Subscription {
	s := Subscription{
		Kind:      e.Kind,
		Name:      e.Metadata.Name,
		Namespace: e.Metadata.Namespace,
		Package:   e.name,
		Channels:  append([]string{}, e.channels...),
		Resources: []Resource{},
		Refusals:  []preflight.Refusal{},
		Unchecked: []string{},
		Advice:    []string{},
		Problems:  []Problem{},
		BlockedBy: []string{},
		Present:   "nothing",
		Range:     e.extension.versionRange(),
	}
	if e.Matrix != nil {
		s.Field, s.Matrix = e.Matrix.Field(), e.Matrix.File
	}
	for _, r := range e.resources {
		s.Resources = append(s.Resources, Resource{r.Kind, r.Namespace, r.Name, r.Stream})
	}
	return s
}

// reportStaying fills in the entry of an installation that has no upgrade.
func (e evaluator) reportStaying(s *Subscription) {
	state := e.state
	if e.offered == nil {
		state.Catalog = nil
	}
	stay := e.assessor.Assess(state, upgrade.Stay{})
	s.Verdict = stay.Verdict()
	s.conclude(stay.Answer(), stay.String())
	switch {
	case e.installed == nil && s.Safe:
		s.conclude(upgrade.Unknown, "nothing is installed or planned")
	case e.installed == nil:
		s.Reason = "nothing is installed or planned; " + s.Reason
	case s.Safe:
		s.Reason = e.noUpgradeReason
	case stay.Has(upgrade.CannotTell):
	case stay.Has(upgrade.ChannelGone, upgrade.Stuck):
		s.Advice = e.strandedAdvice()
	case stay.Has(matrixCauses...):
		s.Advice = e.advice(e.installed.Version)
	}
}

const manifestsAdvice = "check with the bundles, or with a catalog that has their manifests as olm.bundle.object"

// matrixCauses are those by which the matrix objects to a release, or to the upgrade to it.
var matrixCauses = []upgrade.Cause{
	upgrade.Unsupported, upgrade.PartlySupported, upgrade.StreamMissing, upgrade.OperandJump,
	upgrade.Withdrawn, upgrade.UnknownRelease, upgrade.Downgrade, upgrade.Gate,
}

// assessedUpgrade is one upgrade of the route.
type assessedUpgrade struct {
	upgrade.Assessment
	from *graph.Release
	to   graph.Release
}

// assessRoute assesses the upgrades of the route as far as a guard will let it go, though always the first.
// It also returns what to say about a guard that will hold one.
func (e evaluator) assessRoute() (route []assessedUpgrade, held string) {
	state := e.state
	for i, to := range e.route {
		willHold := e.guardWillHold(state, to)
		if willHold && i > 0 {
			return route, fmt.Sprintf("; the guard of %s will hold the upgrade to %s", state.Installed, to)
		}
		move := upgrade.Operator{To: to, Stage: upgrade.Chosen}
		route = append(route, assessedUpgrade{e.assessor.Assess(state, move), state.Installed, to})
		if willHold {
			if e.holdMessage+e.markerMessage == "" && route[0].Answer() != upgrade.Safe {
				held = "; the guard will hold it"
			}
			break
		}
		state = e.assessor.After(state, move)
		// These already count against the first upgrade.
		state.Cluster.Failures, state.Cluster.Unknowns, state.Cluster.UnknownVersions = nil, nil, nil
	}
	return route, held
}

// reportRoute fills in the entry of an installation that has upgrades to make.
func (e evaluator) reportRoute(s *Subscription) {
	route, held := e.assessRoute()
	objected := slices.IndexFunc(route, func(u assessedUpgrade) bool { return u.Has(matrixCauses...) })
	unmigrated := slices.IndexFunc(route, func(u assessedUpgrade) bool { return u.Has(upgrade.Migration) })
	refused := slices.IndexFunc(route, func(u assessedUpgrade) bool { return u.Has(upgrade.Refused) })
	notSafe := slices.IndexFunc(route, func(u assessedUpgrade) bool { return u.Answer() != upgrade.Safe })

	answer := upgrade.Safe
	var reasons []string
	for i, u := range route {
		answer = answer.And(u.Answer())
		switch {
		case i != objected && i != refused && i != unmigrated && i != notSafe:
		case i == 0 || i == refused && i != objected:
			reasons = append(reasons, u.String())
		default:
			reasons = append(reasons, fmt.Sprintf("OLM goes on to %s without asking, and %s", u.to, u))
		}
	}
	if answer == upgrade.Safe {
		reasons = []string{route[0].String()}
	}
	s.Next = e.route[0].String()
	s.conclude(answer, strings.Join(reasons, "; ")+held)
	s.Verdict = axis.Worst(route[0].Verdict(), route[max(objected, 0)].Verdict())
	for _, r := range route[0].Reasons(upgrade.NotChecked, upgrade.NoManifests) {
		s.Unchecked = append(s.Unchecked, r.String())
	}
	if refused >= 0 {
		s.Refusals = route[refused].Refusals()
	}

	switch {
	case route[0].Has(upgrade.CannotTell):
		// No advice could be known to work.
	case objected >= 0 || e.isPlanOutsideChannel():
		// Getting past a refusal would not make the upgrade safe, so this comes first.
		s.Advice = e.advice(route[max(objected, 0)].to.Version)
	case unmigrated >= 0 && (refused < 0 || unmigrated <= refused):
		// The migration may well be what ends a refusal of the same upgrade.
		s.Advice = []string{e.migrationAdvice(route[unmigrated])}
	case refused >= 0:
		s.Advice = []string{e.refusalAdvice(route[refused])}
	case notSafe >= 0 && route[notSafe].Has(upgrade.NoManifests):
		s.Advice = []string{manifestsAdvice}
		if !e.describesBundles() {
			s.Advice = append(s.Advice, "name the matrix's releases with --releases, to go by the matrix alone")
		}
	}
}

// reportPlan names the waiting InstallPlan, and marks it for approval if it installs the release that was found safe.
func (e evaluator) reportPlan(s *Subscription) {
	if e.plan == nil {
		return
	}
	s.InstallPlan = e.plan.Metadata.Name
	if !s.Safe {
		return
	}
	if len(e.route) == 0 || !slices.Contains(e.plan.csvNames(), e.route[0].Name) {
		const format = "InstallPlan %s does not install what the Subscription expects"
		s.conclude(upgrade.Unknown, fmt.Sprintf(format, s.InstallPlan))
		return
	}
	s.safePlan = e.plan
}

// isPlanOutsideChannel reports whether the waiting plan installs a release that the subscribed channel
// lacks. Such a plan is left over from before a change of channel.
func (in *installation) isPlanOutsideChannel() bool {
	if in.plan == nil || len(in.route) == 0 {
		return false
	}
	if in.catalogs != nil {
		// The published channels count, which need not be those that a matrix would generate.
		channel := in.graph.Channel(in.subscribedChannel())
		_, isInCatalog := in.graph.Release(in.route[0].Name)
		if channel == nil || !isInCatalog {
			return false
		}
		_, isMember := channel.Entry(in.route[0].Name)
		return !isMember
	}
	next := in.route[0].Version
	if _, withdrawn := in.Matrix.Withdrawn(next); withdrawn || !in.Releases.Contains(next) {
		return false
	}
	return slices.ContainsFunc(in.knownChannels(), func(c matrix.Channel) bool {
		return slices.Contains(in.channels, c.Name) && !slices.ContainsFunc(c.Members, next.EQ)
	})
}
