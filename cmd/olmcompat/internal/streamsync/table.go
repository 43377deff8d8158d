// Package streams keeps the values of spec.version in one place, the matrix.
//
// An operator with one stable channel lets users pin an older operand by name.
// That list of names is needed in the CRD's enum, the console's dropdown, the
// CSV's images and the operator itself. [TableOf] works it out for a release,
// [Select] answers as that release's operator would, and [Sync] writes it
// everywhere. The operator itself imports only the module pkg/selector.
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

// These are the types of the module pkg/selector, which documents them.
type (
	// Table is what one release can install.
	Table = selector.Table
	// Stream is one value of spec.version in a [Table].
	Stream = selector.Stream
	// Operand describes what a [Table] is for.
	Operand = selector.Operand
	// Request is a question for a [Table].
	Request = selector.Request
	// Selection is what to install.
	Selection = selector.Selection
	// UnknownError reports a value that is not a stream.
	UnknownError = selector.UnknownError
	// RetiredError reports a value that the release no longer installs.
	RetiredError = selector.RetiredError
	// IncompatibleError reports a stream that does not work with the operand.
	IncompatibleError = selector.IncompatibleError
)

// TableOf returns the table that a release ships. Rows for later releases do
// not affect it, so it stays the same as the matrix grows.
func TableOf(m *matrix.Matrix, release version.Version) *Table {
	return tableOf(m, release, newestUpTo(m, release))
}

// tableOf makes a table that can judge the operand as far as newest.
func tableOf(m *matrix.Matrix, release version.Version, newest axis.Version) *Table {
	operand, judge := m.Operand(), m.SupportOf(release)
	unset, _ := m.StreamOf(release, "")
	t := &Table{
		Operator:  release.String(),
		Default:   unset.Name,
		Unset:     selector.Follow,
		Variables: m.Selector.Variables.Pattern,
	}
	if m.Selector.KeepRunning {
		t.Unset = selector.Keep
	}
	shipped := slices.SortedStableFunc(slices.Values(judge.Streams()), m.NewestFirst)
	if t.Default == matrix.DefaultStream {
		shipped = slices.Insert(shipped, 0, unset)
	}
	// A release in no row can judge nothing.
	var judged axis.Version
	for _, s := range shipped {
		stream := Stream{Name: s.Name, Ref: s.Ref, NotFor: refusingKinds(m, s), Maturity: s.Maturity, Note: s.Note}
		if !s.IsAlias() {
			stream.Works, stream.Images = rangesOf(operand, judge.Works(s.Name, operand)), s.Images
		}
		if stream.Works != "" {
			judged = newest
		}
		t.Streams = append(t.Streams, stream)
	}
	for _, s := range retiredBy(m, release, shipped) {
		// A value that is retired everywhere may be from after this release's time.
		if ends := operand.Ends(
			operandOf(m, s),
		); !s.Operator.IsEmpty() || len(ends) == 0 ||
			ends[0].Compare(newest) <= 0 {
			t.Streams = append(
				t.Streams,
				Stream{Name: s.Name, Retired: true, NotFor: refusingKinds(m, s), Note: s.Note},
			)
		}
	}
	t.Schema = selector.SchemaV2
	t.Operand = &selector.Operand{
		Name:     operand.Name,
		Title:    operand.Title,
		By:       string(operand.By),
		Installs: m.Installs(),
		Newest:   judged.String(),
	}
	if operand.Name == axis.Istio && operand.By == axis.Minor {
		toFirstFormat(t)
	}
	return t
}

// toFirstFormat keeps a table for Istio readable by every released selector.
func toFirstFormat(t *Table) {
	t.Schema, t.NewestIstio, t.Operand = selector.Schema, t.Operand.Newest, nil
	for i, s := range t.Streams {
		t.Streams[i].Istio, t.Streams[i].Works = s.Works, ""
	}
}

// newestUpTo returns the newest line that the rows of this and earlier releases name.
func newestUpTo(m *matrix.Matrix, release version.Version) axis.Version {
	past, releases := *m, version.Below(release).Union(version.Of(release))
	past.Support = slices.DeleteFunc(
		slices.Clone(m.Support),
		func(row matrix.Support) bool { return !row.Operator.Overlaps(releases) },
	)
	past.Streams = slices.DeleteFunc(
		slices.Clone(m.Streams),
		func(s matrix.Stream) bool { return !s.Operator.Overlaps(releases) },
	)
	return past.Newest(m.Operand())
}

// retiredBy returns what earlier releases shipped and this one does not, newest first.
func retiredBy(m *matrix.Matrix, release version.Version, shipped []matrix.Stream) []matrix.Stream {
	earlier := version.Below(release).Union(version.Of(release))
	past := slices.DeleteFunc(slices.Clone(m.Choices()), func(s matrix.Stream) bool {
		return !s.Operator.IsEmpty() && s.Operator.Intersect(earlier).IsEmpty()
	})
	listed := map[string]bool{}
	for _, s := range shipped {
		listed[s.Name] = true
	}
	var retired []matrix.Stream
	for _, s := range slices.Backward(past) {
		existed := !s.IsAlias() || s.Operator.IsEmpty() || slices.ContainsFunc(past, func(target matrix.Stream) bool {
			return !target.IsAlias() && (target.Name == s.Ref || !s.Latest.Intersect(operandOf(m, target)).IsEmpty())
		})
		if existed && !listed[s.Name] {
			retired, listed[s.Name] = append(retired, s), true
		}
	}
	slices.SortStableFunc(retired, m.NewestFirst)
	return retired
}

func refusingKinds(m *matrix.Matrix, s matrix.Stream) []string {
	var kinds []string
	for _, kind := range m.Selector.Kinds {
		if works := operandOf(
			m,
			s,
		); s.FollowsAnother() && !kind.Aliases ||
			!works.IsEmpty() && !works.Overlaps(kind.Operand) {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

// operandOf is a row's versions as far as the row tells them.
func operandOf(m *matrix.Matrix, s matrix.Stream) version.Set {
	if stated := s.Operand.Union(s.Latest); !stated.IsEmpty() || !m.Installs() {
		return stated
	}
	if _, numbered := matrix.StreamRank(m.Operand(), s.Name); !numbered {
		return version.Set{}
	}
	line, _ := matrix.StreamLine(m.Operand(), s.Name)
	return line.Set()
}

var comparisons = regexp.MustCompile(`>=(\S+) <`)

// rangesOf writes a set as the selector reads it, which takes a prerelease for its release.
func rangesOf(a axis.Axis, set version.Set) string {
	return comparisons.ReplaceAllString(a.Describe(set), "$1..")
}

// offered returns the names that a kind can install, newest first, and those that are retired.
func offered(t *Table, kind string) (installable, retired []string) {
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

// defaultFor is the table's default as a kind can name it.
func defaultFor(t *Table, kind string) string {
	installable, _ := offered(t, kind)
	if slices.Contains(installable, t.Default) {
		return t.Default
	}
	selection, _ := t.Recommend(Request{Kind: kind}) // empty if the kind can install nothing
	return cmp.Or(selection.Alias, selection.Stream)
}
