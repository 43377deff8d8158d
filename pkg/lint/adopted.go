package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// hasPublishedRecord reports whether the matrix takes over the edges of a published catalog.
// Those can be changed only through the matrix.
func (l *packageLinter) hasPublishedRecord() bool {
	return l.project != nil && l.matrix.Published.Ref != ""
}

// isAdopted reports whether the generator copies a channel's published entries as they are.
func (l *packageLinter) isAdopted(c *graph.Channel) bool {
	if !l.generated || !l.hasPublishedRecord() {
		return false
	}
	return l.isFrozen() || !slices.ContainsFunc(l.matrix.Channels, func(rule matrix.ChannelRule) bool {
		return rule.Relink && rule.CanName(c.Name)
	})
}

func (l *packageLinter) isFrozen() bool { return l.project.Matrix.Target(l.target.Name).Frozen }

// edgeHint returns the hint for a fault in a channel's entries. For an adopted channel it says what works
// there instead, since neither an edit of the generated catalog nor jumps changes a published entry.
func (l *packageLinter) edgeHint(c *graph.Channel, hint string) string {
	if !l.isAdopted(c) {
		return hint
	}
	return l.relinkHint(c, `"relink: true"`)
}

// sharedJumpsHint says how to keep a generated channel's upgrades to releases that share a version of the operand.
func (l *packageLinter) sharedJumpsHint(c *graph.Channel) string {
	if !l.isAdopted(c) {
		return `set "jumps: shared" on the channel`
	}
	return l.relinkHint(c, `"relink: true" and "jumps: shared"`)
}

func (l *packageLinter) relinkHint(c *graph.Channel, keys string) string {
	hint := fmt.Sprintf("set %s on channel %s in the matrix, which makes its published entries anew", keys, c.Name)
	if l.isFrozen() {
		hint += ", and remove frozen from the target"
	}
	return hint
}
