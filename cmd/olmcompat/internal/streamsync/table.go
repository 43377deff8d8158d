package streamsync

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// TableOf returns the table of streams that a release's operator is built with. Rows for later releases
// do not affect it, so it stays the same as the matrix grows.
func TableOf(m *matrix.Matrix, release version.Version) *selector.Table {
	return tableOf(m, release, newestUpTo(m, release))
}

// tableOf returns a release's table, in which operand versions above newest count as untested.
func tableOf(m *matrix.Matrix, release version.Version, newest axis.Version) *selector.Table {
	operand := m.Operand()
	support := m.SupportOf(release)
	defaultStream, _ := m.StreamOf(release, "")
	t := &selector.Table{
		Schema:    selector.SchemaV2,
		Operator:  release.String(),
		Default:   defaultStream.Name,
		Unset:     selector.Follow,
		Variables: m.Selector.Variables.Pattern,
		Operand: &selector.Operand{
			Name:     operand.Name,
			Title:    operand.Title,
			By:       string(operand.By),
			Installs: m.InstallsOperand(),
		},
	}
	if m.Selector.KeepRunning {
		t.Unset = selector.Keep
	}
	shipped := slices.SortedStableFunc(slices.Values(support.Streams()), m.NewestFirst)
	if t.Default == matrix.DefaultStream {
		shipped = slices.Insert(shipped, 0, defaultStream)
	}
	// If no stream says what it works with, no version has been tested.
	var newestTested axis.Version
	for _, s := range shipped {
		stream := selector.Stream{
			Name:     s.Name,
			Ref:      s.Ref,
			NotFor:   excludedKinds(m, s),
			Maturity: s.Maturity,
			Note:     s.Note,
		}
		if !s.IsAlias() {
			stream.Works = formatSelectorRanges(operand, support.SupportedVersions(s.Name, operand))
			stream.Images = s.Images
		}
		if stream.Works != "" {
			newestTested = newest
		}
		t.Streams = append(t.Streams, stream)
	}
	t.Operand.Newest = newestTested.String()
	for _, s := range retiredStreams(m, release, shipped) {
		// A stream that no release ships may be for an operand that came out after this release.
		lines := operand.BoundaryLines(operandOf(m, s))
		if s.Operator.IsEmpty() && len(lines) > 0 && lines[0].Compare(newest) > 0 {
			continue
		}
		retired := selector.Stream{Name: s.Name, Retired: true, NotFor: excludedKinds(m, s), Note: s.Note}
		t.Streams = append(t.Streams, retired)
	}
	if operand.Name == axis.Istio && operand.By == axis.Minor {
		convertToV1(t)
	}
	return t
}

// convertToV1 rewrites a table about Istio in the first schema, which every version of the selector reads.
func convertToV1(t *selector.Table) {
	t.Schema = selector.Schema
	t.NewestIstio = t.Operand.Newest
	t.Operand = nil
	for i, s := range t.Streams {
		t.Streams[i].Istio = s.Works
		t.Streams[i].Works = ""
	}
}

// releasesUpTo returns the set of a release and all earlier ones.
func releasesUpTo(release version.Version) version.Set {
	return version.Below(release).Union(version.Of(release))
}

// newestUpTo returns the newest line of the operand in the rows of this release and earlier ones.
func newestUpTo(m *matrix.Matrix, release version.Version) axis.Version {
	releases := releasesUpTo(release)
	past := *m
	past.Support = slices.DeleteFunc(slices.Clone(m.Support), func(row matrix.Support) bool {
		return !row.Operator.Overlaps(releases)
	})
	past.Streams = slices.DeleteFunc(slices.Clone(m.Streams), func(s matrix.Stream) bool {
		return !s.Operator.Overlaps(releases)
	})
	return past.NewestLine(m.Operand())
}

// retiredStreams returns, newest first, the streams that a release does not ship and that an earlier one
// did, or that the matrix marks as retired everywhere.
func retiredStreams(m *matrix.Matrix, release version.Version, shipped []matrix.Stream) []matrix.Stream {
	releases := releasesUpTo(release)
	past := slices.DeleteFunc(slices.Clone(m.AllStreams()), func(s matrix.Stream) bool {
		return !s.Operator.IsEmpty() && s.Operator.Intersect(releases).IsEmpty()
	})
	hadTarget := func(alias matrix.Stream) bool {
		return slices.ContainsFunc(past, func(target matrix.Stream) bool {
			if target.IsAlias() {
				return false
			}
			return target.Name == alias.Ref || !alias.Latest.Intersect(operandOf(m, target)).IsEmpty()
		})
	}
	listed := map[string]bool{}
	for _, s := range shipped {
		listed[s.Name] = true
	}
	var retired []matrix.Stream
	for _, s := range slices.Backward(past) {
		// An alias that never had a target was never shipped.
		existed := !s.IsAlias() || s.Operator.IsEmpty() || hadTarget(s)
		if existed && !listed[s.Name] {
			retired = append(retired, s)
			listed[s.Name] = true
		}
	}
	slices.SortStableFunc(retired, m.NewestFirst)
	return retired
}

// excludedKinds returns the kinds whose limits in selector.kinds rule a stream out.
func excludedKinds(m *matrix.Matrix, s matrix.Stream) []string {
	var kinds []string
	for _, kind := range m.Selector.Kinds {
		versions := operandOf(m, s)
		outOfRange := !versions.IsEmpty() && !versions.Overlaps(kind.Operand)
		if outOfRange || s.IsAliasOrLatest() && !kind.Aliases {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

// operandOf returns the operand versions that a stream's row states. If it states none and the operator
// installs its operand, they are read from the stream's name.
func operandOf(m *matrix.Matrix, s matrix.Stream) version.Set {
	if stated := s.Operand.Union(s.Latest); !stated.IsEmpty() || !m.InstallsOperand() {
		return stated
	}
	if _, numbered := matrix.StreamRank(m.Operand(), s.Name); !numbered {
		return version.Set{}
	}
	line, _ := matrix.StreamLine(m.Operand(), s.Name)
	return line.Set()
}

// halfOpenRange matches the start of a range such as ">=1.25.0-rc.1 <1.25.0-rc.5".
var halfOpenRange = regexp.MustCompile(`>=(\S+) <`)

// formatSelectorRanges writes a set in the selector's syntax, which has "a..b" but no comparisons. A set
// has those only around prereleases, and the selector treats a prerelease as its release.
func formatSelectorRanges(a axis.Axis, set version.Set) string {
	return halfOpenRange.ReplaceAllString(a.Describe(set), "$1..")
}

// streamNamesFor returns the streams that a kind can install, newest first, and those that are retired.
func streamNamesFor(t *selector.Table, kind string) (installable, retired []string) {
	for _, s := range t.Streams {
		switch {
		case !s.Accepts(kind):
		case s.Retired:
			retired = append(retired, s.Name)
		default:
			installable = append(installable, s.Name)
		}
	}
	return installable, retired
}

// defaultFor returns the table's default or, if the kind cannot use that, the stream recommended for it.
func defaultFor(t *selector.Table, kind string) string {
	installable, _ := streamNamesFor(t, kind)
	if slices.Contains(installable, t.Default) {
		return t.Default
	}
	selection, _ := t.Recommend(selector.Request{Kind: kind}) // It is empty if the kind can install nothing.
	return cmp.Or(selection.Alias, selection.Stream)
}
