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

// checkStreams finds streams that an upgrade takes away.
func (s *subject) checkStreams() {
	for _, l := range s.findLosses() {
		values := valuesOf(l.items)
		accidents := slices.DeleteFunc(
			slices.Clone(values),
			func(name string) bool { return !s.lineLivesOn(name, l.at) || s.endOfLife(name, l.at) },
		)
		severity, hint := diag.Warning, "if that is a planned end, tell those users to move first and waive this; if not, ship the values again"
		if s.matrix != nil && len(s.matrix.Streams) > 0 {
			hint = "extend the streams' operator ranges; or, if their " + s.operand().Title + " has reached its end of life, add it to eol"
		}
		message := fmt.Sprintf("%s drops %s from %s", l.at, textutil.List(values), s.field())
		switch {
		case len(accidents) > 0:
			severity, hint = diag.Error, fmt.Sprintf("ship %s again", textutil.List(accidents))
			if message += ", though it still ships that " + string(s.operand().By); len(accidents) < len(values) {
				message += " in the case of " + textutil.List(accidents)
			}
		case !slices.ContainsFunc(values, func(name string) bool { return !s.endOfLife(name, l.at) }):
			severity, message, hint = diag.Info, message+", as planned in eol", ""
		case !slices.ContainsFunc(values, func(name string) bool { return !unstableWord.MatchString(name) }):
			severity, hint = diag.Info, "" // previews come and go
		}
		s.report(
			severity,
			diag.RuleStreamDropped,
			s.placeOfStream(append(accidents, values...)[0], l),
			"%s; whoever pins %s on %s is upgraded to a release that cannot run it",
			message,
			textutil.Plural(len(values), "that", "one of those"),
			s.describe(l.users),
		).
			in(l.channel.Name).about(l.users...).fix("%s", hint)
	}
}

// lineLivesOn reports whether the release offers another value of the same line.
// A candidate such as v1.25-alpha.1 is meant to give way to its release.
func (s *subject) lineLivesOn(name string, release graph.Release) bool {
	line, ok := s.book.Line(name)
	if stream, listed := s.stream(
		name,
		release,
	); listed && stream.Maturity != "" || !ok ||
		unstableWord.MatchString(name) {
		return false
	}
	return slices.ContainsFunc(s.offers[release.Name].Names(), func(other string) bool {
		otherLine, ok := s.book.Line(other)
		return ok && otherLine == line
	})
}

// stream finds a stream as the last release that shipped it before another had it.
func (s *subject) stream(name string, before graph.Release) (matrix.Stream, bool) {
	if s.matrix == nil || len(s.matrix.Streams) == 0 {
		return matrix.Stream{}, false
	}
	i, _ := slices.BinarySearchFunc(s.releases, before, graph.Release.Compare)
	for _, release := range slices.Backward(s.releases[:i]) {
		if stream, shipped := s.matrix.StreamOf(release.Version, name); shipped {
			return stream, true
		}
	}
	return matrix.Stream{}, false
}

// endOfLife reports whether the matrix has all of a stream's versions in eol.
func (s *subject) endOfLife(name string, before graph.Release) bool {
	if stream, listed := s.stream(name, before); listed {
		return !stream.Operand.IsEmpty() && s.matrix.EOL.Covers(stream.Operand)
	}
	line, ok := s.book.Line(name)
	return ok && s.matrix != nil && s.matrix.Ended(line)
}

func (s *subject) placeOfStream(name string, l *loss) diag.Position {
	if stream, listed := s.stream(name, l.at); listed {
		return stream.At
	}
	return s.Bundle(l.at.Name).At
}

// checkJumps finds hops between releases that have no line of the operand in common, so
// that no setting works both before and after.
func (s *subject) checkJumps(c *graph.Channel) {
	disjoint := func(h hop) bool {
		// With a guard, such a hop is stuck instead.
		return h.from.Compare(h.to) < 0 && s.shareNothing(h.from, h.to) && !s.tables[h.from.Name].guards
	}
	if len(landings(s.hops(c, c.Members()), disjoint)) == 0 {
		return
	}
	// Releases from other channels count only where members are hurt too:
	// whoever switches channel chooses to change the operand.
	var jumps, steps []*landing
	for _, l := range landings(s.hops(c, s.releases), disjoint) {
		entry, _ := c.Entry(l.to.Name)
		if previous, known := s.Release(entry.Replaces); known && s.shareNothing(previous, l.to) {
			steps = append(steps, l)
		} else {
			jumps = append(jumps, l)
		}
	}
	hint := "raise the lower bound of the skipRange there to a release that shares a version with it"
	if s.generated {
		hint = `set "jumps: shared" on the channel`
	}
	s.reportJumps(c, jumps, hint)
	s.reportJumps(
		c,
		steps,
		"no earlier member of the channel shares one either: add a release, or a stream, that serves both",
	)
}

func (s *subject) reportJumps(c *graph.Channel, found []*landing, hint string) {
	if len(found) == 0 {
		return
	}
	var from, to []graph.Release
	for _, l := range found {
		from, to = append(from, l.from...), append(to, l.to)
	}
	last := to[len(to)-1]
	what := s.operand().Title + " " + string(s.operand().By)
	if s.matrix == nil {
		what = "minor of spec.version"
	}
	message := fmt.Sprintf(
		"channel %s takes %s straight to %s, with no %s in common",
		c.Name,
		s.describe(from),
		s.describe(to),
		what,
	)
	if lines := s.offers[last.Name].Lines; len(to) == 1 && len(lines) > 0 {
		message += fmt.Sprintf(" (%s has %s)", last, textutil.List(version.Strings(lines)))
	}
	s.report(diag.Warning, diag.RuleNoSharedStream, entryAt(c, last.Name), "%s, so nothing that a user runs works both before and after", message).
		in(c.Name).
		about(from...).
		fix("%s", hint)
}

// shareNothing is false where either release says nothing of what it runs.
func (s *subject) shareNothing(a, b graph.Release) bool {
	x, y := s.offers[a.Name], s.offers[b.Name]
	if len(x.Lines) > 0 && len(y.Lines) > 0 {
		return disjoint(x.Lines, y.Lines)
	}
	return s.matrix == nil && len(x.Streams) > 0 && len(y.Streams) > 0 && disjoint(x.Names(), y.Names())
}

func disjoint[T comparable](a, b []T) bool {
	return !slices.ContainsFunc(a, func(v T) bool { return slices.Contains(b, v) })
}
