package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// Hop names the two ends of an upgrade. From is "" for a fresh install.
type Hop struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// RefusedHop is a [Refusal] on a route.
type RefusedHop struct {
	Hop
	Refusal
}

// Route returns what a subscription's OLM refuses on its hops, on a cluster with
// that OpenShift or Kubernetes, if either is given. unchecked holds the upgrades
// of which it lacks the manifests, and so knows only a part. Neither is nil.
func (c *Checker) Route(
	p *graph.Package,
	s graph.Subscription,
	hops []graph.Release,
	on platform.Platform,
) (refused []RefusedHop, unchecked []Hop) {
	refused, unchecked = []RefusedHop{}, []Hop{}
	var earlier []*fbc.Bundle
	var hop Hop
	if s.Installed != nil {
		earlier, hop.To = append(earlier, c.Entry(p, *s.Installed)), s.Installed.String()
	}
	for _, release := range hops {
		to := c.Entry(p, release)
		hop = Hop{hop.To, release.String()}
		found := c.Install(to, on)
		if len(earlier) > 0 {
			from := earlier[len(earlier)-1]
			if found = append(found, c.Hop(from, to)...); !c.read(from).whole || !c.read(to).whole {
				unchecked = append(unchecked, hop)
			}
			found = append(found, c.Leftovers(earlier, to)...)
		}
		for _, r := range found {
			if r.By(s.OLM) {
				refused = append(refused, RefusedHop{hop, r})
			}
		}
		earlier = append(earlier, to)
	}
	return refused, unchecked
}

// Step is [Checker.Route] for one upgrade.
func (c *Checker) Step(p *graph.Package, olm graph.OLM, from, to graph.Release, on platform.Platform) []Refusal {
	next := c.Entry(p, to)
	return slices.DeleteFunc(
		append(c.Install(next, on), c.Hop(c.Entry(p, from), next)...),
		func(r Refusal) bool { return !r.By(olm) },
	)
}

const checkLeftover = "storedEarlier"

// Leftovers returns the versions that a hop from the last of some releases removes, and that
// only an earlier one stored. [Refusal.Migration] clears those.
func (c *Checker) Leftovers(history []*fbc.Bundle, to *fbc.Bundle) (refusals []Refusal) {
	from := history[len(history)-1]
	if c.SameVersions(from, to) {
		return nil
	}
	direct := c.Stored(from, to)
	for _, ever := range history[:len(history)-1] {
		for _, r := range c.Stored(ever, to) {
			said := slices.ContainsFunc(refusals, func(other Refusal) bool { return other.String() == r.String() })
			if !said && !slices.ContainsFunc(direct, func(other Refusal) bool { return other.Scope == r.Scope }) {
				// Only a release that has the CRD can rewrite its resources.
				if slices.ContainsFunc(c.read(from).apis, func(a api) bool { return a.scope() == r.Scope }) {
					r.Check = checkLeftover
				}
				refusals = append(refusals, r)
			}
		}
	}
	return refusals
}

// Summary says what some refusals are about. A CRD's versions mostly change alike, and one of them says it.
func Summary(refusals []Refusal) string {
	var said []string
	seen := map[[3]string]bool{}
	for _, r := range refusals {
		if key := [3]string{r.Object, r.Field, r.Reason}; !seen[key] {
			said, seen[key] = append(said, r.String()), true
		}
	}
	const named = 3
	if len(said) > named {
		said = append(said[:named], fmt.Sprintf("and %d more", len(said)-named))
	}
	return strings.Join(said, "; ")
}

// Entry returns a release's bundle in the catalog, or a stand-in if it is no longer there.
func (c *Checker) Entry(p *graph.Package, r graph.Release) *fbc.Bundle {
	if entry := p.Bundle(r.Name); entry != nil {
		return entry
	}
	absent := &fbc.Bundle{Name: r.Name}
	if source := c.source(absent); source != nil {
		if rendered, err := source.Render("absent", fbc.MetadataCSV); err == nil {
			return &rendered
		}
	}
	return absent
}

// SameVersions reports whether two releases have the same versions of the same CRDs.
func (c *Checker) SameVersions(a, b *fbc.Bundle) bool {
	return slices.EqualFunc(c.read(a).apis, c.read(b).apis, func(x, y api) bool {
		return x.kind == y.kind && x.group == y.group && slices.Equal(x.versions, y.versions)
	})
}
