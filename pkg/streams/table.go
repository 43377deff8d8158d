// Package streams keeps the values of spec.version in one place, the matrix.
//
// An operator with one stable channel lets users pin an older operand by name.
// That list of names is needed in the CRD's enum, the console's dropdown, the
// CSV's images and the operator itself. [TableOf] works it out for a release,
// [Select] answers as that release's operator would, and [Sync] writes it
// everywhere. The operator itself imports only the module pkg/selector.
package streams

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These are the types of the module pkg/selector, which documents them.
type (
	// Table is what one release can install.
	Table = selector.Table
	// Stream is one value of spec.version in a [Table].
	Stream = selector.Stream
	// Request is a question for a [Table].
	Request = selector.Request
	// Selection is what to install.
	Selection = selector.Selection
	// UnknownError reports a value that is not a stream.
	UnknownError = selector.UnknownError
	// RetiredError reports a value that the release no longer installs.
	RetiredError = selector.RetiredError
	// IncompatibleError reports a stream that does not work with the Istio.
	IncompatibleError = selector.IncompatibleError
)

// TableOf returns the table that a release ships. Rows for later releases do
// not affect it, so it stays the same as the matrix grows.
func TableOf(m *matrix.Matrix, release version.Version) *Table {
	t := &Table{Schema: selector.Schema, Operator: release.String(), Unset: selector.Follow, Variables: m.Selector.Variables.Pattern}
	if m.Selector.KeepRunning {
		t.Unset = selector.Keep
	}
	shipped := m.StreamsOf(release)
	slices.SortStableFunc(shipped, newestFirst)
	t.Default = defaultAmong(m, release, shipped)
	if t.Default == matrix.DefaultStream {
		own := matrix.Stream{Name: t.Default, Istio: m.SupportedIstio(release), Images: m.Selector.ImagesOf(release)}
		shipped = slices.Insert(shipped, 0, own)
	}
	newest, known := newestIstio(m, version.Below(release).Union(version.Of(release)))
	for _, s := range shipped {
		stream := Stream{Name: s.Name, Ref: s.Ref, NotFor: refusingKinds(m, s), Maturity: s.Maturity, Note: s.Note}
		if !s.IsAlias() {
			stream.Istio, stream.Images = rangesOf(s.Istio), s.Images
		}
		// A release in no row can judge no Istio.
		if known && stream.Istio != "" {
			t.NewestIstio = newest.String()
		}
		t.Streams = append(t.Streams, stream)
	}
	for _, s := range retiredBy(m, release, shipped) {
		// A value that is retired everywhere may be from after this release's time.
		if ends := istioOf(m, s).Ends(); !s.Operator.IsEmpty() || !known || len(ends) == 0 || ends[0].Compare(newest) <= 0 {
			t.Streams = append(t.Streams, Stream{Name: s.Name, Retired: true, NotFor: refusingKinds(m, s), Note: s.Note})
		}
	}
	return t
}

// defaultAmong names the default. An operator of Istio has no stream named
// "default", so where the matrix marks none, its newest sound one stands in.
func defaultAmong(m *matrix.Matrix, release version.Version, shipped []matrix.Stream) string {
	marked, _ := m.StreamOf(release, "")
	if marked.Name != matrix.DefaultStream || !m.Selector.InstallsIstio || len(shipped) == 0 {
		return marked.Name
	}
	sound := slices.IndexFunc(shipped, func(s matrix.Stream) bool {
		v, numbered := rankOf(s.Name)
		return numbered && !mesh.IsAlias(s) && s.Maturity == "" && !version.IsPrerelease(v)
	})
	return shipped[max(sound, 0)].Name
}

// retiredBy returns what earlier releases shipped and this one does not, newest first.
func retiredBy(m *matrix.Matrix, release version.Version, shipped []matrix.Stream) []matrix.Stream {
	earlier := version.Below(release).Union(version.Of(release))
	past := slices.DeleteFunc(slices.Clone(m.Streams), func(s matrix.Stream) bool {
		return !s.Operator.IsEmpty() && s.Operator.Intersect(earlier).IsEmpty()
	})
	listed := map[string]bool{}
	for _, s := range shipped {
		listed[s.Name] = true
	}
	var retired []matrix.Stream
	for _, s := range slices.Backward(past) {
		existed := !s.IsAlias() || s.Operator.IsEmpty() || slices.ContainsFunc(past, func(target matrix.Stream) bool {
			return !target.IsAlias() && (target.Name == s.Ref || !s.Latest.Intersect(istioOf(m, target)).IsEmpty())
		})
		if existed && !listed[s.Name] {
			retired, listed[s.Name] = append(retired, s), true
		}
	}
	slices.SortStableFunc(retired, newestFirst)
	return retired
}

func newestIstio(m *matrix.Matrix, releases version.Set) (version.Minor, bool) {
	var named []version.Minor
	for _, row := range m.Support {
		if !row.Operator.Intersect(releases).IsEmpty() {
			named = append(named, row.Istio.Ends()...)
		}
	}
	for _, s := range m.Streams {
		if !s.Operator.Intersect(releases).IsEmpty() {
			named = append(named, s.Istio.Ends()...)
		}
	}
	if len(named) == 0 {
		return version.Minor{}, false
	}
	return slices.MaxFunc(named, version.Minor.Compare), true
}

func refusingKinds(m *matrix.Matrix, s matrix.Stream) []string {
	var kinds []string
	for _, kind := range m.Selector.Kinds {
		istio := istioOf(m, s)
		if mesh.IsAlias(s) && !kind.Aliases || !istio.IsEmpty() && istio.Intersect(kind.Istio).IsEmpty() {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds
}

// istioOf is a row's Istio as far as the row tells it.
func istioOf(m *matrix.Matrix, s matrix.Stream) version.Set {
	istio := s.Istio.Union(s.Latest)
	if minor, err := version.ParseMinor(strings.TrimSuffix(s.Name, mesh.AliasSuffix)); istio.IsEmpty() && m.Selector.InstallsIstio && err == nil {
		return minor.Set()
	}
	return istio
}

var wholeMinor = regexp.MustCompile(`^[vV]?\d+\.\d+$`)

// rankOf reads a name as a version. v1.24 and v1.24-latest stand above that minor's patches.
func rankOf(name string) (version.Version, bool) {
	name = strings.TrimSuffix(name, mesh.AliasSuffix)
	v, err := version.Parse(name)
	if wholeMinor.MatchString(name) {
		v.Patch = math.MaxUint64
	}
	return v, err == nil
}

// newestFirst puts names that are not versions last, those for a newer Istio before the others.
func newestFirst(a, b matrix.Stream) int {
	aRank, aNumbered := rankOf(a.Name)
	bRank, bNumbered := rankOf(b.Name)
	switch {
	case aNumbered && bNumbered:
		return version.Compare(bRank, aRank)
	case aNumbered:
		return -1
	case bNumbered:
		return 1
	}
	top := func(s matrix.Stream) version.Minor {
		return slices.MaxFunc(append(s.Istio.Ends(), version.Minor{}), version.Minor.Compare)
	}
	return top(b).Compare(top(a))
}

var comparisons = regexp.MustCompile(`>=(\S+) <`)

// rangesOf writes a set as the selector reads it, which takes a prerelease for its release.
func rangesOf(set version.Set) string { return comparisons.ReplaceAllString(set.String(), "$1..") }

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
