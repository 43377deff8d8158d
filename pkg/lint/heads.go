package lint

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// checkHeadsAndCycles reports whether the channel has one head, no cycle and all its bundles.
// If not, its paths are not worth checking, because they would only repeat the problem.
func (l *packageLinter) checkHeadsAndCycles(c *graph.Channel) bool {
	entries := c.Entries()
	cycle := findCycle(c, entries)
	if len(cycle) > 0 {
		var releases []graph.Release
		for _, name := range cycle {
			if release, known := l.Release(name); known {
				releases = append(releases, release)
			}
		}
		l.report(diag.Error, diag.RuleCycle, entryPosition(c, cycle[0])).
			messagef("in channel %s, the edges of %s form a cycle, so OLM v0 cannot order the channel",
				c.Name, textutil.List(cycle)).
			inChannel(c.Name).
			about(releases...).
			hint(l.edgeHint(c, "let each entry replace or skip only lower versions"))
	}
	heads := c.Heads()
	if len(heads) > 1 {
		l.reportMultipleHeads(c, heads)
	}
	return len(cycle) == 0 && len(heads) == 1 && len(entries) == len(c.Members())
}

func (l *packageLinter) reportMultipleHeads(c *graph.Channel, heads []graph.Release) {
	names := make([]string, len(heads))
	for i, head := range heads {
		names[i] = head.Name
	}
	finding := l.report(diag.Error, diag.RuleMultipleHeads, entryPosition(c, names[len(names)-1])).
		messagef("channel %s has %d heads, %s, so opm refuses to serve the catalog; "+
			"only replaces and skips link entries, and a skipRange does not", c.Name, len(heads), textutil.List(names)).
		inChannel(c.Name).
		about(heads...)

	// The next head belongs at the bottom of the highest head's chain of replaces.
	tail, _ := c.Entry(names[len(names)-1])
	for range c.Entries() {
		below, listed := c.Entry(tail.Replaces)
		if !listed {
			break
		}
		tail = below
	}
	lower := heads[len(heads)-2]
	bottom, _ := l.Release(tail.Name)
	switch {
	case bottom.Compare(lower) < 0:
		finding.hintf("add %s to the skips of %s", textutil.List(names[:len(names)-1]), names[len(names)-1])
	case len(heads) > 2:
		finding.hintf(`add "replaces: %s" to %s, and so on down, each entry replacing the one before it`,
			lower.Name, tail.Name)
	case tail.Replaces != "":
		finding.hintf(`set "replaces: %s" in %s, which now replaces %s, an entry that the channel lacks`,
			lower.Name, tail.Name, tail.Replaces)
	default:
		finding.hintf(`add "replaces: %s" to %s`, lower.Name, tail.Name)
	}
	finding.hint(l.edgeHint(c, finding.Hint))
}

// findCycle returns the sorted names of entries that replace each other in a cycle, or nil.
// A cycle through skips harms no one, so it counts only if it leaves the channel without a head.
func findCycle(c *graph.Channel, entries []fbc.Entry) []string {
	replaces, namedBy := map[string]string{}, map[string]string{}
	for _, e := range entries {
		if e.Replaces != "" {
			replaces[e.Name] = e.Replaces
			namedBy[e.Replaces] = e.Name
		}
		for _, skipped := range e.Skips {
			namedBy[skipped] = e.Name
		}
	}
	loop := findLoop(entries, replaces)
	if len(loop) == 0 && len(c.Heads()) == 0 {
		loop = findLoop(entries, namedBy)
	}
	slices.SortFunc(loop, strings.Compare)
	return loop
}

// findLoop follows next from each entry, and returns the first loop of names that it finds.
func findLoop(entries []fbc.Entry, next map[string]string) []string {
	// walkOf numbers the walk that first visited each name, from 1.
	walkOf := map[string]int{}
	for i, e := range entries {
		name := e.Name
		for name != "" && walkOf[name] == 0 {
			walkOf[name] = i + 1
			name = next[name]
		}
		if walkOf[name] == i+1 {
			loop := []string{name}
			for at := next[name]; at != name; at = next[at] {
				loop = append(loop, at)
			}
			return loop
		}
	}
	return nil
}

// offReplacesChain returns the members that opm calls stranded. They are neither skipped nor on
// the chain of replaces from the head, which for opm ends at the first skipped entry.
func offReplacesChain(c *graph.Channel) []graph.Release {
	head, _ := c.Head()
	reached := map[string]bool{}
	for e, listed := c.Entry(head.Name); listed && !c.Skipped(e.Name); e, listed = c.Entry(e.Replaces) {
		reached[e.Name] = true
	}
	return filter(c.Members(), func(r graph.Release) bool { return !reached[r.Name] && !c.Skipped(r.Name) })
}
