package streams

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// follower changes a matrix for one release.
type follower struct {
	Listing
	m        *matrix.Matrix
	installs bool
	known    []version.Version
	// names are the streams that the release ships.
	names []string
	// A row that the release joins gains added, and one that it leaves loses removed.
	added, removed version.Set
}

// Apply returns a copy of m that gives the release what is listed, and says the
// same of the other known releases. Rows keep their places, and new ones come last.
func (l Listing) Apply(m *matrix.Matrix, known []version.Version) *matrix.Matrix {
	if len(l.Values()) == 0 {
		return m
	}
	after := *m
	after.Streams, after.Support, after.Selector.Kinds = slices.Clone(
		m.Streams,
	), slices.Clone(
		m.Support,
	), slices.Clone(
		m.Selector.Kinds,
	)
	f := &follower{Listing: l, m: &after, installs: m.Installs(), known: known}
	if f.installs {
		f.DropDangling(m.Operand(), func(_, _, _ string) {})
	}
	f.names = slices.DeleteFunc(
		f.Values(),
		func(name string) bool { return name == matrix.DefaultStream || l.Enum && f.isRetired(name) },
	)
	f.chooseReach()
	f.followStreams()
	if f.installs {
		f.followLines()
		f.followKinds()
	}
	// A row may hold a release to no effect, as an alias does that has lost its line.
	if Differs(m, &after) && slices.Equal(f.said(m), f.said(&after)) {
		after.Streams, after.Support = m.Streams, m.Support
	}
	return &after
}

func (f *follower) said(m *matrix.Matrix) []string {
	facts := []string{m.Supported(f.Release, m.Operand()).String()}
	for _, s := range m.StreamsOf(f.Release) {
		facts = append(facts, fmt.Sprint([]string{s.Name, s.Ref}, s.Images, s.Default.Contains(f.Release)))
	}
	return slices.Sorted(slices.Values(facts))
}

func (f *follower) isRetired(name string) bool {
	var releases []version.Set
	for _, s := range f.m.Streams {
		if s.Name == name {
			releases = append(releases, s.Operator)
		}
	}
	shipping := version.Set{}.Union(releases...)
	previous, _ := slices.BinarySearchFunc(f.known, f.Release, version.Compare)
	if previous == 0 || len(releases) == 0 || shipping.Contains(f.Release) {
		return false
	}
	// A release that no row speaks of yet goes on as the one before it did.
	spoken := slices.ContainsFunc(f.m.Streams, func(s matrix.Stream) bool { return s.Operator.Contains(f.Release) })
	return spoken || !shipping.Contains(f.known[previous-1])
}

func (f *follower) chooseReach() {
	minor := version.MinorOf(f.Release)
	f.removed = EditScope(f.Release, f.known)
	// The rows may speak of later releases that have no bundle yet.
	if slices.ContainsFunc(f.m.Streams, func(s matrix.Stream) bool {
		return slices.ContainsFunc(s.Operator.Ends(), func(end version.Minor) bool { return end.Compare(minor) > 0 })
	}) {
		f.removed = f.removed.Intersect(minor.Set())
	}
	// Nothing says that the next minor will install the same versions.
	if f.added = f.removed; f.installs {
		f.added = f.added.Intersect(minor.Set())
	}
}

// mark puts the release in a set or takes it out, if it is not so already.
func (f *follower) mark(set *version.Set, in bool) {
	switch {
	case set.Contains(f.Release) == in:
	case in:
		*set = set.Union(f.added)
	default:
		*set = set.Without(f.removed)
	}
}

func (f *follower) followStreams() {
	chosen := map[string]int{}
	for _, name := range f.names {
		chosen[name] = f.rowFor(name)
	}
	for i := range f.m.Streams {
		s := &f.m.Streams[i]
		at, listed := chosen[s.Name]
		shipped := listed && at == i
		if !shipped && !s.Operator.Contains(f.Release) {
			continue
		}
		f.mark(&s.Operator, shipped)
		if slices.Contains(f.names, f.Unset) || !shipped {
			f.mark(&s.Default, shipped && s.Name == f.Unset)
		}
		// Where the release joins a row, another of that name must not hold the ones after it.
		for k, other := range f.m.Streams {
			if shipped && k != i && other.Name == s.Name && other.Operator.Overlaps(s.Operator) &&
				!other.Operator.Contains(f.Release) {
				s.Operator = s.Operator.Without(other.Operator)
			}
		}
	}
}

// rowFor returns the place of the row that fits a stream, which it adds if need be.
// Where images or an alias's target have changed, the old row stays for the releases before.
func (f *follower) rowFor(name string) int {
	row, fitting := f.newRow(name), -1
	wanted := row
	for i, s := range f.m.Streams {
		if s.Name != name || s.Operator.IsEmpty() {
			continue
		}
		images := map[string]string{}
		maps.Copy(images, s.Images)
		maps.Copy(images, wanted.Images)
		sameTarget := s.Ref == wanted.Ref ||
			s.Ref != "" && (s.Ref == f.Refs[name] || f.Refs == nil && slices.Contains(f.names, s.Ref))
		switch {
		case !sameTarget:
		case !maps.Equal(images, s.Images) && !s.IsAlias():
			row.Operand, row.Images, row.Maturity, row.Note = s.Operand, images, s.Maturity, s.Note
		case s.Operator.Contains(f.Release):
			return i
		default:
			fitting = i
		}
	}
	if fitting < 0 {
		fitting, f.m.Streams = len(f.m.Streams), append(f.m.Streams, row)
	}
	return fitting
}

func (f *follower) newRow(name string) matrix.Stream {
	s := matrix.Stream{Name: name, Images: f.Images[name], At: f.At}
	if !f.installs {
		s.Operand = f.forkedFrom(name)
		return s
	}
	versions, latest, maturity := Installed(f.m.Operand(), name)
	// Each is a set, or else "" for an empty one.
	s.Operand, _ = version.ParseSet(versions)
	s.Latest, _ = version.ParseSet(latest)
	s.Maturity = maturity
	if ref := f.Refs[name]; slices.Contains(f.names, ref) && ref != f.newestIn(s.Latest) {
		s.Ref, s.Operand, s.Latest = ref, version.Set{}, version.Set{}
	}
	return s
}

// forkedFrom returns what the newest earlier release that a name such as v2.4 stands for works with.
func (f *follower) forkedFrom(name string) version.Set {
	named, _ := version.ParseSet(name) // empty if it is no version
	for _, v := range slices.Backward(f.known) {
		if v.LT(f.Release) && named.Contains(v) {
			return f.m.Supported(v, f.m.Operand())
		}
	}
	return version.Set{}
}

func (f *follower) newestIn(set version.Set) string {
	operand := f.m.Operand()
	for _, name := range slices.SortedFunc(slices.Values(f.names), func(a, b string) int { return matrix.CompareStreamNames(operand, a, b) }) {
		if versions, numbered := matrix.StreamVersions(operand, name); numbered && set.Covers(versions) {
			return name
		}
	}
	return ""
}

// followLines makes an installer support the lines that it installs. Rows with other axes are the maintainer's.
func (f *follower) followLines() {
	lines := Lines(f.m.Operand(), f.names)
	var installed, held version.Set
	for _, line := range lines {
		installed = installed.Union(line.Set())
	}
	own := func(row matrix.Support) bool { return len(row.With) == 0 }
	if len(lines) == 0 ||
		!slices.ContainsFunc(f.m.Support, own) &&
			slices.ContainsFunc(f.m.Support, func(row matrix.Support) bool { return !row.Operand.IsEmpty() }) {
		return
	}
	for i, row := range f.m.Support {
		switch {
		case !own(row) || !row.Operator.Contains(f.Release):
		case installed.Covers(row.Operand):
			held = held.Union(row.Operand)
		default:
			f.mark(&f.m.Support[i].Operator, false)
		}
	}
	for _, line := range lines {
		if line.In(held) {
			continue
		}
		i := slices.IndexFunc(
			f.m.Support,
			func(row matrix.Support) bool { return own(row) && row.Operand.String() == line.Set().String() },
		)
		if i < 0 {
			i, f.m.Support = len(f.m.Support), append(f.m.Support, matrix.Support{Operand: line.Set(), At: f.At})
		}
		f.mark(&f.m.Support[i].Operator, true)
	}
}

// followKinds adds a new kind to a list of them, which would else rule it out.
// The first release with aliases also tells which kinds take none.
func (f *follower) followKinds() {
	listed := f.m.Selector.KindNames()
	if len(listed) == 0 ||
		slices.ContainsFunc(
			f.known,
			func(v version.Version) bool { return v.GT(f.Release) && !version.IsPrerelease(v) },
		) {
		return
	}
	hadAliases := slices.ContainsFunc(f.m.Streams, func(s matrix.Stream) bool {
		return s.FollowsAnother() && s.Operator.Overlaps(version.Below(f.Release).Without(f.removed))
	})
	for _, kind := range Kinds(f.m.Operand(), f.Listing) {
		if i := slices.Index(listed, kind.Name); i < 0 {
			kind.At = f.At
			f.m.Selector.Kinds = append(f.m.Selector.Kinds, kind)
		} else if !kind.Aliases && !hadAliases {
			f.m.Selector.Kinds[i].Aliases = false
		}
	}
}
