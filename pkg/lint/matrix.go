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

// matrixLinter checks a matrix against the releases that exist.
type matrixLinter struct {
	*matrix.Matrix
	findingList
	operand     axis.Axis
	offerReader *streams.OfferReader
	// releases holds the project's releases and those of its catalogs, lowest first.
	releases []graph.Release
	// usable leaves out the withdrawn releases. served[i] holds the operand's lines that usable[i] supports.
	usable []graph.Release
	served [][]axis.Version
}

// checkMatrix finds the problems of the matrix itself, once for all targets. incomplete says
// that some bundles could not be read, so that a line which seems to have no release may have one.
func checkMatrix(project *catalog.Project, linters []*packageLinter, incomplete bool) []diag.Finding {
	m := &matrixLinter{
		Matrix:      project.Matrix,
		findingList: findingList{packageName: project.Matrix.Package},
		operand:     project.Matrix.Operand(),
		offerReader: streams.NewOfferReader(project.Matrix),
	}
	linters = filter(linters, func(l *packageLinter) bool { return l.project == project })
	for _, r := range project.Releases {
		m.releases = append(m.releases, releaseOf(r))
	}
	for _, l := range linters {
		m.releases = append(m.releases, l.releases...)
	}
	m.releases = graph.SortedReleases(m.releases)
	for _, release := range m.releases {
		if !isWithdrawn(m.Matrix, release.Version) {
			served := m.offerReader.SupportOf(release.Version).OperandVersions()
			m.usable = append(m.usable, release)
			m.served = append(m.served, axis.Among(m.offerReader.Lines, served))
		}
	}
	m.checkUncovered()
	m.checkNewestStream()
	m.checkOtherAxes()
	m.checkOpenRanges()
	m.checkBoundedGates()
	m.checkDates(project)
	if !incomplete {
		m.checkLines()
	}
	channels := m.ChannelsOf(graph.VersionsOf(m.releases))
	m.checkExcluded(channels)
	m.checkCovers(linters, channels)
	return m.findings
}

// checkNewestStream asks only about the newest release, since the others have been shipped with their streams.
func (m *matrixLinter) checkNewestStream() {
	if len(m.usable) == 0 {
		return
	}
	if err := m.CheckNewestStream(m.usable[len(m.usable)-1].Version); err != nil {
		m.findings = append(m.findings, diag.FindingsOf(err, m.File)...)
	}
}

// checkUncovered finds releases that support no version of the operand.
func (m *matrixLinter) checkUncovered() {
	var uncovered []graph.Release
	for i, release := range m.usable {
		if len(m.served[i]) == 0 {
			uncovered = append(uncovered, release)
		}
	}
	if len(uncovered) > 0 && len(m.offerReader.Lines) > 0 {
		n := len(uncovered)
		them := textutil.Plural(n, "it", "them")
		m.report(diag.Warning, diag.RuleUncoveredRelease, m.PositionOf("support")).
			messagef("%d of %s %s in no support row, so no %s channel holds %s and nothing says what %s with: %s",
				n, textutil.Count(len(m.releases), "release"), textutil.Plural(n, "is", "are"), m.operand.Title, them,
				textutil.Plural(n, "it works", "they work"), graph.DescribeReleases(uncovered, m.releases)).
			about(uncovered...).
			hintf("add %s to a row, or list %[1]s in avoid", them)
	}
}

// checkOtherAxes finds releases that are in none of an axis's rows, and so support none of its versions.
func (m *matrixLinter) checkOtherAxes() {
	for _, a := range m.ConstrainedAxes() {
		if a == m.operand {
			continue
		}
		forgotten := filter(m.usable, func(r graph.Release) bool {
			return m.offerReader.SupportOf(r.Version).SupportedVersions("", a).IsEmpty()
		})
		if len(forgotten) > 0 {
			m.report(diag.Warning, diag.RuleUncoveredRelease, m.PositionOf("support")).
				messagef("no support row for %s holds %s, so no %[1]s counts as supported there",
					a.Title, graph.DescribeReleases(forgotten, m.releases)).
				about(forgotten...).
				hintf("add %s to a row that names %s", textutil.Plural(len(forgotten), "it", "them"), a.Name)
		}
	}
}

// checkOpenRanges finds rows that claim every future release for an operand version that has reached its end of life.
func (m *matrixLinter) checkOpenRanges() {
	for _, row := range m.Support {
		ended := filter(axis.Among(m.offerReader.Lines, row.Operand), func(line axis.Version) bool {
			return m.EOL.Covers(row.Operand.Intersect(line.Set()))
		})
		if !row.Operator.IsOpen() || len(ended) == 0 {
			continue
		}
		inRow := filter(m.releases, func(r graph.Release) bool { return row.Operator.Contains(r.Version) })
		hint := "close it at the last release tested with that " + m.operand.Title
		if len(inRow) > 0 {
			hint += fmt.Sprintf("; today it ends at %s", inRow[len(inRow)-1])
		}
		m.report(diag.Warning, diag.RuleOpenRange, row.At).
			messagef("the range %q gives every future release to %s %s, which %s in eol",
				row.Operator, m.operand.Title, textutil.List(version.Strings(ended)),
				textutil.Plural(len(ended), "is", "are")).
			about(inRow...).
			hint(hint)
	}
}

// checkBoundedGates finds gates that have an upper bound, so that clusters can skip them by going to a later release.
func (m *matrixLinter) checkBoundedGates() {
	for _, gate := range m.Gates {
		written, _ := gate.To.SkipRange()
		spans, err := version.ParseOLMRange(written)
		if gate.To.IsOpen() || err != nil || spans.IsEmpty() {
			continue
		}
		later := spans.Above()
		barred := version.Below(spans.Lowest()).Without(gate.From)
		for _, other := range m.Gates {
			if barred.Intersect(other.From.Union(other.To)).IsEmpty() {
				later = later.Without(other.To)
			}
		}
		if !later.IsEmpty() && !barred.IsEmpty() {
			around := filter(m.usable, func(r graph.Release) bool { return later.Contains(r.Version) })
			m.report(diag.Warning, diag.RuleGateBounded, gate.At).
				messagef("this gate holds only %s, so releases in %s can be reached around it, without passing %s",
					gate.To, later, gate.From).
				about(around...).
				hintf("if every later release must pass this gate too, write to: %q",
					version.AtLeast(spans.Lowest()))
		}
	}
}

// checkCovers checks that the head of a channel with covers supports that many of the operand's newest
// lines. It takes the highest head among the targets, since a target may be held back on purpose.
func (m *matrixLinter) checkCovers(linters []*packageLinter, channels []matrix.Channel) {
	newest := map[string]matrix.Channel{}
	for _, c := range channels {
		// A rule that names one channel in full refines a pattern, whose name the channel's rule keeps.
		newest[c.Rule.Name], newest[c.Name] = c, c
	}
	for _, rule := range m.Channels {
		c, exists := newest[rule.Name]
		if rule.Covers == 0 || !exists {
			continue
		}
		head := highestHead(linters, c)
		unit := m.operand.Title + " " + string(m.operand.By)
		window := m.offerReader.Lines[max(0, len(m.offerReader.Lines)-rule.Covers):]
		unserved := filter(window, func(line axis.Version) bool { return !m.serves(head, line) })
		if len(unserved) > 0 {
			wanted := textutil.Plural(rule.Covers, "newest "+unit, fmt.Sprintf("%d newest %ss", rule.Covers, unit))
			m.report(diag.Error, diag.RuleWindowUncovered, rule.At).
				messagef("channel %s must cover the %s, but its head %s does not serve %s, "+
					"so %s users are upgraded out of support",
					c.Name, wanted, head, textutil.List(version.Strings(unserved)),
					textutil.Plural(len(unserved), "its", "their")).
				inChannel(c.Name).
				about(head).
				hintf("give %s a support row or a stream for that %s, or lower covers", head, m.operand.Title)
		}
	}
}

// highestHead returns a channel's highest head in any target, or else the head that the matrix gives it.
func highestHead(linters []*packageLinter, planned matrix.Channel) graph.Release {
	var heads []graph.Release
	for _, l := range linters {
		heads = append(heads, l.heads[planned.Name]...)
	}
	if len(heads) == 0 {
		return graph.Release{Version: planned.Head()}
	}
	return slices.MaxFunc(heads, graph.Release.Compare)
}
