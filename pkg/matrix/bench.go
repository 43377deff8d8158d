package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Evaluator remembers the judges of many releases. It describes the matrix as it
// was when [Matrix.NewEvaluator] was called, and is not safe for concurrent use.
type Evaluator struct {
	*panel
	judges map[string]ReleaseSupport
}

// panel is what the judges of one matrix share.
type panel struct {
	m        *Matrix
	axes     []axis.Axis
	newest   []axis.Version
	installs bool
	// rows holds every support row, with its releases after its axes.
	rows []group
}

// NewEvaluator prepares to judge many releases.
func (m *Matrix) NewEvaluator() *Evaluator {
	b := &Evaluator{&panel{m: m, axes: m.AllAxes(), installs: m.Installs()}, map[string]ReleaseSupport{}}
	for _, a := range b.axes {
		b.newest = append(b.newest, m.Newest(a))
	}
	for _, row := range m.Support {
		names := m.namesOf(row, b.axes)
		i := slices.IndexFunc(b.rows, func(g group) bool { return g.names == names })
		if i < 0 {
			i, b.rows = len(b.rows), append(b.rows, group{names: names})
		}
		var sets box
		for _, a := range b.axes {
			sets = append(sets, m.Versions(row, a))
		}
		if !row.Operator.IsEmpty() {
			b.rows[i].rows = append(b.rows[i].rows, append(sets, row.Operator))
		}
	}
	return b
}

// SupportOf returns the judge of one release.
func (b *Evaluator) SupportOf(release version.Version) ReleaseSupport {
	name := release.String()
	if _, known := b.judges[name]; !known {
		b.judges[name] = b.newJudge(release)
	}
	return b.judges[name]
}

func (b *Evaluator) newJudge(release version.Version) ReleaseSupport {
	j := ReleaseSupport{panel: b.panel, release: release, streams: b.m.StreamsOf(release)}
	j.unset, _ = b.m.streamAmong(j.streams, release, "")
	var own []version.Set
	for _, s := range j.streams {
		own = append(own, s.Operand)
	}
	if j.served = b.m.supported(release).Union(own...); !b.m.impliesStreams() {
		j.installed = j.installed.Union(own...)
	}
	for _, g := range b.rows {
		own := slices.DeleteFunc(
			slices.Clone(g.rows),
			func(row box) bool { return !row[len(b.axes)].Contains(release) },
		)
		j.groups = append(j.groups, group{g.names, own})
	}
	if !slices.ContainsFunc(j.groups, func(g group) bool { return g.names&1 != 0 }) && len(b.m.Streams) > 0 &&
		!b.newest[0].IsZero() {
		j.groups = append(j.groups, group{names: 1}) // only streams speak of the operand
	}
	return j
}

func (m *Matrix) namesOf(row Support, axes []axis.Axis) (names uint) {
	for k, a := range axes {
		if !m.Versions(row, a).IsEmpty() {
			names |= 1 << k
		}
	}
	return names
}
