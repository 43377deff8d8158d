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

// firstRefusal returns the first upgrade of the route that OLM will refuse, and its reasons. For a
// first install, from is nil. If OLM refuses nothing, the list is empty but not nil.
func (e evaluator) firstRefusal() (from *graph.Release, to graph.Release, refusals []preflight.Refusal) {
	all, _ := e.checker.CheckPath(
		e.graph,
		graph.Subscription{OLM: e.olm, Installed: e.installed},
		e.route,
		e.newestPlatform(),
	)
	crdCheckOff := e.extension.Spec.Install.Preflight.CRDUpgradeSafety.Enforcement == "None"
	from = e.installed
	for i, to := range e.route {
		for _, r := range all {
			waived := crdCheckOff && r.OnlyCRDCheck()
			if r.To == to.String() && !waived && !e.dropsOnlyUnusedMode(r.Refusal) {
				refusals = append(refusals, r.Refusal)
			}
		}
		if len(refusals) > 0 {
			return from, to, refusals
		}
		from = &e.route[i]
	}
	return nil, graph.Release{}, []preflight.Refusal{}
}

// dropsOnlyUnusedMode reports whether a refusal is about install modes that this installation does not use.
func (e evaluator) dropsOnlyUnusedMode(r preflight.Refusal) bool {
	if r.Rule != diag.RuleInstallModeDropped || e.csv == nil {
		return false
	}
	targets, known := e.csv.Metadata.Annotations["olm.targetNamespaces"]
	isLost := func(mode string) bool { return slices.Contains(r.Lost, mode) }
	return known && !slices.ContainsFunc(installModes(string(targets), e.Metadata.Namespace), isLost)
}

// installModes returns the install modes that an operator needs in order to watch a comma-separated list of namespaces.
func installModes(targetNamespaces, ownNamespace string) []string {
	if targetNamespaces == "" {
		return []string{"AllNamespaces"}
	}
	namespaces := strings.Split(targetNamespaces, ",")
	watchesOwn := slices.Contains(namespaces, ownNamespace)
	switch {
	case len(namespaces) > 1 && watchesOwn:
		return []string{"MultiNamespace", "OwnNamespace"}
	case len(namespaces) > 1:
		return []string{"MultiNamespace"}
	case watchesOwn:
		return []string{"OwnNamespace"}
	}
	return []string{"SingleNamespace"}
}

// reportRefusals makes a route not safe if OLM will refuse a part of it.
func (e evaluator) reportRefusals(s *Subscription) {
	from, to, refusals := e.firstRefusal()
	s.Refusals = refusals
	if len(refusals) == 0 {
		return
	}
	summary := preflight.Summary(refusals)
	reason := fmt.Sprintf("OLM %s refuses to install %s: %s", e.olm, to, summary)
	if from != nil {
		reason = fmt.Sprintf("OLM %s refuses the upgrade from %s to %s: %s", e.olm, from, to, summary)
	}
	if !s.Safe {
		// Give no advice on the refusal, because getting past it would not make the upgrade safe.
		s.Reason += "; " + reason
		return
	}
	advice := refusals[0].Remedy()
	if e.olm == graph.V1 && from != nil && refusals[0].MigrationCommands() == nil {
		worksHere := func(r graph.Release) bool { return len(e.Problems(r.Version)) == 0 }
		advice = e.checker.Workaround(e.graph, e.Metadata.Name, e.channels, *from, to, e.newestPlatform(), worksHere)
	}
	s.markUnsafe(reason)
	s.Advice = []string{cmp.Or(advice, "stay on this release, and ask the operator's authors for a mended one")}
}

func (e evaluator) newestPlatform() platform.Platform {
	combinations := e.Running.Combinations()
	return platform.Platform{}.With(combinations[len(combinations)-1])
}
