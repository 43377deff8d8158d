package streams

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// updater edits a copy of a matrix to agree with one release's listing.
type updater struct {
	Listing
	matrix      *matrix.Matrix
	isInstaller bool
	// known holds the releases that exist, in order.
	known []version.Version
	// names are the streams that the release ships.
	names []string
	// added is the set of releases to add to a row that the release joins, and removed is the set to take
	// from a row that it leaves. Both include future releases; see [EditScope].
	added, removed version.Set
}

// Apply returns a copy of m in which the release has the listed streams. What m says of the other known
// releases, which must be in order, does not change. Existing rows keep their order, and new rows come last.
// If the listing is empty, Apply returns m itself.
func (l Listing) Apply(m *matrix.Matrix, known []version.Version) *matrix.Matrix {
	if len(l.Names()) == 0 {
		return m
	}
	after := *m
	after.Streams = slices.Clone(m.Streams)
	after.Support = slices.Clone(m.Support)
	after.Selector.Kinds = slices.Clone(m.Selector.Kinds)
	u := &updater{Listing: l, matrix: &after, isInstaller: m.InstallsOperand(), known: known}
	if u.isInstaller {
		u.DropDanglingAliases(m.Operand(), func(_, _, _ string) {})
	}
	u.names = slices.DeleteFunc(u.Names(), func(name string) bool {
		return name == matrix.DefaultStream || l.Enum && u.isRetired(name)
	})
	u.chooseEditScope()
	u.updateStreams()
	if u.isInstaller {
		u.updateSupport()
		u.updateKinds()
	}
	// Undo edits that make no difference, such as taking the release from an alias that has nothing to stand for.
	if Differs(m, &after) && slices.Equal(u.factsOf(m), u.factsOf(&after)) {
		after.Streams, after.Support = m.Streams, m.Support
	}
	return &after
}

// factsOf returns what a matrix says of the release, in a form that can be compared.
func (u *updater) factsOf(m *matrix.Matrix) []string {
	facts := []string{m.Supported(u.Release, m.Operand()).String()}
	for _, s := range m.StreamsOf(u.Release) {
		facts = append(facts, fmt.Sprint([]string{s.Name, s.Ref}, s.Images, s.Default.Contains(u.Release)))
	}
	return slices.Sorted(slices.Values(facts))
}

// isRetired reports whether a value of an enum is a stream that the matrix has ended before this release.
// Such values stay in the enum so that existing resources remain valid.
func (u *updater) isRetired(name string) bool {
	var releases []version.Set
	for _, s := range u.matrix.Streams {
		if s.Name == name {
			releases = append(releases, s.Operator)
		}
	}
	shipping := version.Set{}.Union(releases...)
	previous, _ := slices.BinarySearchFunc(u.known, u.Release, version.Compare)
	if previous == 0 || len(releases) == 0 || shipping.Contains(u.Release) {
		return false
	}
	// A release that is in no row yet is assumed to ship what the previous release did.
	hasRows := slices.ContainsFunc(u.matrix.Streams, func(s matrix.Stream) bool {
		return s.Operator.Contains(u.Release)
	})
	return hasRows || !shipping.Contains(u.known[previous-1])
}

// chooseEditScope sets the releases that are added to rows and removed from them.
func (u *updater) chooseEditScope() {
	minor := version.MinorOf(u.Release)
	u.removed = EditScope(u.Release, u.known)
	// Rows may already describe later minor versions that have no bundle yet. Those must not change.
	isLater := func(end version.Minor) bool { return end.Compare(minor) > 0 }
	endsLater := func(s matrix.Stream) bool { return slices.ContainsFunc(s.Operator.BoundaryMinors(), isLater) }
	if slices.ContainsFunc(u.matrix.Streams, endsLater) {
		u.removed = u.removed.Intersect(minor.Set())
	}
	u.added = u.removed
	if u.isInstaller {
		// An installer's next minor version will probably install other versions.
		u.added = u.added.Intersect(minor.Set())
	}
}

// setMembership puts the release into a row's set or takes it out, unless that is so already.
func (u *updater) setMembership(set *version.Set, in bool) {
	switch {
	case set.Contains(u.Release) == in:
	case in:
		*set = set.Union(u.added)
	default:
		*set = set.Without(u.removed)
	}
}

// updateStreams puts the release into one row for each listed stream, and takes it out of all other rows.
func (u *updater) updateStreams() {
	chosen := map[string]int{}
	for _, name := range u.names {
		chosen[name] = u.rowFor(name)
	}
	for i := range u.matrix.Streams {
		s := &u.matrix.Streams[i]
		at, listed := chosen[s.Name]
		shipped := listed && at == i
		if !shipped && !s.Operator.Contains(u.Release) {
			continue
		}
		u.setMembership(&s.Operator, shipped)
		if slices.Contains(u.names, u.Default) || !shipped {
			u.setMembership(&s.Default, shipped && s.Name == u.Default)
		}
		if !shipped {
			continue
		}
		// Future releases were added too, and another row of the same name may have some of them already.
		for k, other := range u.matrix.Streams {
			isOtherRow := k != i && other.Name == s.Name && !other.Operator.Contains(u.Release)
			if isOtherRow && other.Operator.Overlaps(s.Operator) {
				s.Operator = s.Operator.Without(other.Operator)
			}
		}
	}
}

// rowFor returns the index of the row for a stream, and adds the row if there is none. If the stream's images
// or an alias's target have changed, it adds a row too, so that the old one still describes earlier releases.
func (u *updater) rowFor(name string) int {
	wanted := u.newRow(name)
	row := wanted
	fitting := -1
	for i, s := range u.matrix.Streams {
		if s.Name != name || s.Operator.IsEmpty() {
			continue
		}
		images := map[string]string{}
		maps.Copy(images, s.Images)
		maps.Copy(images, wanted.Images)
		sameTarget := s.Ref == wanted.Ref ||
			s.Ref != "" && (s.Ref == u.Refs[name] || u.Refs == nil && slices.Contains(u.names, s.Ref))
		switch {
		case !sameTarget:
		case !maps.Equal(images, s.Images) && !s.IsAlias():
			row.Images = images
			row.Operand, row.Maturity, row.Note = s.Operand, s.Maturity, s.Note
		case s.Operator.Contains(u.Release):
			return i
		default:
			fitting = i
		}
	}
	if fitting < 0 {
		fitting = len(u.matrix.Streams)
		u.matrix.Streams = append(u.matrix.Streams, row)
	}
	return fitting
}

// newRow returns a row for a stream that holds no release yet.
func (u *updater) newRow(name string) matrix.Stream {
	s := matrix.Stream{Name: name, Images: u.Images[name], At: u.At}
	if !u.isInstaller {
		s.Operand = u.inheritedSupport(name)
		return s
	}
	versions, latest, maturity := ParseName(u.matrix.Operand(), name)
	// Each of these either parses or is "", which gives the empty set.
	s.Operand, _ = version.ParseSet(versions)
	s.Latest, _ = version.ParseSet(latest)
	s.Maturity = maturity
	if ref := u.Refs[name]; slices.Contains(u.names, ref) && ref != u.newestIn(s.Latest) {
		// The alias is pinned to a stream other than the newest of its line.
		s.Ref = ref
		s.Operand, s.Latest = version.Set{}, version.Set{}
	}
	return s
}

// inheritedSupport returns the operand versions for a stream that is named after an earlier release, such as
// v2.4. They are those that the newest such release supports.
func (u *updater) inheritedSupport(name string) version.Set {
	named, _ := version.ParseSet(name) // empty if the name is not a version
	for _, v := range slices.Backward(u.known) {
		if v.LT(u.Release) && named.Contains(v) {
			return u.matrix.Supported(v, u.matrix.Operand())
		}
	}
	return version.Set{}
}

// newestIn returns the newest of the release's streams that installs a version in set, or "".
func (u *updater) newestIn(set version.Set) string {
	operand := u.matrix.Operand()
	newestFirst := func(a, b string) int { return matrix.CompareStreamNames(operand, a, b) }
	for _, name := range slices.SortedFunc(slices.Values(u.names), newestFirst) {
		if versions, numbered := matrix.StreamVersions(operand, name); numbered && set.Covers(versions) {
			return name
		}
	}
	return ""
}

// updateSupport makes an installer's release support exactly the lines that it installs. Rows that also
// name other axes are left to the maintainer, and so is a matrix whose operand rows are all of that kind.
// Rows that supportFrom reads from the bundle are left to that.
func (u *updater) updateSupport() {
	lines := Lines(u.matrix.Operand(), u.names)
	isPlain := func(row matrix.Support) bool { return len(row.With) == 0 }
	namesOperand := func(row matrix.Support) bool { return !row.Operand.IsEmpty() }
	handWritten := !slices.ContainsFunc(u.matrix.Support, isPlain) &&
		slices.ContainsFunc(u.matrix.Support, namesOperand)
	_, isDeclared := u.matrix.PlaceOf(u.matrix.Operand(), u.Release)
	if len(lines) == 0 || handWritten || isDeclared {
		return
	}
	var installed, supported version.Set
	for _, line := range lines {
		installed = installed.Union(line.Set())
	}
	for i, row := range u.matrix.Support {
		if !isPlain(row) || !row.Operator.Contains(u.Release) {
			continue
		}
		if installed.Covers(row.Operand) {
			supported = supported.Union(row.Operand)
		} else {
			u.setMembership(&u.matrix.Support[i].Operator, false)
		}
	}
	for _, line := range lines {
		if line.In(supported) {
			continue
		}
		i := slices.IndexFunc(u.matrix.Support, func(row matrix.Support) bool {
			return isPlain(row) && row.Operand.String() == line.Set().String()
		})
		if i < 0 {
			i = len(u.matrix.Support)
			u.matrix.Support = append(u.matrix.Support, matrix.Support{Operand: line.Set(), At: u.At})
		}
		u.setMembership(&u.matrix.Support[i].Operator, true)
	}
}

// updateKinds adds the newest release's new kinds to the matrix's list of kinds, if it has one, since a kind
// that is not listed is refused. The first release that has aliases also shows which kinds take none.
func (u *updater) updateKinds() {
	listed := u.matrix.Selector.KindNames()
	isNewer := func(v version.Version) bool { return v.GT(u.Release) && !version.IsPrerelease(v) }
	if len(listed) == 0 || slices.ContainsFunc(u.known, isNewer) {
		return
	}
	hadAliases := slices.ContainsFunc(u.matrix.Streams, func(s matrix.Stream) bool {
		return s.IsAliasOrLatest() && s.Operator.Overlaps(version.Below(u.Release).Without(u.removed))
	})
	for _, kind := range InferKinds(u.matrix.Operand(), u.Listing) {
		if i := slices.Index(listed, kind.Name); i < 0 {
			kind.At = u.At
			u.matrix.Selector.Kinds = append(u.matrix.Selector.Kinds, kind)
		} else if !kind.Aliases && !hadAliases {
			u.matrix.Selector.Kinds[i].Aliases = false
		}
	}
}
