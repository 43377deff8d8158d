package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// release is what the planner knows about an operator release.
type release struct {
	graph.Release
	// text is the version as a plan shows it.
	text      string
	withdrawn bool
	// operands holds the versions of the operand that it works with on some stream. It is empty if no
	// support row names the operand, as its default stream then works with any.
	operands version.Set
	support  matrix.ReleaseSupport
	// streams holds the streams that can be chosen, with the preferred one first.
	streams []shippedStream
	// unset names the stream that an unset field stands for, if leaving it unset is one of the streams.
	unset string
	// kinds caches the custom resources that pick the stream. It is nil until a runbook needs it.
	kinds []resourceKind
	// lacksField is set together with kinds. It is true if no resource can have the field that picks the stream.
	lacksField bool
	// guard caches [Planner.guardOf]. It is nil until the bundle has been read.
	guard *matrix.Guard
}

// shippedStream is a stream as one release ships it.
type shippedStream struct {
	matrix.Stream
	id int32
	// installs holds the IDs of the operand versions that the stream can install, newest first.
	// It is empty unless the operator installs its operand.
	installs []int32
}

func (p *Planner) newRelease(r graph.Release) *release {
	_, withdrawn := p.matrix.Withdrawn(r.Version)
	rel := &release{Release: r, text: r.String(), withdrawn: withdrawn, support: p.evaluator.SupportOf(r.Version)}
	if p.hasOperandRows {
		rel.operands = rel.support.OperandVersions()
	}
	streams := rel.support.Streams()
	// An installed operand is normally tied to a named stream, by the default that the API server
	// stored or by the selector. Leaving the field unset is then not a choice of its own.
	if !p.installsOperand || len(streams) == 0 || p.matrix.Selector.FollowsDefault() {
		unset, _ := p.matrix.StreamOf(r.Version, "")
		rel.unset, unset.Name = unset.Name, matrix.DefaultStream
		streams = append([]matrix.Stream{unset}, streams...)
	}
	for _, stream := range streams {
		rel.streams = append(rel.streams, shippedStream{stream, p.streamID(stream.Name), p.installedBy(stream)})
	}
	if p.installsOperand {
		slices.SortStableFunc(rel.streams, p.newestStreamFirst)
	}
	return rel
}

// installedBy returns the IDs of the operand versions that a stream can install, newest first.
func (p *Planner) installedBy(stream matrix.Stream) []int32 {
	if !p.installsOperand {
		return nil
	}
	var ids []int32
	scale := p.scales[p.operand.Name]
	for _, line := range slices.Backward(axis.Among(scale.Lines, stream.Operand)) {
		versions := []axis.Version{line}
		// Where the rows name whole versions, a field that takes the operand's versions needs a whole one too.
		if !stream.Operand.Covers(line.Set()) || p.fieldTakesVersions {
			versions = axis.Among(scale.Points(line), stream.Operand)
		}
		for _, v := range slices.Backward(versions) {
			ids = append(ids, p.operandID(v))
		}
	}
	return ids
}

// newestStreamFirst orders streams by the newest version that they install. Those that install none come last.
func (p *Planner) newestStreamFirst(a, b shippedStream) int {
	if len(a.installs) == 0 || len(b.installs) == 0 {
		return len(b.installs) - len(a.installs)
	}
	return p.operands.values[b.installs[0]].Compare(p.operands.values[a.installs[0]])
}
