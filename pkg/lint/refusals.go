package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// cause identifies one kind of change to one field, or one value that the field loses, whichever release makes it.
type cause struct{ rule, object, version, field, check, lost string }

// causesOf returns a cause for each value that a refusal loses, or a single cause if it loses none.
func causesOf(r preflight.Refusal) []cause {
	causes := make([]cause, max(1, len(r.Lost)))
	for i := range causes {
		causes[i] = cause{rule: r.Rule, object: r.Object, version: r.Version, field: r.Field, check: r.Check}
	}
	for i, value := range r.Lost {
		causes[i].lost = value
	}
	return causes
}

// origin is the release that introduces a change, with the refusal that the change causes there.
type origin struct {
	at graph.Release
	preflight.Refusal
}

// refusalGroup becomes one finding. It holds the causes of one rule that one release
// introduces, and the releases whose upgrades they stop.
type refusalGroup struct {
	rule     string
	origin   graph.Release
	channel  string
	refusals map[cause]preflight.Refusal
	// users is keyed by bundle name.
	users map[string]graph.Release
}

// releaseRule is a bundle's name and a rule's.
type releaseRule struct{ release, rule string }

// refusalTracer traces each refused upgrade back to the release that introduced the change.
// Many upgrades may cross one change, and they should give a single finding.
type refusalTracer struct {
	*packageLinter
	// installable holds every release that a cluster may run, lowest first.
	installable []graph.Release
	// findOriginsOnce fills in origins and versionChanges, which only a package with a refusal needs.
	findOriginsOnce func()
	origins         map[cause][]origin
	// versionChanges holds the releases whose CRDs have other versions than those of the release before.
	versionChanges []graph.Release
	groups         map[releaseRule]*refusalGroup
}

// checkUpgrades assesses every upgrade that someone can make, and returns those upgrades.
func (l *packageLinter) checkUpgrades() []*edge {
	t := &refusalTracer{
		packageLinter: l,
		installable:   l.installableReleases(),
		origins:       map[cause][]origin{},
		groups:        map[releaseRule]*refusalGroup{},
	}
	removed := l.removedReleases()
	l.catalog = &upgrade.Catalog{
		Name:     l.target.Name,
		Graph:    l.WithAbsent(slices.Collect(maps.Values(l.absentEntries))),
		Platform: l.platform(),
	}
	published := t.installable
	t.findOriginsOnce = sync.OnceFunc(func() { t.findOrigins(published) })
	t.installable = graph.SortedReleases(slices.Concat(published, removed))
	edges := l.edges(t.installable)
	l.checkGuards(edges)
	t.trace(edges)
	l.checkUnknowns(t.installable, edges)
	groups := slices.SortedFunc(maps.Values(t.groups), func(a, b *refusalGroup) int {
		return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.origin.Name, b.origin.Name))
	})
	for _, g := range groups {
		t.reportGroup(g)
	}
	return edges
}

// findOrigins compares each release with the one before it, to learn where each change is introduced.
func (t *refusalTracer) findOrigins(releases []graph.Release) {
	for i := 1; i < len(releases); i++ {
		release := releases[i]
		from, to := t.catalogEntry(releases[i-1]), t.catalogEntry(release)
		refusals, _ := t.refusalsOfChange(releases[i-1], release)
		for _, r := range refusals {
			for _, why := range causesOf(r) {
				t.origins[why] = append(t.origins[why], origin{release, r})
			}
		}
		if !t.checker.SameCRDVersions(from, to) {
			t.versionChanges = append(t.versionChanges, release)
		}
	}
}

// trace records the refusals of each edge. If an edge takes something away, such as a CRD version or
// an enum value, it also records the earlier releases that have that thing and come along the edge later.
func (t *refusalTracer) trace(edges []*edge) {
	// Both maps are keyed by the name of the release that the edges lead to.
	into, lossyInto := map[string][]*edge{}, map[string][]*edge{}
	losesValues := map[releaseRule]bool{}
	for _, e := range edges {
		into[e.to.Name] = append(into[e.to.Name], e)
		from, to := t.catalogEntry(e.from), t.catalogEntry(e.to)
		lossy := !t.checker.SameCRDVersions(from, to)
		var refusals []preflight.Refusal
		refusals, e.complete = t.refusalsOfChange(e.from, e.to)
		for _, r := range refusals {
			if slices.ContainsFunc(e.olms, func(olm graph.OLM) bool { return r.Severity(olm) == diag.Error }) {
				t.record(e.from, e, r)
				if r.Lost != nil {
					losesValues[releaseRule{e.to.Name, r.Rule}] = true
					lossy = true
				}
			}
		}
		if lossy {
			lossyInto[e.to.Name] = append(lossyInto[e.to.Name], e)
		}
	}
	for _, to := range t.installable {
		loses := func(rule string) bool { return losesValues[releaseRule{to.Name, rule}] }
		lossy := lossyInto[to.Name]
		for _, user := range upstream(lossy, into) {
			var refusals []preflight.Refusal
			// Comparing the two releases in full is slower, so it is done only where it is needed.
			if loses(diag.RuleEnumShrunk) || loses(diag.RuleSelectorChanged) {
				refusals, _ = t.refusalsOfChange(user, to)
			} else if t.meetsRemovedVersion(user, lossy[0]) {
				refusals = t.checker.CheckStoredVersions(t.catalogEntry(user), t.catalogEntry(to))
			}
			for _, r := range refusals {
				if r.Rule == diag.RuleCRDVersionRemoved || loses(r.Rule) {
					t.record(user, lossy[0], r)
				}
			}
		}
	}
}

// meetsRemovedVersion reports whether an edge is refused for a stored version, on a cluster that once ran a release.
func (t *refusalTracer) meetsRemovedVersion(earlier graph.Release, e *edge) bool {
	state := upgrade.State{Catalog: t.catalog, Earlier: []graph.Release{earlier}, Installed: &e.from}
	result := t.olmAssessor().Assess(state, upgrade.Operator{To: e.to, Stage: upgrade.Chosen})
	return slices.ContainsFunc(result.Refusals(), func(r preflight.Refusal) bool {
		return r.Rule == diag.RuleCRDVersionRemoved
	})
}

// record notes that the users of a release meet a refusal on an edge.
func (t *refusalTracer) record(user graph.Release, e *edge, r preflight.Refusal) {
	t.findOriginsOnce()
	for _, why := range causesOf(r) {
		first := t.originOf(why, user, origin{e.to, r})
		key := releaseRule{first.at.Name, r.Rule}
		if t.groups[key] == nil {
			t.groups[key] = &refusalGroup{
				rule:     r.Rule,
				origin:   first.at,
				channel:  e.channel,
				refusals: map[cause]preflight.Refusal{},
				users:    map[string]graph.Release{},
			}
		}
		g := t.groups[key]
		g.refusals[why] = first.Refusal
		g.users[user.Name] = user
		// The finding should name a channel that has the release at fault.
		if !isMember(t.Channel(g.channel), g.origin) && isMember(t.Channel(e.channel), g.origin) {
			g.channel = e.channel
		}
	}
}

// originOf returns the release to blame for a refusal that a user has met. For a lost value, that is the
// release on the user's way that loses it. For any other change it is the first release ever to make it,
// so that a default which changes with every release gives one finding.
func (t *refusalTracer) originOf(why cause, user graph.Release, met origin) origin {
	onTheWay := func(r graph.Release) bool { return user.Compare(r) < 0 && r.Compare(met.at) <= 0 }
	if why.rule == diag.RuleCRDVersionRemoved {
		for _, release := range filter(t.versionChanges, onTheWay) {
			for _, r := range t.checker.CheckStoredVersions(t.catalogEntry(user), t.catalogEntry(release)) {
				if r.Scope == met.Scope {
					return origin{release, r}
				}
			}
		}
	}
	for _, known := range t.origins[why] {
		if met.Lost == nil || onTheWay(known.at) {
			return known
		}
	}
	t.origins[why] = append(t.origins[why], met)
	return met
}

// sortedCauses returns the group's causes in a stable order. Those that both OLMs refuse come first.
func (g *refusalGroup) sortedCauses() []cause {
	return slices.SortedFunc(maps.Keys(g.refusals), func(x, y cause) int {
		return cmp.Or(
			cmp.Compare(len(g.refusals[y].OLM), len(g.refusals[x].OLM)),
			cmp.Compare(g.refusals[x].Scope, g.refusals[y].Scope),
			cmp.Compare(x.object, y.object),
			cmp.Compare(x.field, y.field),
			cmp.Compare(x.check, y.check),
			cmp.Compare(x.version, y.version),
			compareNames(x.lost, y.lost),
		)
	})
}

func (t *refusalTracer) reportGroup(g *refusalGroup) {
	causes := g.sortedCauses()
	first := g.refusals[causes[0]]
	users := graph.SortedReleases(slices.Collect(maps.Values(g.users)))
	t.report(first.Severity(t.olm), g.rule, t.checker.Position(t.catalogEntry(g.origin), first)).
		messagef("%s %s", g.origin, t.describeGroup(g, causes, users)).
		inChannel(g.channel).
		about(users...).
		hint(first.Hint)
	switch g.rule {
	case diag.RuleEnumShrunk, diag.RuleCRDVersionRemoved, diag.RuleSelectorChanged:
		// Users' baselines record these for each target, so merging them further would make them look new.
	default:
		t.setMergeOptions(mergeOptions{cause: g.origin.Name})
	}
}

// describeGroup says what the group's release does and whom that stops, as a sentence without its subject.
func (t *refusalTracer) describeGroup(g *refusalGroup, causes []cause, users []graph.Release) string {
	refusals := make([]preflight.Refusal, len(causes))
	for i, why := range causes {
		refusals[i] = g.refusals[why]
	}
	first := refusals[0]
	from := graph.DescribeReleases(users, t.installable)
	switch g.rule {
	case diag.RuleEnumShrunk:
		var values, fields []string
		for i, r := range refusals {
			values = append(values, causes[i].lost)
			fields = append(fields, r.Scope)
		}
		values = sortedNames(values)
		slices.Sort(fields)
		return fmt.Sprintf("removes %s from the enum of %s; "+
			"OLM v1 refuses the upgrade from %s, and OLM v0 does if a resource uses %s",
			textutil.List(values), textutil.List(slices.Compact(fields)), from,
			textutil.Plural(len(values), "that", "one of those"))
	case diag.RuleCRDVersionRemoved:
		var versions []string
		for i, r := range refusals {
			versions = append(versions, causes[i].lost+" of "+r.Scope)
		}
		return fmt.Sprintf("removes %s, which clusters that ever ran %s have stored; "+
			"OLM refuses the upgrade until status.storedVersions is migrated",
			textutil.List(slices.Compact(versions)), from)
	case diag.RuleSelectorChanged:
		var changes []string
		for _, r := range refusals {
			changes = append(changes, fmt.Sprintf("%s from {%s} to {%s}", r.Object, r.OldSelector, r.NewSelector))
		}
		return fmt.Sprintf("changes the selector of %s; Kubernetes forbids that, so the upgrade from %s fails",
			textutil.List(changes), from)
	case diag.RuleCRDIncompatible:
		action := "changes a CRD"
		if users[len(users)-1].Compare(g.origin) >= 0 {
			action += ", as later releases do again,"
		}
		return fmt.Sprintf("%s so that %s %s the upgrade from %s: %s", action, whoRefuses(first),
			textutil.Plural(len(first.OLM), "refuses", "refuse"), from, preflight.Summary(refusals))
	}
	return fmt.Sprintf("cannot be reached from %s under %s: %s", from, whoRefuses(first), preflight.Summary(refusals))
}
