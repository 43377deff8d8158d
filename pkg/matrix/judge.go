package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Judge says what one release works with. Every command's verdict is its.
type Judge struct {
	*panel
	release version.Version
	groups  []group
	streams []Stream
	// unset is the default stream.
	unset Stream
	// served is the operand's versions on any stream, and installed those that listed streams name.
	served, installed version.Set
}

// Bench remembers the judges of many releases. It describes the matrix as it
// was when [Matrix.Bench] was called, and is not safe for concurrent use.
type Bench struct {
	*panel
	judges map[string]Judge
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

// box is a set of versions for each axis, in the order of the bench's. An empty set leaves its axis out.
type box []version.Set

// group is the rows that name the same axes. A judge has only those of its release.
type group struct {
	// names has a bit for each of those axes. The operand's is 1.
	names uint
	rows  []box
}

// Bench prepares to judge many releases.
func (m *Matrix) Bench() *Bench {
	b := &Bench{&panel{m: m, axes: m.AllAxes(), installs: m.Installs()}, map[string]Judge{}}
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

// Judge returns the judge of one release.
func (m *Matrix) Judge(release version.Version) Judge { return m.Bench().Judge(release) }

// Judge returns the judge of one release.
func (b *Bench) Judge(release version.Version) Judge {
	name := release.String()
	if _, known := b.judges[name]; !known {
		b.judges[name] = b.newJudge(release)
	}
	return b.judges[name]
}

func (b *Bench) newJudge(release version.Version) Judge {
	j := Judge{panel: b.panel, release: release, streams: b.m.StreamsOf(release)}
	j.unset, _ = b.m.streamAmong(j.streams, release, "")
	var own []version.Set
	for _, s := range j.streams {
		own = append(own, s.Istio)
	}
	if j.served = b.m.supported(release).Union(own...); !b.m.impliesStreams() {
		j.installed = j.installed.Union(own...)
	}
	for _, g := range b.rows {
		own := slices.DeleteFunc(slices.Clone(g.rows), func(row box) bool { return !row[len(b.axes)].Contains(release) })
		j.groups = append(j.groups, group{g.names, own})
	}
	if !slices.ContainsFunc(j.groups, func(g group) bool { return g.names&1 != 0 }) && len(b.m.Streams) > 0 && !b.newest[0].IsZero() {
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

// Ruling is the answer to a question about a release.
type Ruling struct {
	Verdict axis.Verdict
	// Claimed says that the matrix holds all that the question may mean. An
	// open range can claim what is untested.
	Claimed bool
	// Shipped is false if the release does not have the stream.
	Shipped bool
	// Against holds the axes that keep the verdict from being supported. It is empty if none was judged.
	Against []Objection
}

// Objection is one axis's part in a [Ruling].
type Objection struct {
	Axis    axis.Axis
	Version axis.Version
	Verdict axis.Verdict
	// Works is what the release and stream do work with, given the rest of the question.
	Works version.Set
}

// Rule judges the release, on a stream, with some versions. "" is an unset
// field or, where the operator installs its operand, whichever stream fits.
// An axis of which the matrix says nothing is not judged, and an OpenShift
// implies the Kubernetes under it.
func (j Judge) Rule(stream string, with axis.With) Ruling {
	groups, installed, shipped := j.groupsFor(stream)
	if !shipped {
		return Ruling{Verdict: axis.Unsupported}
	}
	with = profile.Implied(with)
	whole, tested, judged := make(box, len(j.axes)), make(box, len(j.axes)), false
	for k, a := range j.axes {
		v, asked := with[a.Name]
		if !asked || !slices.ContainsFunc(groups, func(g group) bool { return g.names&(1<<k) != 0 }) {
			continue
		}
		// What the operator installs for a line is the patch that its stream has.
		if whole[k], judged = v.Set(), true; k == 0 && installed.Overlaps(whole[k]) {
			whole[k] = installed.Intersect(whole[k])
		}
		if !j.isUntested(k, v) {
			tested[k] = whole[k]
		}
	}
	if !judged {
		return Ruling{Verdict: axis.Untested, Shipped: true}
	}
	if whole[0].IsEmpty() && j.installs && stream != "" {
		whole[0], tested[0] = j.Works(stream, j.axes[0]), j.Works(stream, j.axes[0]) // the stream says which operand runs
	}
	r := Ruling{Verdict: weigh(groups, tested), Shipped: true}
	r.Claimed = r.Verdict == axis.Supported
	if !slices.EqualFunc(whole, tested, func(a, b version.Set) bool { return a.IsEmpty() == b.IsEmpty() }) {
		r.Verdict, r.Claimed = axis.Worst(r.Verdict, axis.Untested), weigh(groups, whole) == axis.Supported
	}
	if r.Verdict != axis.Supported {
		r.Against = j.objections(groups, with, whole, tested)
	}
	return r
}

func (j Judge) isUntested(k int, v axis.Version) bool {
	return j.newest[k].IsZero() || j.axes[k].Line(v).Compare(j.newest[k]) > 0
}

// groupsFor puts a stream's own versions in the place of the rows that name
// only the operand. installed is what the stream installs, if that is known.
func (j Judge) groupsFor(name string) (groups []group, installed version.Set, shipped bool) {
	stream, shipped := j.unset, true
	if name != "" && name != DefaultStream {
		stream, shipped = j.m.streamAmong(j.streams, j.release, name)
	}
	own := stream.Istio
	switch {
	case !shipped:
		return nil, installed, false
	case j.installs && name == "":
		own, installed = j.served, j.installed
	case stream.Name == DefaultStream:
		return j.groups, installed, true
	case j.installs && !j.m.impliesStreams():
		installed = own
	}
	if own.IsEmpty() {
		return j.groups, installed, true
	}
	row := make(box, len(j.axes))
	row[0] = own
	others := slices.DeleteFunc(slices.Clone(j.groups), func(g group) bool { return g.names == 1 })
	return append(others, group{1, []box{row}}), installed, true
}

// weigh says how much of a question every group holds. Where a row holds a
// part of it, the two parts are weighed by themselves.
func weigh(groups []group, asked box) axis.Verdict {
	var names uint
	for k, set := range asked {
		if !set.IsEmpty() {
			names |= 1 << k
		}
	}
	for _, g := range groups {
		if g.names&names == 0 || slices.ContainsFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Covers) }) {
			continue
		}
		i := slices.IndexFunc(g.rows, func(row box) bool { return row.each(asked, version.Set.Overlaps) })
		if i < 0 {
			return axis.Unsupported
		}
		inside, outside := asked.split(g.rows[i])
		if verdict := weigh(groups, inside); verdict != axis.Partial && verdict == weigh(groups, outside) {
			return verdict
		}
		return axis.Partial
	}
	return axis.Supported
}

// each reports whether the test holds on every axis that both name.
func (b box) each(asked box, test func(own, asked version.Set) bool) bool {
	for k, set := range asked {
		if !set.IsEmpty() && !b[k].IsEmpty() && !test(b[k], set) {
			return false
		}
	}
	return true
}

// split cuts the box in two, along an axis of which the row holds only a part.
func (b box) split(row box) (inside, outside box) {
	inside, outside = slices.Clone(b), slices.Clone(b)
	for k, set := range b {
		if !row[k].IsEmpty() && !row[k].Covers(set) {
			inside[k], outside[k] = set.Intersect(row[k]), set.Without(row[k])
			break
		}
	}
	return inside, outside
}

// objections blames each axis that fails alone or, if none does, those that fail together.
func (j Judge) objections(groups []group, with axis.With, whole, tested box) []Objection {
	var alone, together []Objection
	joint := weigh(groups, tested)
	for k, a := range j.axes {
		if whole[k].IsEmpty() || with[a.Name].IsZero() {
			continue
		}
		only := make(box, len(whole))
		only[k] = whole[k]
		o := Objection{a, with[a.Name], weigh(groups, only), works(groups, k, only)}
		switch {
		case tested[k].IsEmpty():
			o.Verdict = axis.Untested
		case o.Verdict == joint && joint != axis.Supported:
			joint = axis.Supported // it is explained
		case o.Verdict == axis.Supported:
			if rest := works(groups, k, tested); !rest.Covers(whole[k]) {
				together = append(together, Objection{a, o.Version, weigh(groups, tested), rest})
			}
			continue
		}
		alone = append(alone, o)
	}
	if joint == axis.Supported {
		return alone
	}
	return append(alone, together...)
}

// works returns the versions of an axis that every group allows beside the rest of a question.
func works(groups []group, k int, asked box) version.Set {
	rest := slices.Clone(asked)
	rest[k] = version.Set{}
	all, named := version.All(), false
	for _, g := range groups {
		if g.names&(1<<k) == 0 {
			continue
		}
		var sets []version.Set
		for _, row := range g.rows {
			if row.each(rest, version.Set.Covers) {
				sets = append(sets, row[k])
			}
		}
		all, named = all.Intersect(version.Set{}.Union(sets...)), true
	}
	if !named {
		return version.Set{}
	}
	return all
}

// Works returns the versions of an axis that the release works with on a stream, as [Judge.Rule] reads that.
func (j Judge) Works(stream string, a axis.Axis) version.Set {
	groups, _, _ := j.groupsFor(stream)
	return works(groups, slices.IndexFunc(j.axes, func(other axis.Axis) bool { return other.Name == a.Name }), make(box, len(j.axes)))
}

// Streams is [Matrix.StreamsOf].
func (j Judge) Streams() []Stream { return j.streams }

// Served returns the operand's versions that the release works with on any stream.
func (j Judge) Served() version.Set { return j.served }

// Allows reports whether nothing speaks against the question: the matrix claims it, or says nothing of its axes.
func (r Ruling) Allows() bool { return r.Claimed || r.Shipped && len(r.Against) == 0 }
