package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkDroppedStreams finds the streams that an upgrade takes away.
func (l *packageLinter) checkDroppedStreams() {
	for _, loss := range l.findStreamLosses() {
		l.reportStreamLoss(loss)
	}
}

func (l *packageLinter) reportStreamLoss(loss *streamLoss) {
	var names []string
	for _, v := range loss.values {
		names = append(names, v.value)
	}
	names = sortedNames(names)
	maintained := filter(names, func(name string) bool { return !l.endOfLife(name, loss.at) })
	accidents := filter(maintained, func(name string) bool { return l.stillShipsLine(name, loss.at) })
	onlyPreviews := len(filter(names, prereleaseWord.MatchString)) == len(names)

	message := fmt.Sprintf("%s drops %s from %s", loss.at, textutil.List(names), l.streamField())
	severity, hint := diag.Warning, ""
	at := l.streamPosition(names[0], loss.at)
	switch {
	case len(accidents) > 0:
		severity = diag.Error
		at = l.streamPosition(accidents[0], loss.at)
		hint = fmt.Sprintf("ship %s again", textutil.List(accidents))
		message += ", though it still ships that " + string(l.operand().By)
		if len(accidents) < len(names) {
			message += " in the case of " + textutil.List(accidents)
		}
	case len(maintained) == 0:
		severity = diag.Info
		message += ", as planned in eol"
	case onlyPreviews:
		severity = diag.Info
	case l.matrix != nil && len(l.matrix.Streams) > 0:
		hint = "extend the streams' operator ranges; " +
			"or, if their " + l.operand().Title + " has reached its end of life, add it to eol"
	default:
		hint = "if that is a planned end, tell those users to move first and waive this; if not, ship the values again"
	}
	l.report(severity, diag.RuleStreamDropped, at).
		messagef("%s; whoever pins %s on %s is upgraded to a release that cannot run it",
			message, textutil.Plural(len(names), "that", "one of those"), l.describe(loss.users)).
		inChannel(loss.channel.Name).
		about(loss.users...).
		hint(hint)
}

// stillShipsLine reports whether a release that drops a stream offers another of the same line, which suggests
// an accident. It is false for a preview such as v1.25-alpha.1, which is meant to give way to its final version.
func (l *packageLinter) stillShipsLine(name string, release graph.Release) bool {
	line, ok := l.offerReader.Line(name)
	stream, listed := l.lastShipped(name, release)
	isPreview := listed && stream.Maturity != "" || prereleaseWord.MatchString(name)
	if !ok || isPreview {
		return false
	}
	return slices.ContainsFunc(l.offers[release.Name].Names(), func(other string) bool {
		otherLine, ok := l.offerReader.Line(other)
		return ok && otherLine == line
	})
}

// lastShipped returns a stream of the matrix, as it is for the last release below before that ships it.
func (l *packageLinter) lastShipped(name string, before graph.Release) (matrix.Stream, bool) {
	if l.matrix == nil || len(l.matrix.Streams) == 0 {
		return matrix.Stream{}, false
	}
	i, _ := slices.BinarySearchFunc(l.releases, before, graph.Release.Compare)
	for _, release := range slices.Backward(l.releases[:i]) {
		if stream, shipped := l.matrix.StreamOf(release.Version, name); shipped {
			return stream, true
		}
	}
	return matrix.Stream{}, false
}

// endOfLife reports whether the matrix lists all the operand versions of a stream in eol.
func (l *packageLinter) endOfLife(name string, before graph.Release) bool {
	if stream, listed := l.lastShipped(name, before); listed {
		return !stream.Operand.IsEmpty() && l.matrix.EOL.Covers(stream.Operand)
	}
	line, ok := l.offerReader.Line(name)
	return ok && l.matrix != nil && l.matrix.IsEOL(line)
}

// streamPosition returns a stream's place in the matrix, or else that of the bundle which drops it.
func (l *packageLinter) streamPosition(name string, droppedBy graph.Release) diag.Position {
	if stream, listed := l.lastShipped(name, droppedBy); listed {
		return stream.At
	}
	return l.Bundle(droppedBy.Name).At
}

// checkSharedVersions finds upgrades between releases that have no line of the operand
// in common, so that no setting works both before and after.
func (l *packageLinter) checkSharedVersions(c *graph.Channel) {
	disjoint := func(u step) bool {
		// A guard would hold such an upgrade, which checkGuardStuck reports.
		return u.from.Compare(u.to) < 0 && l.shareNoVersion(u.from, u.to) && !l.guardTables[u.from.Name].guards
	}
	if len(groupByDestination(l.upgrades(c, c.Members()), disjoint)) == 0 {
		return
	}
	// Releases from other channels count only where members are hurt too:
	// whoever switches channel has chosen to change the operand.
	// A step has nothing in common even with the release that it replaces, so narrower edges would not help.
	var jumps, steps []*upgradeGroup
	for _, g := range groupByDestination(l.upgrades(c, l.releases), disjoint) {
		entry, _ := c.Entry(g.to.Name)
		if previous, known := l.Release(entry.Replaces); known && l.shareNoVersion(previous, g.to) {
			steps = append(steps, g)
		} else {
			jumps = append(jumps, g)
		}
	}
	hint := "raise the lower bound of the skipRange there to a release that shares a version with it"
	if l.generated {
		hint = l.sharedJumpsHint(c)
	}
	l.reportNothingShared(c, jumps, hint)
	l.reportNothingShared(c, steps,
		"no earlier member of the channel shares one either: add a release, or a stream, that serves both")
}

func (l *packageLinter) reportNothingShared(c *graph.Channel, found []*upgradeGroup, hint string) {
	if len(found) == 0 {
		return
	}
	var from, to []graph.Release
	for _, g := range found {
		from = append(from, g.from...)
		to = append(to, g.to)
	}
	last := to[len(to)-1]
	what := l.operand().Title + " " + string(l.operand().By)
	if l.matrix == nil {
		what = "minor of spec.version"
	}
	message := fmt.Sprintf("channel %s takes %s straight to %s, with no %s in common",
		c.Name, l.describe(from), l.describe(to), what)
	if lines := l.offers[last.Name].Lines; len(to) == 1 && len(lines) > 0 {
		message += fmt.Sprintf(" (%s has %s)", last, textutil.List(version.Strings(lines)))
	}
	l.report(diag.Warning, diag.RuleNoSharedStream, entryPosition(c, last.Name)).
		messagef("%s, so nothing that a user runs works both before and after", message).
		inChannel(c.Name).
		about(from...).
		hint(hint)
}

// shareNoVersion reports whether two releases have no line of the operand in common or, where there is
// no matrix, no stream. It is false if either release does not say what it runs.
func (l *packageLinter) shareNoVersion(a, b graph.Release) bool {
	x, y := l.offers[a.Name], l.offers[b.Name]
	if len(x.Lines) > 0 && len(y.Lines) > 0 {
		return disjoint(x.Lines, y.Lines)
	}
	return l.matrix == nil && len(x.Streams) > 0 && len(y.Streams) > 0 && disjoint(x.Names(), y.Names())
}

func disjoint[T comparable](a, b []T) bool {
	return !slices.ContainsFunc(a, func(v T) bool { return slices.Contains(b, v) })
}
