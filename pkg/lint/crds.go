package lint

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func (s *subject) manifests(release graph.Release) []bundle.Manifest {
	if source, known := s.sources[release.Name]; known {
		return source.Manifests
	}
	return nil
}

// checkEnums finds values that leave a CRD's schema. OLM v0 checks existing
// resources against the new schema; OLM v1 compares the schemas themselves.
func (s *subject) checkEnums() {
	enums := func(r graph.Release) []traits.Values { return s.traits[r.Name].Enums }
	for _, l := range s.findLosses(aspect{uses: enums, keeps: enums}) {
		s.report(diag.Error, rulename.EnumShrunk, s.Bundle(l.at.Name).At,
			"%s removes %s from the enum of %s; OLM v1 refuses the upgrade from %s, and OLM v0 does if a resource uses %s",
			l.at, prose.List(valuesOf(l.items)), prose.List(scopesOf(l.items)), s.describe(l.users), prose.Agree(len(valuesOf(l.items)), "that", "one of those")).
			in(l.channel.Name).about(l.users...).fix("keep retired values in the enum, and let the operator refuse them with a message")
	}
}

// checkStoredVersions follows the whole route: once a version has been stored
// it stays in the CRD's status.storedVersions, until someone migrates.
func (s *subject) checkStoredVersions() {
	stored := aspect{
		uses:  func(r graph.Release) []traits.Values { return s.traits[r.Name].Stored },
		keeps: func(r graph.Release) []traits.Values { return s.traits[r.Name].Versions },
		excused: func(user, to graph.Release) bool {
			return s.matrix != nil && slices.ContainsFunc(s.matrix.Gates, func(g matrix.Gate) bool { return g.Bars(user.Version, to.Version) })
		},
	}
	for _, l := range s.findLosses(stored) {
		var removed []string
		for _, lost := range l.items {
			removed = append(removed, lost.value+" of "+lost.scope)
		}
		s.report(diag.Error, rulename.CRDVersionRemoved, s.Bundle(l.at.Name).At,
			"%s removes %s, which clusters that ever ran %s have stored; OLM refuses the upgrade until status.storedVersions is migrated",
			l.at, prose.List(removed), s.describe(l.users)).in(l.channel.Name).about(l.users...).
			fix("keep the version in the CRD, with served: false; or migrate in an earlier release, and mark that with a gate in the matrix or a waiver")
	}
}

func (s *subject) checkSelectors() {
	selectors := func(r graph.Release) []traits.Values { return s.traits[r.Name].Selectors }
	for _, l := range s.findLosses(aspect{uses: selectors, keeps: selectors}) {
		var changes []string
		for _, lost := range l.items {
			now := selectors(l.at)[slices.IndexFunc(selectors(l.at), func(v traits.Values) bool { return v.Scope == lost.scope })]
			changes = append(changes, "Deployment "+lost.scope+" from {"+lost.value+"} to {"+strings.Join(now.Values, "")+"}")
		}
		s.report(diag.Error, rulename.SelectorChanged, s.Bundle(l.at.Name).At,
			"%s changes the selector of %s; Kubernetes forbids that, so the upgrade from %s fails", l.at, prose.List(changes), s.describe(l.users)).
			in(l.channel.Name).about(l.users...).fix("keep the old selector and add labels to the pod template only, or give the Deployment a new name")
	}
}
