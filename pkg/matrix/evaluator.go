package matrix

import (
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Evaluator answers questions about many releases, and caches what it works out for each.
// It is not safe for concurrent use, and the matrix must not change while it is in use.
type Evaluator struct {
	*matrixIndex
	byRelease map[string]ReleaseSupport
}

// matrixIndex holds what is computed once for a matrix, and shared by all of its releases.
type matrixIndex struct {
	m    *Matrix
	axes []axis.Axis // the result of Matrix.AllAxes
	// newest holds the newest line that the matrix names on each of the axes.
	newest []axis.Version
	// installs is true if the operator installs its operand.
	installs bool
	// allRows holds the support rows of all releases. Each row has one more set
	// than there are axes: the last one holds the row's releases.
	allRows []rowGroup
	// allStreams is [Matrix.AllStreams], which is slow where the rows only imply them.
	allStreams func() []Stream
}

// NewEvaluator returns an Evaluator for the matrix as it is now.
func (m *Matrix) NewEvaluator() *Evaluator {
	index := &matrixIndex{
		m:          m,
		axes:       m.AllAxes(),
		installs:   m.InstallsOperand(),
		allStreams: sync.OnceValue(m.AllStreams),
	}
	for _, a := range index.axes {
		index.newest = append(index.newest, m.NewestLine(a))
	}
	for _, row := range m.Support {
		index.addRow(row)
	}
	return &Evaluator{matrixIndex: index, byRelease: map[string]ReleaseSupport{}}
}

// addRow adds a support row to its group. A row without releases only creates the
// group, which every release must then match.
func (x *matrixIndex) addRow(row Support) {
	named := x.m.axesNamedBy(row, x.axes)
	i := slices.IndexFunc(x.allRows, func(g rowGroup) bool { return g.axes == named })
	if i < 0 {
		i = len(x.allRows)
		x.allRows = append(x.allRows, rowGroup{axes: named})
	}
	if row.Operator.IsEmpty() {
		return
	}
	var sets box
	for _, a := range x.axes {
		sets = append(sets, x.m.RowVersions(row, a))
	}
	x.allRows[i].rows = append(x.allRows[i].rows, append(sets, row.Operator))
}

// SupportOf returns what a release works with.
func (e *Evaluator) SupportOf(release version.Version) ReleaseSupport {
	key := release.String()
	support, cached := e.byRelease[key]
	if !cached {
		support = e.newReleaseSupport(release)
		e.byRelease[key] = support
	}
	return support
}

func (e *Evaluator) newReleaseSupport(release version.Version) ReleaseSupport {
	s := ReleaseSupport{
		matrixIndex: e.matrixIndex,
		release:     release,
		streams:     e.m.streamsAmong(e.allStreams(), release),
	}
	s.defaultStream, _ = e.m.findStream(s.streams, release, "")

	var streamVersions []version.Set
	for _, stream := range s.streams {
		streamVersions = append(streamVersions, stream.Operand)
	}
	s.served = e.m.supportedOperand(release).Union(streamVersions...)
	if !e.m.hasImplicitStreams() {
		s.listed = version.Set{}.Union(streamVersions...)
	}

	forOtherReleases := func(row box) bool { return !row[len(e.axes)].Contains(release) }
	for _, g := range e.allRows {
		rows := slices.DeleteFunc(slices.Clone(g.rows), forOtherReleases)
		s.groups = append(s.groups, rowGroup{axes: g.axes, rows: rows})
	}
	// If only streams name the operand, an empty group makes sure that the operand is still evaluated.
	if !namesAxis(s.groups, operandIndex) && len(e.m.Streams) > 0 && !e.newest[operandIndex].IsZero() {
		s.groups = append(s.groups, rowGroup{axes: operandOnly})
	}
	return s
}

// axesNamedBy returns those of the axes for which a row gives versions.
func (m *Matrix) axesNamedBy(row Support, axes []axis.Axis) axisMask {
	var named axisMask
	for i, a := range axes {
		if !m.RowVersions(row, a).IsEmpty() {
			named |= 1 << i
		}
	}
	return named
}
