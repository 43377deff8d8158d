package lint

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// checkShape reports whether the channel has one head, no cycle and all its
// bundles. Paths through any other would only repeat the fault.
func (s *subject) checkShape(c *graph.Channel) bool {
	entries := c.Entries()
	cycle := findCycle(c, entries)
	if len(cycle) > 0 {
		var releases []graph.Release
		for _, name := range cycle {
			if release, known := s.Release(name); known {
				releases = append(releases, release)
			}
		}
		s.report(diag.Error, diag.RuleCycle, entryAt(c, cycle[0]), "in channel %s, the edges of %s form a cycle, so OLM v0 cannot order the channel", c.Name, textutil.List(cycle)).
			in(c.Name).
			about(releases...).
			fix("let each entry replace or skip only lower versions")
	}
	heads := c.Heads()
	if len(heads) > 1 {
		s.reportHeads(c, heads)
	}
	return len(cycle) == 0 && len(heads) == 1 && len(entries) == len(c.Members())
}

func (s *subject) reportHeads(c *graph.Channel, heads []graph.Release) {
	names := make([]string, len(heads))
	for i, head := range heads {
		names[i] = head.Name
	}
	n := s.report(
		diag.Error,
		diag.RuleMultipleHeads,
		entryAt(c, names[len(names)-1]),
		"channel %s has %d heads, %s, so opm refuses to serve the catalog; only replaces and skips link entries, and a skipRange does not",
		c.Name,
		len(heads),
		textutil.List(names),
	).in(c.Name).about(heads...)

	// The chain below the highest head is where the next head belongs.
	tail, _ := c.Entry(names[len(names)-1])
	for range c.Entries() {
		below, listed := c.Entry(tail.Replaces)
		if !listed {
			break
		}
		tail = below
	}
	lower := heads[len(heads)-2]
	switch bottom, _ := s.Release(tail.Name); {
	case bottom.Compare(lower) < 0:
		n.fix("add %s to the skips of %s", textutil.List(names[:len(names)-1]), names[len(names)-1])
	case len(heads) > 2:
		n.fix(`add "replaces: %s" to %s, and so on down, each entry replacing the one before it`, lower.Name, tail.Name)
	case tail.Replaces != "":
		n.fix(
			`set "replaces: %s" in %s, which now replaces %s, an entry that the channel lacks`,
			lower.Name,
			tail.Name,
			tail.Replaces,
		)
	default:
		n.fix(`add "replaces: %s" to %s`, lower.Name, tail.Name)
	}
}

// findCycle returns entries that replace each other in a ring. A ring through
// skips harms no one unless it leaves the channel without a head.
func findCycle(c *graph.Channel, entries []fbc.Entry) []string {
	replaces, namedBy := map[string]string{}, map[string]string{}
	for _, e := range entries {
		if e.Replaces != "" {
			replaces[e.Name], namedBy[e.Replaces] = e.Replaces, e.Name
		}
		for _, skipped := range e.Skips {
			namedBy[skipped] = e.Name
		}
	}
	ring := findRing(entries, replaces)
	if len(ring) == 0 && len(c.Heads()) == 0 {
		ring = findRing(entries, namedBy)
	}
	slices.SortFunc(ring, strings.Compare)
	return ring
}

func findRing(entries []fbc.Entry, next map[string]string) []string {
	walkOf := map[string]int{}
	for i, e := range entries {
		name := e.Name
		for name != "" && walkOf[name] == 0 {
			walkOf[name], name = i+1, next[name]
		}
		if walkOf[name] == i+1 {
			ring := []string{name}
			for at := next[name]; at != name; at = next[at] {
				ring = append(ring, at)
			}
			return ring
		}
	}
	return nil
}

// offChain returns the members that opm calls stranded: neither skipped nor on
// the chain of replaces from the head, which for opm ends at a skipped entry.
func offChain(c *graph.Channel) []graph.Release {
	head, _ := c.Head()
	reached := map[string]bool{}
	for e, listed := c.Entry(head.Name); listed && !c.Skipped(e.Name); e, listed = c.Entry(e.Replaces) {
		reached[e.Name] = true
	}
	return slices.DeleteFunc(c.Members(), func(r graph.Release) bool { return reached[r.Name] || c.Skipped(r.Name) })
}
