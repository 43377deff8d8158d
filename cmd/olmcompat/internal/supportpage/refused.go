package supportpage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Refused says that OLM v1 refuses to install a release, or to upgrade to it.
type Refused struct {
	// From holds the releases that cannot upgrade to it. It is empty if it cannot be installed at all.
	From []string `json:"from"`
	// Reason says why. If From holds several releases, it is the reason for the newest.
	Reason string `json:"reason"`
	// WayOut says how to get to the release all the same. It is "" if there is no way.
	WayOut string `json:"wayOut"`
}

const (
	refusedMark   = "Refused by OLM v1"
	refusalAdvice = "OLM v1 checks more than OLM v0, and " +
		"stays on the release that it has if it refuses the next."
	turnOffCRDCheck = "turn its CRD check off for that one upgrade"
	crdCheckAdvice  = "Make sure first that your resources fit the new schema. " +
		"This turns the check off and pins the release; " +
		"once that is installed, the second command turns the check on again."
)

// markRefused sets Refused on each release that OLM v1 will not install, or will not upgrade to.
// It lists in Unchecked what that could not be established for.
func (t *Table) markRefused() {
	sources := map[string][]source{}
	for _, c := range slices.Backward(t.catalogs) {
		c.addUpgradeSources(sources)
	}
	var withoutManifests []string
	for i, r := range t.Releases {
		var unknowns []upgrade.Reason
		t.Releases[i].Refused, unknowns = t.refusedByV1(sources[r.Bundle], r.Bundle)
		for _, reason := range unknowns {
			if reason.Cause == upgrade.NoManifests {
				withoutManifests = append(withoutManifests, r.Version)
				continue
			}
			t.hasUnreadable = true
			text := "What OLM v1 refuses is not fully known: " + reason.String() + "."
			if !slices.Contains(t.Unchecked, text) {
				t.Unchecked = append(t.Unchecked, text)
			}
		}
	}
	if len(withoutManifests) > 0 {
		const format = "Without the bundles' manifests, it is not known whether OLM v1 accepts the upgrades to %s."
		t.Unchecked = append(t.Unchecked, fmt.Sprintf(format, t.releaseRanges(withoutManifests)))
	}
}

// source is a release from which there is an upgrade, with the newest catalog that has that upgrade.
type source struct {
	graph.Release
	catalog *builtCatalog
}

// addUpgradeSources adds, by bundle name, the releases from which OLM v1 chooses that bundle, and
// the releases that it replaces.
func (c *builtCatalog) addUpgradeSources(sources map[string][]source) {
	type edge struct{ from, to string }
	known := map[edge]bool{}
	for to, list := range sources {
		for _, from := range list {
			known[edge{from.Name, to}] = true
		}
	}
	add := func(from, to graph.Release) {
		if !known[edge{from.Name, to.Name}] {
			known[edge{from.Name, to.Name}] = true
			sources[to.Name] = append(sources[to.Name], source{from, c})
		}
	}
	for _, channel := range c.graph.Channels() {
		for _, member := range channel.Members() {
			sub := graph.Subscription{OLM: graph.V1, Channel: channel.Name, Installed: &member, Platform: c.platform}
			if next, ok := c.graph.Next(sub); ok {
				add(member, next)
			}
			entry, _ := channel.Entry(member.Name)
			if replaced, listed := c.graph.Release(entry.Replaces); listed {
				add(replaced, member)
			}
		}
	}
}

// refusedByV1 returns nil if OLM v1 installs a bundle from the newest catalog that has it, and upgrades to it
// from all of the sources. unknowns holds the reasons why that may not be all.
func (t *Table) refusedByV1(sources []source, bundle string) (_ *Refused, unknowns []upgrade.Reason) {
	refusalsIn := func(c *builtCatalog, from *graph.Release) []preflight.Refusal {
		to, _ := c.graph.Release(bundle)
		assessment := t.assessor.Assess(c.anyCluster(graph.V1, from), upgrade.Operator{To: to, Stage: upgrade.Chosen})
		unknowns = append(unknowns, assessment.Reasons(upgrade.Unreadable, upgrade.NoManifests)...)
		return assessment.Refusals()
	}
	catalogs := newestFirst(t.catalogs)
	newest := slices.IndexFunc(catalogs, func(c *builtCatalog) bool {
		_, listed := c.graph.Release(bundle)
		return listed
	})
	if newest < 0 {
		return nil, nil
	}
	if refusals := refusalsIn(catalogs[newest], nil); len(refusals) > 0 {
		refused := &Refused{From: []string{}, Reason: preflight.Summary(refusals)}
		if !slices.ContainsFunc(refusals, func(r preflight.Refusal) bool { return r.RefusedBy(graph.V0) }) {
			refused.WayOut = "use OLM v0"
		}
		return refused, unknowns
	}
	var refused Refused
	slices.SortFunc(sources, func(a, b source) int { return a.Compare(b.Release) })
	for _, from := range sources {
		if refusals := refusalsIn(from.catalog, &from.Release); len(refusals) > 0 {
			refused.From = append(refused.From, from.String())
			refused.Reason = preflight.Summary(refusals)
			refused.WayOut = wayOut(refusals)
		}
	}
	if len(refused.From) == 0 {
		return nil, unknowns
	}
	return &refused, unknowns
}

func wayOut(refusals []preflight.Refusal) string {
	if i := slices.IndexFunc(refusals, func(r preflight.Refusal) bool { return !r.OnlyCRDCheck() }); i >= 0 {
		return refusals[i].Remedy()
	}
	return turnOffCRDCheck
}

func (r *Refused) remedy() string {
	return "To get there, " + cmp.Or(r.WayOut, "wait for a mended release") + "."
}

// refusalItem is an entry in the list of what OLM v1 refuses. If it could not be checked, only What is set.
type refusalItem struct {
	What, Reason, Remedy string
	// Commands turn the CRD check off and on again, if that is the remedy.
	Commands string
}

func (r refusalItem) sentence() string {
	if r.Reason == "" {
		return r.What
	}
	return fmt.Sprintf("%s (%s). %s", r.What, r.Reason, r.Remedy)
}

// refusals says, newest first, what OLM v1 refuses. Releases that it cannot install for the
// same reason share an entry. What could not be checked comes last.
func (t *Table) refusals(o Options) (items []refusalItem) {
	said := map[string]bool{}
	for _, r := range newestFirst(t.Releases) {
		if r.Refused == nil || len(r.Refused.From) == 0 && said[r.Refused.Reason] {
			continue
		}
		item := refusalItem{
			What:   fmt.Sprintf("It refuses the upgrade to %s from %s", r.Version, t.releaseRanges(r.Refused.From)),
			Reason: r.Refused.Reason,
			Remedy: r.Refused.remedy(),
		}
		if len(r.Refused.From) == 0 {
			var alike []string
			for _, other := range t.Releases {
				if other.Refused != nil && other.Refused.Reason == r.Refused.Reason {
					alike = append(alike, other.Version)
				}
			}
			item.What = "It cannot install " + t.releaseRanges(alike)
			said[r.Refused.Reason] = true
		}
		if name := t.installRequest(o, "").Name; r.Refused.WayOut == turnOffCRDCheck {
			item.Commands = preflight.CRDCheckCommand(name, false, r.Version) + "\n" +
				preflight.CRDCheckCommand(name, true, "")
		}
		items = append(items, item)
	}
	// A page that lists no refusal claims nothing about OLM v1, so missing manifests alone do not start a list.
	if len(items) > 0 || t.hasUnreadable {
		for _, sentence := range t.Unchecked {
			items = append(items, refusalItem{What: sentence})
		}
	}
	return items
}
