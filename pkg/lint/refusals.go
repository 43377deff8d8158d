package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// cause is one kind of change to one field, or one value that it loses, whichever releases make it.
type cause struct{ rule, object, version, field, check, lost string }

func causesOf(r preflight.Refusal) []cause {
	causes := make([]cause, max(1, len(r.Lost)))
	for i := range causes {
		if causes[i] = (cause{r.Rule, r.Object, r.Version, r.Field, r.Check, ""}); r.Lost != nil {
			causes[i].lost = r.Lost[i]
		}
	}
	return causes
}

// origin is a release that makes a change, and how it does.
type origin struct {
	at graph.Release
	preflight.Refusal
}

// breach is the causes of one rule that one release brings in, and all whom they stop.
type breach struct {
	at       graph.Release
	channel  string
	refusals map[cause]preflight.Refusal
	users    map[string]graph.Release
}

// inquest traces refused hops to their origins.
type inquest struct {
	*subject
	all     []graph.Release
	origins map[cause][]origin
	// turns are the releases whose CRDs have other versions than those of the release before.
	turns    []graph.Release
	breaches map[[2]string]*breach
}

// checkHops asks the preflight about every hop that someone can make.
func (s *subject) checkHops() {
	q := &inquest{subject: s, all: s.installable(), origins: map[cause][]origin{}, breaches: map[[2]string]*breach{}}
	for i := 1; i < len(q.all); i++ {
		from, to := s.entry(q.all[i-1]), s.entry(q.all[i])
		for _, r := range s.checker.Hop(from, to) {
			for _, why := range causesOf(r) {
				q.origins[why] = append(q.origins[why], origin{q.all[i], r})
			}
		}
		if !s.checker.SameVersions(from, to) {
			q.turns = append(q.turns, q.all[i])
		}
	}
	q.all = graph.SortedReleases(append(q.all, s.departed()...))
	edges := s.edges(q.all)
	s.checkGuards(edges)
	into, lossy, lost := map[string][]*edge{}, map[string][]*edge{}, map[[2]string]bool{}
	for _, e := range edges {
		into[e.to.Name] = append(into[e.to.Name], e)
		loses := !s.checker.SameVersions(s.entry(e.from), s.entry(e.to))
		for _, r := range s.checker.Hop(s.entry(e.from), s.entry(e.to)) {
			if slices.ContainsFunc(e.olms, func(olm graph.OLM) bool { return r.Severity(olm) == diag.Error }) {
				q.record(e.from, e, r)
				loses, lost[[2]string{e.to.Name, r.Rule}] = loses || r.Lost != nil, r.Lost != nil
			}
		}
		if loses {
			lossy[e.to.Name] = append(lossy[e.to.Name], e)
		}
	}
	// What a hop takes away, it takes from all who come that way and have it.
	for _, to := range q.all {
		judge := s.checker.Stored
		if lost[[2]string{to.Name, diag.RuleEnumShrunk}] || lost[[2]string{to.Name, diag.RuleSelectorChanged}] {
			judge = s.checker.Hop
		}
		for _, user := range upstream(lossy[to.Name], into) {
			for _, r := range judge(s.entry(user), s.entry(to)) {
				if r.Rule == diag.RuleCRDVersionRemoved || lost[[2]string{to.Name, r.Rule}] {
					q.record(user, lossy[to.Name][0], r)
				}
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(q.breaches), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		q.reportBreach(key[0], q.breaches[key])
	}
}

func (q *inquest) record(user graph.Release, e *edge, r preflight.Refusal) {
	for _, why := range causesOf(r) {
		first := q.originOf(why, user, origin{e.to, r})
		key := [2]string{r.Rule, first.at.Name}
		if q.breaches[key] == nil {
			q.breaches[key] = &breach{
				at:       first.at,
				channel:  e.channel,
				refusals: map[cause]preflight.Refusal{},
				users:    map[string]graph.Release{},
			}
		}
		b := q.breaches[key]
		if b.refusals[why], b.users[user.Name] = first.Refusal, user; !q.holds(b.channel, b.at) &&
			q.holds(e.channel, b.at) {
			b.channel = e.channel
		}
	}
}

func (q *inquest) holds(channel string, r graph.Release) bool {
	_, member := q.Channel(channel).Entry(r.Name)
	return member
}

// originOf finds the release on a user's way that loses a value. For any other
// change it takes the first ever, so that a default which moves with each release is one finding.
func (q *inquest) originOf(why cause, user graph.Release, met origin) origin {
	onTheWay := func(r graph.Release) bool { return user.Compare(r) < 0 && r.Compare(met.at) <= 0 }
	if why.rule == diag.RuleCRDVersionRemoved {
		for _, turn := range slices.DeleteFunc(slices.Clone(q.turns), func(r graph.Release) bool { return !onTheWay(r) }) {
			for _, r := range q.checker.Stored(q.entry(user), q.entry(turn)) {
				if r.Scope == met.Scope {
					return origin{turn, r}
				}
			}
		}
	}
	if i := slices.IndexFunc(q.origins[why], func(o origin) bool { return met.Lost == nil || onTheWay(o.at) }); i >= 0 {
		return q.origins[why][i]
	}
	q.origins[why] = append(q.origins[why], met)
	return met
}

func (q *inquest) reportBreach(rule string, b *breach) {
	causes := slices.SortedFunc(maps.Keys(b.refusals), func(x, y cause) int {
		return cmp.Or(
			cmp.Compare(b.refusals[x].Scope, b.refusals[y].Scope),
			cmp.Compare(x.object, y.object),
			cmp.Compare(x.field, y.field),
			cmp.Compare(x.check, y.check),
			cmp.Compare(x.version, y.version),
			compareNames(x.lost, y.lost),
		)
	})
	// The gravest comes first, and gives the finding its line.
	slices.SortStableFunc(causes, func(x, y cause) int { return len(b.refusals[y].OLM) - len(b.refusals[x].OLM) })
	var items []item
	var changes []string
	var refusals []preflight.Refusal
	for _, why := range causes {
		r := b.refusals[why]
		items, refusals = append(items, item{r.Scope, why.lost}), append(refusals, r)
		switch rule {
		case diag.RuleCRDVersionRemoved:
			changes = append(changes, why.lost+" of "+r.Scope)
		case diag.RuleSelectorChanged:
			changes = append(changes, r.Object+strings.TrimPrefix(r.Reason, "changes"))
		}
	}
	users := graph.SortedReleases(slices.Collect(maps.Values(b.users)))
	first, from := refusals[0], graph.DescribeReleases(users, q.all)
	var message string
	switch values := valuesOf(items); rule {
	case diag.RuleEnumShrunk:
		message = fmt.Sprintf(
			"removes %s from the enum of %s; OLM v1 refuses the upgrade from %s, and OLM v0 does if a resource uses %s",
			textutil.List(
				values,
			),
			textutil.List(scopesOf(items)),
			from,
			textutil.Plural(len(values), "that", "one of those"),
		)
	case diag.RuleCRDVersionRemoved:
		message = fmt.Sprintf(
			"removes %s, which clusters that ever ran %s have stored; OLM refuses the upgrade until status.storedVersions is migrated",
			textutil.List(slices.Compact(changes)),
			from,
		)
	case diag.RuleSelectorChanged:
		message = fmt.Sprintf(
			"changes the selector of %s; Kubernetes forbids that, so the upgrade from %s fails",
			textutil.List(changes),
			from,
		)
	case diag.RuleCRDIncompatible:
		message = fmt.Sprintf(
			"changes a CRD so that %s %s the upgrade from %s: %s",
			whoRefuses(first),
			textutil.Plural(len(first.OLM), "refuses", "refuse"),
			from,
			preflight.Summary(refusals),
		)
		if users[len(users)-1].Compare(b.at) >= 0 {
			message = strings.Replace(message, " so that", ", as later releases do again, so that", 1)
		}
	default:
		message = fmt.Sprintf(
			"cannot be reached from %s under %s: %s",
			from,
			whoRefuses(first),
			preflight.Summary(refusals),
		)
	}
	q.report(first.Severity(q.olm), rule, q.checker.Place(q.entry(b.at), first), "%s %s", b.at, message).
		in(b.channel).
		about(users...).
		fix("%s", first.Hint)
	if rule != diag.RuleEnumShrunk && rule != diag.RuleCRDVersionRemoved &&
		rule != diag.RuleSelectorChanged { // baselines know these target by target
		q.blame(b.at.Name)
	}
}

func whoRefuses(r preflight.Refusal) string {
	return strings.TrimSuffix(graph.DescribeOLMs(r.OLM), " only")
}
