package lint

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// table is a matrix with the releases that exist, and what is found in it.
type table struct {
	*matrix.Matrix
	operand  axis.Axis
	book     *streams.OfferReader
	releases []graph.Release
	// usable leaves out withdrawn releases, and served holds the lines of each of them.
	usable   []graph.Release
	served   [][]axis.Version
	findings []diag.Finding
}

// checkMatrix finds faults in the matrix itself, once for all targets.
// If bundles are unreadable, what seems to have no release may have one.
func checkMatrix(project *catalog.Project, subjects []*subject, incomplete bool) []diag.Finding {
	book := streams.NewOfferReader(project.Matrix)
	t := &table{Matrix: project.Matrix, operand: project.Matrix.Operand(), book: book}
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.project != project })
	for _, r := range project.Releases {
		t.releases = append(t.releases, graph.Release{Name: r.Name, Version: r.Version, Rebuild: r.Release})
	}
	for _, s := range subjects {
		t.releases = append(t.releases, s.releases...)
	}
	t.releases = graph.SortedReleases(t.releases)
	for _, release := range t.releases {
		if _, withdrawn := t.Withdrawn(release.Version); !withdrawn {
			t.usable, t.served = append(
				t.usable,
				release,
			), append(
				t.served,
				axis.Among(t.book.Lines, book.SupportOf(release.Version).Served()),
			)
		}
	}
	t.checkUncovered()
	t.checkOtherAxes()
	t.checkOpenRanges()
	t.checkGateEnds()
	t.checkDates(project)
	if !incomplete {
		t.checkLines()
	}
	channels := t.ChannelsOf(graph.VersionsOf(t.releases))
	t.checkKeptOut(channels)
	t.checkWindows(subjects, channels)
	return t.findings
}

func (t *table) report(severity diag.Severity, rule string, at diag.Position, format string, args ...any) note {
	return add(
		&t.findings,
		diag.Finding{
			Rule:     rule,
			Severity: severity,
			Position: at,
			Package:  t.Package,
			Message:  fmt.Sprintf(format, args...),
		},
	)
}

func (t *table) checkUncovered() {
	var uncovered []graph.Release
	for i, release := range t.usable {
		if len(t.served[i]) == 0 {
			uncovered = append(uncovered, release)
		}
	}
	if len(uncovered) > 0 && len(t.book.Lines) > 0 {
		n := len(uncovered)
		them := textutil.Plural(n, "it", "them")
		t.report(diag.Warning, diag.RuleUncoveredRelease, t.At("support"), "%d of %s %s in no support row, so no %s channel holds %s and nothing says what %s with: %s",
			n, textutil.Count(len(t.releases), "release"), textutil.Plural(n, "is", "are"), t.operand.Title, them, textutil.Plural(n, "it works", "they work"), graph.DescribeReleases(uncovered, t.releases)).
			about(uncovered...).
			fix("add %s to a row, or list %[1]s in avoid", them)
	}
}

// checkOtherAxes finds releases that a group of rows forgets, and so rules out with every version.
func (t *table) checkOtherAxes() {
	for _, a := range t.ConstrainedAxes() {
		if a == t.operand {
			continue
		}
		forgotten := slices.DeleteFunc(
			slices.Clone(t.usable),
			func(r graph.Release) bool { return !t.book.SupportOf(r.Version).Works("", a).IsEmpty() },
		)
		if len(forgotten) > 0 {
			t.report(diag.Warning, diag.RuleUncoveredRelease, t.At("support"), "no support row for %s holds %s, so no %[1]s counts as supported there",
				a.Title, graph.DescribeReleases(forgotten, t.releases)).
				about(forgotten...).
				fix("add %s to a row that names %s", textutil.Plural(len(forgotten), "it", "them"), a.Name)
		}
	}
}

// checkOpenRanges finds rows that claim every future release for an operand that no one tests any more.
func (t *table) checkOpenRanges() {
	for _, row := range t.Support {
		ended := slices.DeleteFunc(
			axis.Among(t.book.Lines, row.Operand),
			func(line axis.Version) bool { return !t.EOL.Covers(row.Operand.Intersect(line.Set())) },
		)
		if !row.Operator.IsOpen() || len(ended) == 0 {
			continue
		}
		held := slices.DeleteFunc(
			slices.Clone(t.releases),
			func(r graph.Release) bool { return !row.Operator.Contains(r.Version) },
		)
		n := t.report(
			diag.Warning,
			diag.RuleOpenRange,
			row.At,
			"the range %q gives every future release to %s %s, which %s in eol",
			row.Operator,
			t.operand.Title,
			textutil.List(version.Strings(ended)),
			textutil.Plural(len(ended), "is", "are"),
		)
		if n.about(held...).fix("close it at the last release tested with that %s", t.operand.Title); len(held) > 0 {
			n.Hint += fmt.Sprintf("; today it ends at %s", held[len(held)-1])
		}
	}
}

// checkGateEnds finds gates that later releases can be reached around.
func (t *table) checkGateEnds() {
	for _, gate := range t.Gates {
		written, _ := gate.To.SkipRange()
		spans, err := version.ParseOLMRange(written)
		if gate.To.IsOpen() || err != nil || spans.IsEmpty() {
			continue
		}
		later := spans.Above()
		barred := version.Below(spans.Lowest()).Without(gate.From)
		for _, other := range t.Gates {
			if barred.Intersect(other.From.Union(other.To)).IsEmpty() {
				later = later.Without(other.To)
			}
		}
		if !later.IsEmpty() && !barred.IsEmpty() {
			around := slices.DeleteFunc(
				slices.Clone(t.usable),
				func(r graph.Release) bool { return !later.Contains(r.Version) },
			)
			t.report(diag.Warning, diag.RuleGateBounded, gate.At, "this gate holds only %s, so releases in %s can be reached around it, without passing %s", gate.To, later, gate.From).
				about(around...).
				fix("if every later release needs the stepping stone too, write to: %q", version.AtLeast(spans.Lowest()))
		}
	}
}

// checkWindows judges the highest head of each channel, since a target may be held back on purpose.
func (t *table) checkWindows(subjects []*subject, channels []matrix.Channel) {
	newest := map[string]matrix.Channel{}
	for _, c := range channels {
		newest[c.Rule.Name] = c
	}
	for _, rule := range t.Channels {
		c, exists := newest[rule.Name]
		if rule.Covers == 0 || !exists {
			continue
		}
		head, line := highestHead(subjects, c), t.operand.Title+" "+string(t.operand.By)
		window := t.book.Lines[max(0, len(t.book.Lines)-rule.Covers):]
		if unserved := slices.DeleteFunc(
			slices.Clone(window),
			func(line axis.Version) bool { return t.serves(head, line) },
		); len(
			unserved,
		) > 0 {
			t.report(diag.Error, diag.RuleWindowUncovered, rule.At, "channel %s must cover the %s, but its head %s does not serve %s, so %s users are upgraded out of support",
				c.Name, textutil.Plural(rule.Covers, "newest "+line, fmt.Sprintf("%d newest %ss", rule.Covers, line)),
				head, textutil.List(version.Strings(unserved)), textutil.Plural(len(unserved), "its", "their")).
				in(c.Name).
				about(head).
				fix("give %s a support row or a stream for that %s, or lower covers", head, t.operand.Title)
		}
	}
}

func highestHead(subjects []*subject, planned matrix.Channel) graph.Release {
	var heads []graph.Release
	for _, s := range subjects {
		heads = append(heads, s.heads[planned.Name]...)
	}
	if len(heads) == 0 {
		return graph.Release{Version: planned.Head()}
	}
	return slices.MaxFunc(heads, graph.Release.Compare)
}
