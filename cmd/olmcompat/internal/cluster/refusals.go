package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// refusalsOf returns why the installation's OLM does not go through with the first hop of its route that it refuses.
func (j judge) refusalsOf() (from *graph.Release, to graph.Release, refusals []preflight.Refusal) {
	questions := j.Running.Questions()
	all, _ := j.checker.Route(
		j.graph,
		graph.Subscription{OLM: j.olm, Installed: j.installed},
		j.route,
		platform.Platform{}.With(questions[len(questions)-1]),
	)
	from = j.installed
	checkOff := j.extension.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement == "None"
	for i, to := range j.route {
		for _, r := range all {
			if r.To == to.String() && (!checkOff || !r.Waivable()) && !j.keepsMode(r.Refusal) {
				refusals = append(refusals, r.Refusal)
			}
		}
		if len(refusals) > 0 {
			return from, to, refusals
		}
		from = &j.route[i]
	}
	return nil, graph.Release{}, []preflight.Refusal{}
}

// keepsMode reports a dropped install mode that is not the one in use, which OLM notes on the CSV.
func (j judge) keepsMode(r preflight.Refusal) bool {
	if r.Rule != diag.RuleInstallModeDropped || j.csv == nil {
		return false
	}
	targets, known := j.csv.Metadata.Annotations["olm.targetNamespaces"]
	var inUse []string
	switch namespaces := strings.Split(string(targets), ","); {
	case targets == "":
		inUse = []string{"AllNamespaces"}
	case len(namespaces) > 1:
		inUse = []string{"MultiNamespace"}
		fallthrough
	default:
		if slices.Contains(namespaces, j.Metadata.Namespace) {
			inUse = append(inUse, "OwnNamespace")
		} else if inUse == nil {
			inUse = []string{"SingleNamespace"}
		}
	}
	return known && !slices.ContainsFunc(inUse, func(mode string) bool { return slices.Contains(r.Lost, mode) })
}

// reportRefusals takes back "safe" for a route that OLM will not go through with.
func (j judge) reportRefusals(s *Subscription) {
	from, to, refusals := j.refusalsOf()
	if s.Refusals = refusals; len(refusals) == 0 {
		return
	}
	reason := fmt.Sprintf("OLM %s refuses to install %s: %s", j.olm, to, preflight.Summary(refusals))
	if from != nil {
		reason = fmt.Sprintf(
			"OLM %s refuses the upgrade from %s to %s: %s",
			j.olm,
			from,
			to,
			preflight.Summary(refusals),
		)
	}
	if !s.Safe {
		s.Reason += "; " + reason // to get past that would not make it safe
		return
	}
	way := refusals[0].Remedy()
	if j.olm == graph.V1 && from != nil && refusals[0].Migration() == nil {
		way = j.checker.WayOut(
			j.graph,
			j.Metadata.Name,
			j.channels,
			*from,
			to,
			func(r graph.Release) bool { return len(j.Faults(r.Version)) == 0 },
		)
	}
	s.Safe, s.Reason, s.Advice = false, reason, []string{
		cmp.Or(way, "stay on this release, and ask the operator's authors for a mended one"),
	}
}
