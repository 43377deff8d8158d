package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkLines finds the operand's lines that no release supports, and the neighboring lines that
// no single release supports both of. A line is a minor or a major version, by the axis's granularity.
func (m *matrixLinter) checkLines() {
	served := map[axis.Version]bool{}
	bridged := map[[2]axis.Version]bool{}
	for _, lines := range m.served {
		for i, line := range lines {
			served[line] = true
			if i > 0 {
				bridged[[2]axis.Version{lines[i-1], line}] = true
			}
		}
	}
	var inUse, endedWithoutRelease, maintainedWithoutRelease []axis.Version
	for _, line := range m.offerReader.Lines {
		if served[line] {
			inUse = append(inUse, line)
			continue
		}
		// Any release that supports the line has been withdrawn.
		withdrawn := filter(m.releases, func(r graph.Release) bool { return m.serves(r, line) })
		switch {
		case len(withdrawn) > 0:
			m.reportAllWithdrawn(line, withdrawn)
			inUse = append(inUse, line)
		case m.IsEOL(line):
			endedWithoutRelease = append(endedWithoutRelease, line)
		default:
			maintainedWithoutRelease = append(maintainedWithoutRelease, line)
		}
	}
	m.reportNoRelease(diag.Info, endedWithoutRelease)
	m.reportNoRelease(diag.Warning, maintainedWithoutRelease)

	// Consecutive gaps make one finding.
	var gaps [][2]axis.Version
	for i := 1; i < len(inUse); i++ {
		if pair := [2]axis.Version{inUse[i-1], inUse[i]}; !bridged[pair] {
			gaps = append(gaps, pair)
		} else {
			m.reportGaps(gaps)
			gaps = nil
		}
	}
	m.reportGaps(gaps)
}

func (m *matrixLinter) reportAllWithdrawn(line axis.Version, withdrawn []graph.Release) {
	severity := diag.Error
	if m.IsEOL(line) {
		severity = diag.Warning
	}
	n := len(withdrawn)
	m.report(severity, UnsupportedRule(m.operand), m.linePosition(line)).
		messagef("%s %s has no release to install: its only %s, %s, %s in avoid",
			m.operand.Title, line, textutil.Plural(n, "one", "ones"), graph.DescribeReleases(withdrawn, m.releases),
			textutil.Plural(n, "is", "are")).
		about(withdrawn...).
		hint("publish a corrected release for it, or add one that works with it to the row")
}

func (m *matrixLinter) reportGaps(gaps [][2]axis.Version) {
	if len(gaps) == 0 {
		return
	}
	var pairs []string
	var lastBefore []graph.Release
	for _, pair := range gaps {
		pairs = append(pairs, pair[0].String()+"/"+pair[1].String())
		for i, release := range slices.Backward(m.usable) {
			if slices.Contains(m.served[i], pair[0]) {
				lastBefore = append(lastBefore, release)
				break
			}
		}
	}
	m.report(diag.Warning, GapRule(m.operand), m.linePosition(gaps[0][1])).
		messagef("no release serves both %ss of %s %s, so whoever upgrades %[2]s there runs an unsupported pair on "+
			"the way", m.operand.By, m.operand.Title, textutil.List(pairs)).
		about(lastBefore...).
		hint("let the rows overlap by a release that works with both, " +
			"or ship the older one's stream in a newer release")
}

func (m *matrixLinter) reportNoRelease(severity diag.Severity, lines []axis.Version) {
	if len(lines) > 0 {
		m.report(severity, diag.RuleUnusedRow, m.linePosition(lines[0])).
			messagef("%s %s %s no release to install: there is no bundle for any that the matrix gives %s",
				m.operand.Title, textutil.List(version.Strings(lines)), textutil.Plural(len(lines), "has", "have"),
				textutil.Plural(len(lines), "it", "them")).
			hint("correct the operator range, add the bundles, or remove the row")
	}
}

// linePosition returns the first support row or stream that mentions a line.
func (m *matrixLinter) linePosition(line axis.Version) diag.Position {
	for _, row := range m.Support {
		if line.In(row.Operand) {
			return row.At
		}
	}
	for _, stream := range m.Streams {
		if line.In(stream.Operand) {
			return stream.At
		}
	}
	return m.PositionOf("support")
}

// serves reports whether a release supports a line with any of its streams.
func (m *matrixLinter) serves(release graph.Release, line axis.Version) bool {
	return line.In(m.offerReader.SupportOf(release.Version).OperandVersions())
}

// checkExcluded explains why a release that works with only a part of a line is not in that line's channel.
func (m *matrixLinter) checkExcluded(channels []matrix.Channel) {
	scale := m.Scale(m.operand)
	for _, c := range channels {
		if len(c.Lines) != 1 || len(c.With) > 0 || !scale.Splits(c.Lines[0]) {
			continue
		}
		touching := m.ReleasesWith(m.operand, c.Lines[0]).Intersect(c.Rule.Operator)
		out := filter(m.usable, func(r graph.Release) bool {
			return touching.Contains(r.Version) && !m.offerReader.FitsChannel(c, r.Version)
		})
		if len(out) == 0 {
			continue
		}
		finding := m.report(diag.Info, UnsupportedRule(m.operand), c.Rule.At).
			messagef("channel %s goes without %s, which would drop versions of %s %s that lower releases support",
				c.Name, graph.DescribeReleases(out, m.releases), m.operand.Title, c.Lines[0]).
			inChannel(c.Name).
			about(out...)
		servesThem := func(other matrix.Channel) bool {
			return slices.Equal(other.Lines, c.Lines) && m.offerReader.FitsChannel(other, out[len(out)-1].Version)
		}
		if !slices.ContainsFunc(channels, servesThem) {
			finding.hintf(
				"to serve those who can move on, add a channel whose %s is the narrower range",
				m.operand.Name,
			)
		}
	}
}
