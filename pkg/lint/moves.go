package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// on returns the OpenShift and Kubernetes that the catalog is for, as far as they are known.
func (s *subject) on() platform.Platform {
	if s.project != nil {
		return s.platform().Platform
	}
	return s.target.Platform
}

// linkTargets tells each of a package's subjects from which targets clusters come to it, oldest first.
func linkTargets(subjects []*subject) {
	type stop struct {
		*subject
		at axis.Version
	}
	lines := map[[2]string][]stop{}
	for _, s := range subjects {
		on, by := s.on().Versions(), axis.OpenShift
		if on[by].IsZero() {
			by = axis.Kubernetes
		}
		if key := [2]string{s.name, by}; !on[by].IsZero() && len(s.target.Packages) > 0 {
			lines[key] = append(lines[key], stop{s, on[by]})
		}
	}
	for _, line := range lines {
		slices.SortStableFunc(line, func(a, b stop) int { return a.at.Compare(b.at) })
		for _, s := range line {
			for _, earlier := range line {
				if earlier.at.Compare(s.at) < 0 && !earlier.damaged {
					s.earlier = append(s.earlier, earlier.target)
				}
			}
		}
	}
}

// checkGone finds a package that the catalog for the next OpenShift lacks. A matrix's targets all have theirs.
func (in *inputs) checkGone(subjects []*subject) {
	for _, s := range subjects {
		i := slices.IndexFunc(
			in.targets,
			func(t fbc.Target) bool { return t.Platform.OpenShift.Compare(s.target.Platform.OpenShift) > 0 },
		)
		if in.generated || len(in.damaged) > 0 || i < 0 || !s.target.Platform.IsOpenShift() ||
			len(s.target.Packages) == 0 ||
			slices.ContainsFunc(in.targets[i].Packages, func(p fbc.Package) bool { return p.Name == s.name }) {
			continue
		}
		s.report(diag.Warning, diag.RulePlatformUpgradeBlocked, s.target.Packages[0].At, "%s has no package %s, so its subscribers get a resolution error once the cluster has moved there",
			in.targets[i].Name, s.name).
			fix("add it to that catalog, or deprecate it here and say where to go")
	}
}

// move is a cluster's step from the target before to this one.
type move struct {
	*subject
	left fbc.Target
	old  *graph.Package
}

// checkMove follows each channel's subscribers from the target before.
func (s *subject) checkMove() {
	if len(s.earlier) == 0 || s.damaged {
		return
	}
	m := move{subject: s, left: s.earlier[len(s.earlier)-1]}
	m.old, _ = graph.New(m.left.Catalog, s.name) // linkTargets saw that it is declared
	for _, c := range m.old.Channels() {
		head, sound := c.Head()
		if now := s.Channel(c.Name); !sound || now != nil && len(now.Heads()) != 1 {
			continue
		}
		members := slices.DeleteFunc(
			c.Members(),
			func(r graph.Release) bool { return m.old.Outcome(subscription(c, s.olm, r)).End != graph.AtHead },
		)
		if _, blocks := m.blocks(head); blocks || !m.goesOn(c.Name, head) {
			m.reportEnd(c, head, members)
		} else if late := slices.DeleteFunc(members, func(r graph.Release) bool { return m.goesOn(c.Name, r) }); len(late) > 0 {
			s.report(diag.Warning, diag.RulePlatformUpgradeBlocked, m.place(), "subscribers of %s on %s have no upgrade once the cluster has left %s: the last place to upgrade is there, to %s",
				c.Name, m.describeOld(late), m.left.Name, head).
				in(c.Name).
				about(late...).
				fix("let a release of %s take them, or tell them to upgrade first", s.target.Name)
		}
	}
}

// blocks leaves out a release that does not belong in the target before either, which is a finding there.
func (m move) blocks(r graph.Release) (preflight.Refusal, bool) {
	_, misplaced := preflight.Blocks(m.old.Bundle(r.Name), m.left.Platform)
	refusal, blocks := preflight.Blocks(m.old.Bundle(r.Name), m.target.Platform)
	return refusal, blocks && !misplaced
}

func (m move) goesOn(channel string, r graph.Release) bool {
	return m.Outcome(graph.Subscription{OLM: m.olm, Channel: channel, Installed: &r}).End == graph.AtHead
}

func (m move) place() diag.Position {
	if m.generated {
		return m.matrix.Target(m.target.Name).At
	}
	return m.target.Packages[0].At
}

func (m move) describeOld(releases []graph.Release) string {
	return graph.DescribeReleases(releases, m.old.Releases())
}

// reportEnd is for a channel whose very head blocks the move, or is stranded by it.
func (m move) reportEnd(c *graph.Channel, head graph.Release, members []graph.Release) {
	refusal, blocks := m.blocks(head)
	at, trouble, hint := m.place(), "", "keep the channel in "+m.target.Name+", with a release that takes "+head.String()
	switch {
	case blocks:
		at, trouble = m.checker.Place(
			m.old.Bundle(head.Name),
			refusal,
		), fmt.Sprintf(
			"end on %s, which %s",
			head,
			refusal.Reason,
		)
		hint = "let a release without that limit into the channel in " + m.left.Name
	case m.Channel(c.Name) == nil:
		trouble = "lose their channel when the cluster leaves " + m.left.Name
	default:
		trouble = fmt.Sprintf("end on %s, which has no upgrade once the cluster has left %s", head, m.left.Name)
	}
	severity, way := diag.Warning, m.wayOut(head, blocks)
	if way == "" {
		severity, way = diag.Error, "no other channel gets them out"
	} else if isDeprecated(m.left, c) {
		severity, hint = diag.Info, "" // they have been told
	}
	m.report(severity, diag.RulePlatformUpgradeBlocked, at, "subscribers of %s on %s %s; %s", c.Name, m.describeOld(members), trouble, way).
		in(c.Name).
		about(members...).
		fix("%s", hint)
}

// wayOut prefers a switch before the move, and of those the shortest upgrade.
func (m move) wayOut(from graph.Release, blocks bool) (way string) {
	var best *graph.Release
	for _, c := range m.old.Channels() {
		end := m.old.Outcome(subscription(c, m.olm, from))
		if end.End != graph.AtHead || end.Last.Compare(from) < 0 || best != nil && end.Last.Compare(*best) >= 0 {
			continue
		}
		if _, still := m.blocks(*end.Last); !still && m.goesOn(c.Name, *end.Last) {
			best, way = end.Last, fmt.Sprintf(
				"on %s at the latest they have to switch to %s, which ends at %s",
				m.left.Name,
				c.Name,
				end.Last,
			)
		}
	}
	for _, c := range defaultFirst(m.Package) {
		if way == "" && !blocks && m.goesOn(c.Name, from) {
			way = fmt.Sprintf("on %s they have to switch to %s", m.target.Name, c.Name)
		}
	}
	return way
}
