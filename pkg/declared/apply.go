package declared

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Apply returns a copy of m whose support rows agree with the readings. What m says of the other known
// releases, which must be in order, does not change. Existing rows keep their place, even if no release is left
// in them, and new rows come last. Rows that name several axes are left to the maintainer.
func Apply(m *matrix.Matrix, known []version.Version, readings []Reading) *matrix.Matrix {
	after := *m
	after.Support = slices.Clone(m.Support)
	known = slices.Clone(known)
	for _, r := range readings {
		known = append(known, r.Release)
	}
	slices.SortFunc(known, version.Compare)
	known = slices.CompactFunc(known, version.Version.EQ)
	for _, a := range m.AllAxes() {
		e := rowEditor{m: &after, axis: a, known: known}
		e.apply(slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool {
			return r.Axis.Name != a.Name || r.agreesWith(m)
		}))
	}
	return &after
}

// onlyAxis returns a row's versions of an axis, or the empty set if the row names any other.
func onlyAxis(m *matrix.Matrix, row matrix.Support, a axis.Axis) version.Set {
	named := len(row.With)
	if !row.Operand.IsEmpty() {
		named++
	}
	if named > 1 {
		return version.Set{}
	}
	return m.RowVersions(row, a)
}

// inRows returns the versions that the matrix gives the release in rows that name only the reading's axis.
func (r *Reading) inRows(m *matrix.Matrix) (versions version.Set) {
	for _, row := range m.Support {
		if row.Operator.Contains(r.Release) {
			versions = versions.Union(onlyAxis(m, row, r.Axis))
		}
	}
	return versions
}

func (r *Reading) agreesWith(m *matrix.Matrix) bool {
	stated := r.inRows(m)
	return stated.Equal(r.Versions) || r.Allows(stated)
}

// rowEditor changes the rows of one axis.
type rowEditor struct {
	m     *matrix.Matrix
	axis  axis.Axis
	known []version.Version
}

// newRow is some versions that no existing row can give to the releases that have them.
type newRow struct {
	versions version.Set
	releases []version.Version
}

func (e rowEditor) apply(readings []Reading) {
	var added []newRow
	for _, r := range readings {
		given := e.reuseRows(r)
		for _, part := range r.parts {
			if given.Covers(part) {
				continue
			}
			i := slices.IndexFunc(added, func(row newRow) bool { return row.versions.Equal(part) })
			if i < 0 {
				i = len(added)
				added = append(added, newRow{versions: part})
			}
			added[i].releases = append(added[i].releases, r.Release)
		}
	}
	if !axis.IsPlatform(e.axis.Name) {
		slices.SortStableFunc(added, func(a, b newRow) int { return a.versions.Lowest().Compare(b.versions.Lowest()) })
	}
	// Versions that the same releases have share a row.
	for len(added) > 0 {
		row := added[0]
		added = slices.DeleteFunc(added, func(other newRow) bool {
			same := slices.EqualFunc(other.releases, row.releases, version.Version.EQ)
			if same {
				row.versions = row.versions.Union(other.versions)
			}
			return same
		})
		e.addRow(row)
	}
}

// reuseRows takes the release out of the rows that claim too much, and puts it into those that have versions
// which it lacks. It returns the versions that it then has.
func (e rowEditor) reuseRows(r Reading) version.Set {
	for i, row := range e.m.Support {
		if row.Operator.Contains(r.Release) && !r.Versions.Covers(onlyAxis(e.m, row, e.axis)) {
			e.m.Support[i].Operator = e.with(row.Operator, r.Release, false)
		}
	}
	given := r.inRows(e.m)
	for i, row := range slices.Backward(e.m.Support) {
		versions := onlyAxis(e.m, row, e.axis)
		// A platform's range is one statement, and is not pieced together from narrower ones.
		fits := versions.Equal(r.Versions) || !axis.IsPlatform(e.axis.Name) && r.Versions.Covers(versions)
		// A note was written about the row's own releases.
		if fits && !given.Covers(versions) && row.Note == "" {
			e.m.Support[i].Operator = e.with(row.Operator, r.Release, true)
			given = given.Union(versions)
		}
	}
	return given
}

func (e rowEditor) addRow(added newRow) {
	row := matrix.Support{At: e.m.PositionOf("support")}
	if e.axis.Name == e.m.Operand().Name {
		row.Operand = added.versions
	} else {
		row.With = map[string]version.Set{e.axis.Name: added.versions}
	}
	for _, release := range added.releases {
		row.Operator = e.with(row.Operator, release, true)
	}
	e.m.Support = append(e.m.Support, row)
}

// with returns a row's releases with one more or one fewer. No other known release joins or leaves.
//
// The operand's rows end at a known release, since nobody has read the bundle of a later one. A platform's
// rows stay open, so that a bundle which is added by hand still enters the catalogs.
func (e rowEditor) with(releases version.Set, release version.Version, in bool) version.Set {
	i := slices.IndexFunc(e.known, release.EQ)
	own := version.Of(release)
	if i > 0 && own.Contains(e.known[i-1]) {
		own = own.Intersect(version.Of(e.known[i-1]).Above()) // Its prereleases have bundles of their own.
	}
	untilNext := own.Union(own.Above())
	if i+1 < len(e.known) {
		next := e.known[i+1]
		untilNext = untilNext.Without(version.Of(next).Without(own)).Intersect(version.Below(next))
	}
	if !in {
		return releases.Without(untilNext)
	}
	if axis.IsPlatform(e.axis.Name) || i+1 < len(e.known) && releases.Contains(e.known[i+1]) {
		own = untilNext
	}
	if i > 0 && releases.Contains(e.known[i-1]) {
		own = own.Union(version.AtLeast(e.known[i-1]).Intersect(version.Below(release)))
	}
	return releases.Union(own)
}
