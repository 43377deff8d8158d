package matrix

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ReleaseSupport says what one release works with. Every command gets its verdicts from it.
type ReleaseSupport struct {
	*matrixIndex
	release version.Version
	// groups has every group of the matrix, with only the rows that are about this release.
	groups  []rowGroup
	streams []Stream
	// defaultStream is the stream that an unset field selects.
	defaultStream Stream
	// served holds the operand's versions that the release works with on any stream.
	served version.Set
	// listed holds the operand's versions of the release's streams, if the matrix lists its streams.
	listed version.Set
}

// SupportOf returns what a release works with. To ask about many releases, [Evaluator.SupportOf] is faster.
func (m *Matrix) SupportOf(release version.Version) ReleaseSupport {
	return m.NewEvaluator().SupportOf(release)
}

// Result is the answer to the question whether a release works with some versions.
type Result struct {
	Verdict axis.Verdict
	// Claimed is true if the matrix's rows cover every version that the question may mean.
	// That is so for an untested version too, if a range such as "1.30+" holds it.
	Claimed bool
	// HasStream is false if the release does not have the stream that was asked about.
	HasStream bool
	// Mismatches lists the axes that keep the verdict from being supported. It is
	// also empty if the matrix says nothing about any axis in the question.
	Mismatches []Mismatch
}

// Allows reports whether the matrix has nothing against the versions: either it
// claims to support them, or it says nothing about their axes.
func (r Result) Allows() bool { return r.Claimed || r.HasStream && len(r.Mismatches) == 0 }

// Mismatch describes one version in a question that the release does not fully support.
type Mismatch struct {
	Axis    axis.Axis
	Version axis.Version
	Verdict axis.Verdict
	// Supported holds the versions of the axis that the release and stream do work with.
	Supported version.Set
	// TogetherWith is set if the version is supported by itself, but not together with the rest
	// of the question. It names those other versions, which the set above takes into account.
	TogetherWith string
}

// Evaluate says whether the release, on a stream, works with some versions.
//
// The stream "" means that the field is unset. If the operator installs its operand,
// it means any stream that fits. Axes that the matrix says nothing about are ignored.
// An OpenShift version implies the Kubernetes version that it is built on.
func (s ReleaseSupport) Evaluate(stream string, with axis.Versions) Result {
	groups, installed, shipped := s.groupsFor(stream)
	if !shipped {
		return Result{Verdict: axis.Unsupported}
	}
	with = platform.AddKubernetes(with)

	question := s.emptyBox()
	newerThanMatrix := false
	for i, a := range s.axes {
		v, asked := with[a.Name]
		if !asked || !namesAxis(groups, i) {
			continue
		}
		question[i] = v.Set()
		// If the operator installs the operand, "1.24" means only the patches that its streams install.
		if i == operandIndex && installed.Overlaps(question[i]) {
			question[i] = installed.Intersect(question[i])
		}
		newerThanMatrix = newerThanMatrix || s.isNewerThanMatrix(i, v)
	}
	if !s.constrainsAny(groups, with) {
		return Result{Verdict: axis.Untested, HasStream: true}
	}
	if question[operandIndex].IsEmpty() && s.installs && stream != "" {
		// The question leaves out the operand, but the stream says which version of it runs.
		question[operandIndex] = allowedVersions(groups, operandIndex, s.emptyBox())
	}

	byRows := verdictOn(groups, question)
	result := Result{Verdict: byRows, Claimed: byRows == axis.Supported, HasStream: true}
	if newerThanMatrix {
		// Only a range with no upper end can hold such a version, and nobody has tried it.
		result.Verdict = axis.Worst(byRows, axis.Untested)
	}
	if result.Verdict != axis.Supported {
		result.Mismatches = s.mismatches(groups, with, question, byRows)
	}
	return result
}

func (s ReleaseSupport) emptyBox() box { return make(box, len(s.axes)) }

// constrainsAny reports whether the groups name any of the axes in with.
func (s ReleaseSupport) constrainsAny(groups []rowGroup, with axis.Versions) bool {
	for i, a := range s.axes {
		if _, asked := with[a.Name]; asked && namesAxis(groups, i) {
			return true
		}
	}
	return false
}

// isNewerThanMatrix reports whether v's line is newer than every line that the matrix names on an axis.
func (s ReleaseSupport) isNewerThanMatrix(axisIndex int, v axis.Version) bool {
	newest := s.newest[axisIndex]
	return newest.IsZero() || s.axes[axisIndex].Line(v).Compare(newest) > 0
}

// groupsFor returns the rows that apply to the named stream. The stream's own operand
// versions replace the rows that name only the operand. installed holds the versions that
// the stream installs, if that is known. shipped is false if the release lacks the stream.
func (s ReleaseSupport) groupsFor(name string) (groups []rowGroup, installed version.Set, shipped bool) {
	stream := s.defaultStream
	if name != "" && name != DefaultStream {
		stream, shipped = s.m.findStream(s.streams, s.release, name)
		if !shipped {
			return nil, version.Set{}, false
		}
	}
	operand := stream.Operand
	switch {
	case s.installs && name == "": // any stream will do
		operand = s.served
		installed = s.listed
	case stream.Name == DefaultStream:
		return s.groups, version.Set{}, true
	case s.installs && !s.m.hasImplicitStreams():
		installed = operand
	}
	if operand.IsEmpty() {
		return s.groups, installed, true
	}
	row := s.emptyBox()
	row[operandIndex] = operand
	groups = slices.DeleteFunc(slices.Clone(s.groups), func(g rowGroup) bool { return g.axes == operandOnly })
	return append(groups, rowGroup{axes: operandOnly, rows: []box{row}}), installed, true
}

// mismatches lists each axis whose version fails by itself, or is untested. If none of those
// explains byRows, which is the rows' verdict on the question, it adds the first axis whose
// version fails only in combination with the others.
func (s ReleaseSupport) mismatches(
	groups []rowGroup,
	with axis.Versions,
	question box,
	byRows axis.Verdict,
) []Mismatch {
	var alone, combined []Mismatch
	explained := byRows == axis.Supported
	for i, a := range s.axes {
		if question[i].IsEmpty() || with[a.Name].IsZero() {
			continue
		}
		thisAxis := s.emptyBox()
		thisAxis[i] = question[i]
		mismatch := Mismatch{Axis: a, Version: with[a.Name], Verdict: verdictOn(groups, thisAxis)}
		if mismatch.Verdict == axis.Supported {
			if allowed := allowedVersions(groups, i, question); combined == nil && !allowed.Covers(question[i]) {
				together := mismatch
				together.Verdict = byRows
				together.Supported = allowed
				together.TogetherWith = s.m.DescribeVersions(with.Without(a.Name))
				combined = append(combined, together)
			}
			if !s.isNewerThanMatrix(i, mismatch.Version) {
				continue
			}
			mismatch.Verdict = axis.Untested
		}
		explained = explained || mismatch.Verdict == byRows
		mismatch.Supported = allowedVersions(groups, i, thisAxis)
		alone = append(alone, mismatch)
	}
	if explained {
		return alone
	}
	return append(alone, combined...)
}

// SupportedVersions returns the versions of an axis that the release works with on a stream.
// The stream has the same meaning as in [ReleaseSupport.Evaluate]. The set is empty if no row names the axis.
func (s ReleaseSupport) SupportedVersions(stream string, a axis.Axis) version.Set {
	groups, _, _ := s.groupsFor(stream)
	axisIndex := slices.IndexFunc(s.axes, func(other axis.Axis) bool { return other.Name == a.Name })
	if axisIndex < 0 {
		return version.Set{}
	}
	return allowedVersions(groups, axisIndex, s.emptyBox())
}

// Streams returns the streams that the release can install, as [Matrix.StreamsOf] does.
func (s ReleaseSupport) Streams() []Stream { return s.streams }

// NamesStreamsLike reports whether two releases' streams can be matched by name. They cannot if one has a stream for
// each exact version and the other one for each line, as a matrix with supportFrom and its guard tables do.
func (s ReleaseSupport) NamesStreamsLike(other ReleaseSupport) bool {
	differ := func(a, b *Matrix) bool { return a.installsExactVersions() && b.hasImplicitStreams() }
	return !differ(s.m, other.m) && !differ(other.m, s.m)
}

// OperandVersions returns the operand's versions that the release works with on any stream.
func (s ReleaseSupport) OperandVersions() version.Set { return s.served }
