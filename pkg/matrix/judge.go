package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ReleaseSupport says what one release works with. Every command's verdict is its.
type ReleaseSupport struct {
	*panel
	release version.Version
	groups  []group
	streams []Stream
	// unset is the default stream.
	unset Stream
	// served is the operand's versions on any stream, and installed those that listed streams name.
	served, installed version.Set
}

// SupportOf returns the judge of one release.
func (m *Matrix) SupportOf(release version.Version) ReleaseSupport {
	return m.NewEvaluator().SupportOf(release)
}

// Result is the answer to a question about a release.
type Result struct {
	Verdict axis.Verdict
	// Claimed says that the matrix holds all that the question may mean. An
	// open range can claim what is untested.
	Claimed bool
	// Shipped is false if the release does not have the stream.
	Shipped bool
	// Against holds the axes that keep the verdict from being supported. It is empty if none was judged.
	Against []Mismatch
}

// Mismatch is one axis's part in a [Result].
type Mismatch struct {
	Axis    axis.Axis
	Version axis.Version
	Verdict axis.Verdict
	// Works is what the release and stream do work with, given the rest of the question.
	Works version.Set
	// Beside names the rest of the question, where the version fails only together with that.
	Beside string
}

// Evaluate judges the release, on a stream, with some versions. "" is an unset
// field or, where the operator installs its operand, whichever stream fits.
// An axis of which the matrix says nothing is not judged, and an OpenShift
// implies the Kubernetes under it.
func (j ReleaseSupport) Evaluate(stream string, with axis.Versions) Result {
	groups, installed, shipped := j.groupsFor(stream)
	if !shipped {
		return Result{Verdict: axis.Unsupported}
	}
	with = platform.AddKubernetes(with)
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
		return Result{Verdict: axis.Untested, Shipped: true}
	}
	if whole[0].IsEmpty() && j.installs && stream != "" {
		whole[0] = works(groups, 0, make(box, len(j.axes))) // the stream says which operand runs
		tested[0] = whole[0]
	}
	weighed := weigh(groups, tested)
	r := Result{Verdict: weighed, Claimed: weighed == axis.Supported, Shipped: true}
	if !slices.EqualFunc(whole, tested, func(a, b version.Set) bool { return a.IsEmpty() == b.IsEmpty() }) {
		r.Verdict, r.Claimed = axis.Worst(r.Verdict, axis.Untested), weigh(groups, whole) == axis.Supported
	}
	if r.Verdict != axis.Supported {
		r.Against = j.objections(groups, with, whole, tested, weighed)
	}
	return r
}

func (j ReleaseSupport) isUntested(k int, v axis.Version) bool {
	return j.newest[k].IsZero() || j.axes[k].Line(v).Compare(j.newest[k]) > 0
}

// groupsFor puts a stream's own versions in the place of the rows that name
// only the operand. installed is what the stream installs, if that is known.
func (j ReleaseSupport) groupsFor(name string) (groups []group, installed version.Set, shipped bool) {
	stream, shipped := j.unset, true
	if name != "" && name != DefaultStream {
		stream, shipped = j.m.streamAmong(j.streams, j.release, name)
	}
	own := stream.Operand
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

// objections blames each axis that fails alone or, if none does, the first of those that fail together.
// weighed is the verdict on all that is tested.
func (j ReleaseSupport) objections(
	groups []group,
	with axis.Versions,
	whole, tested box,
	weighed axis.Verdict,
) []Mismatch {
	var alone, together []Mismatch
	joint := weighed
	for k, a := range j.axes {
		if whole[k].IsEmpty() || with[a.Name].IsZero() {
			continue
		}
		only := make(box, len(whole))
		only[k] = whole[k]
		o := Mismatch{a, with[a.Name], weigh(groups, only), works(groups, k, only), ""}
		switch {
		case tested[k].IsEmpty():
			o.Verdict = axis.Untested
		case o.Verdict == joint && joint != axis.Supported:
			joint = axis.Supported // it is explained
		case o.Verdict == axis.Supported:
			if rest := works(groups, k, tested); !rest.Covers(whole[k]) && together == nil {
				together = append(together, Mismatch{a, o.Version, weighed, rest, j.m.Name(with.Without(a.Name))})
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

// Works returns the versions of an axis that the release works with on a stream, as [ReleaseSupport.Evaluate] reads that.
func (j ReleaseSupport) Works(stream string, a axis.Axis) version.Set {
	groups, _, _ := j.groupsFor(stream)
	return works(
		groups,
		slices.IndexFunc(j.axes, func(other axis.Axis) bool { return other.Name == a.Name }),
		make(box, len(j.axes)),
	)
}

// Streams is [Matrix.StreamsOf].
func (j ReleaseSupport) Streams() []Stream { return j.streams }

// Served returns the operand's versions that the release works with on any stream.
func (j ReleaseSupport) Served() version.Set { return j.served }

// Allows reports whether nothing speaks against the question: the matrix claims it, or says nothing of its axes.
func (r Result) Allows() bool { return r.Claimed || r.Shipped && len(r.Against) == 0 }
