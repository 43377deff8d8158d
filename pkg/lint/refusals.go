package lint

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/draft"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/internal/roster"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// cause is one kind of change to one field, whichever releases make it.
type cause struct{ crd, version, field, check string }

func causeOf(r preflight.Refusal) cause { return cause{r.CRD, r.Version, r.Field, r.Check} }

// breach is the causes that one release is the first to bring in, and all whom they stop.
type breach struct {
	at       graph.Release
	refusals map[cause]preflight.Refusal
	channel  string
	users    map[string]graph.Release
}

// checkCRDChanges judges each hop that OLM makes, also for those who switch into a channel.
func (s *subject) checkCRDChanges() {
	read := map[string]*preflight.Release{}
	for _, r := range s.releases {
		if s.traits[r.Name].HasManifests {
			manifests := s.manifests(r)
			if len(manifests) == 0 {
				manifests = preflight.Manifests(s.Bundle(r.Name))
			}
			read[r.Name] = s.checker.Read(manifests)
		}
	}
	if len(read) < 2 {
		return
	}
	origins, breaches := s.originsOf(read), map[string]*breach{}
	for _, c := range s.defaultFirst() {
		for h := range s.hops(c, s.releases) {
			for _, r := range s.checker.Hop(read[h.from.Name], read[h.to.Name]) {
				if r.Rule != rulename.CRDIncompatible || !r.By(h.olm) {
					continue
				}
				why := causeOf(r)
				if _, known := origins[why]; !known {
					origins[why] = origin{at: h.to, Refusal: r}
				}
				first := origins[why]
				if breaches[first.at.Name] == nil {
					breaches[first.at.Name] = &breach{at: first.at, channel: c.Name, refusals: map[cause]preflight.Refusal{}, users: map[string]graph.Release{}}
				}
				b := breaches[first.at.Name]
				b.refusals[why], b.users[h.from.Name] = first.Refusal, h.from
			}
		}
	}
	for _, b := range breaches {
		s.reportBreach(b)
	}
}

// origin is the lowest release that makes a kind of change, and how it does.
type origin struct {
	at graph.Release
	preflight.Refusal
}

func (s *subject) originsOf(read map[string]*preflight.Release) map[cause]origin {
	origins := map[cause]origin{}
	for i := len(s.releases) - 1; i > 0; i-- {
		for _, r := range s.checker.Hop(read[s.releases[i-1].Name], read[s.releases[i].Name]) {
			origins[causeOf(r)] = origin{at: s.releases[i], Refusal: r}
		}
	}
	return origins
}

func (s *subject) reportBreach(b *breach) {
	const named = 3
	refusals := slices.SortedFunc(maps.Values(b.refusals), func(x, y preflight.Refusal) int {
		return cmp.Or(cmp.Compare(x.CRD, y.CRD), cmp.Compare(x.Field, y.Field), cmp.Compare(x.Change, y.Change), cmp.Compare(x.Version, y.Version), cmp.Compare(x.Check, y.Check))
	})
	// A CRD's versions mostly change alike, and one of them says it.
	distinct := slices.CompactFunc(slices.Clone(refusals), func(x, y preflight.Refusal) bool { return x.CRD == y.CRD && x.Field == y.Field && x.Change == y.Change })
	changes := version.Strings(distinct[:min(named, len(distinct))])
	if more := len(distinct) - named; more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more", more))
	}
	severity, who := diag.Warning, "OLM v1 refuses"
	hint := "keep the field as it was and add a new one; or tell users of OLM v1 to set spec.install.preflight.crdUpgradeSafety.enforcement to None for that upgrade"
	if slices.ContainsFunc(refusals, func(r preflight.Refusal) bool { return r.By(graph.V0) }) {
		severity, who, hint = diag.Error, "OLM v0 and v1 refuse", "keep the scope, or give the new one a CRD of another name"
	} else if s.olm == graph.V1 {
		severity = diag.Error
	}
	users := roster.Sorted(slices.Collect(maps.Values(b.users)))
	s.report(severity, rulename.CRDIncompatible, s.placeInCRD(b.at, refusals[0]), "%s changes a CRD so that %s the upgrade from %s: %s",
		b.at, who, s.describe(users), strings.Join(changes, "; ")).in(b.channel).about(users...).fix("%s", hint)
}

// placeInCRD finds the field's line or, if it is gone, that of the nearest field above it.
func (s *subject) placeInCRD(release graph.Release, r preflight.Refusal) diag.Position {
	manifests := s.manifests(release)
	i := slices.IndexFunc(manifests, func(m bundle.Manifest) bool { return m.Kind == draft.KindCRD && m.Name == r.CRD })
	if i < 0 || !draft.IsLocal(s.matrix, s.sources[release.Name].Dir) {
		return s.Bundle(release.Name).At
	}
	at := diag.Position{File: filepath.Join(s.sources[release.Name].Dir, filepath.FromSlash(manifests[i].Path)), Line: 1}
	data, _ := input.ReadFile(at.File, input.MaxManifestSize) // it has been read; failing that, the line stays 1
	roots, _ := input.Documents(data, at.File)
	for _, root := range roots {
		if yamledit.Text(root, "metadata", "name") != r.CRD {
			continue
		}
		node := cmp.Or(yamledit.Get(root, "spec", "scope"), root)
		for _, v := range yamledit.Items(root, "spec", "versions") {
			if strings.HasSuffix(" "+r.Version, " "+yamledit.Text(v, "name")) {
				node = cmp.Or(yamledit.Get(v, "schema", "openAPIV3Schema"), v)
			}
		}
		for key := range strings.SplitSeq(r.Field, ".") {
			node = cmp.Or(yamledit.Get(node, "properties", key), yamledit.Get(node, key), node)
		}
		at.Line = cmp.Or(yamledit.Get(node, r.Check), node).Line
	}
	return at
}
