package plan

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// state is a [State] by the planner's numbers.
type state struct{ release, operand, setting, channel, stream int32 }

// setting is the versions of every axis but the operand, with the catalog that they get.
type setting struct {
	with  axis.Versions
	shelf *shelf
}

// undecided is the channel after a switch. The next hop says which it was,
// which spares the search a state for every channel that it might have been.
const undecided = -1

// release is what the search needs to know of one.
type release struct {
	graph.Release
	withdrawn bool
	judge     matrix.ReleaseSupport
	// streams holds those that it accepts, best first.
	streams []offer
	// kinds is nil until a runbook needs it.
	kinds []kind
	// guards is nil until the bundle has been read for it.
	guards *bool
}

type offer struct {
	matrix.Stream
	id int32
	// installs holds, newest first, the operand's versions that choosing it can give.
	installs []int32
}

func (p *Planner) newRelease(r graph.Release) *release {
	_, withdrawn := p.matrix.Withdrawn(r.Version)
	made := &release{Release: r, withdrawn: withdrawn, judge: p.bench.SupportOf(r.Version)}
	streams := made.judge.Streams()
	// Unless it follows, an installer's operand is held to a stream: by the default that the API server stored, or by the selector.
	if !p.installer || len(streams) == 0 || p.matrix.Selector.Follows() {
		unset, _ := p.matrix.StreamOf(r.Version, "")
		unset.Name = matrix.DefaultStream
		streams = append([]matrix.Stream{unset}, streams...)
	}
	for _, stream := range streams {
		made.streams = append(made.streams, offer{stream, p.streamID(stream.Name), p.installs(stream)})
	}
	if p.installer {
		slices.SortStableFunc(made.streams, func(a, b offer) int { return p.compareNewest(b, a) })
	}
	return made
}

func (p *Planner) installs(stream matrix.Stream) []int32 {
	if !p.installer {
		return nil
	}
	var ids []int32
	scale := p.scales[p.operand.Name]
	for _, line := range slices.Backward(axis.Among(scale.Lines, stream.Operand)) {
		versions := []axis.Version{line}
		if !stream.Operand.Covers(line.Set()) {
			versions = axis.Among(scale.Points(line), stream.Operand)
		}
		for _, v := range slices.Backward(versions) {
			ids = append(ids, p.operandID(v))
		}
	}
	return ids
}

func (p *Planner) compareNewest(a, b offer) int {
	if len(a.installs) == 0 || len(b.installs) == 0 {
		return len(a.installs) - len(b.installs)
	}
	return p.operands.values[a.installs[0]].Compare(p.operands.values[b.installs[0]])
}

// offer returns the state's stream, or nil if its release does not ship that.
func (p *Planner) offer(s state) *offer {
	streams := p.releases.values[s.release].streams
	for i := range streams {
		if streams[i].id == s.stream {
			return &streams[i]
		}
	}
	return nil
}

// with returns the state's version of every axis.
func (p *Planner) with(s state) axis.Versions {
	with := p.settings.values[s.setting].with.And(nil)
	if operand := p.operands.values[s.operand]; !operand.IsZero() {
		with[p.operand.Name] = operand
	}
	return with
}

func (p *Planner) ruling(s state) matrix.Result {
	s.channel = 0
	ruling, known := p.rulings[s]
	if !known {
		stream := p.streams.values[s.stream]
		if stream == matrix.DefaultStream {
			stream = ""
		}
		ruling = p.releases.values[s.release].judge.Evaluate(stream, p.with(s))
		p.rulings[s] = ruling
	}
	return ruling
}

func (p *Planner) supported(s state) bool { return p.ruling(s).Claimed }

// next returns OLM's hop in the state's channel.
func (p *Planner) next(s state) (hop, bool) {
	for _, h := range p.hopsFrom(s) {
		if h.channel == s.channel {
			return h, true
		}
	}
	return hop{}, false
}

// follows reports an operand that moves to each release's default.
func (p *Planner) follows(s state) bool {
	return p.installer && p.matrix.Selector.Follows() && p.streams.values[s.stream] == matrix.DefaultStream &&
		len(p.releases.values[s.release].streams) > 1
}

// after returns the state that a hop leads to.
func (p *Planner) after(s state, h hop) state {
	s.release, s.channel = p.releaseID(h.to), h.channel
	// An alias, or an unset field, may stand for another version in the new release, which then installs that.
	if stream := p.offer(
		s,
	); stream != nil && len(stream.installs) > 0 &&
		!p.operands.values[s.operand].In(stream.Operand) {
		s.operand = stream.installs[0]
	}
	return s
}

// promises reports whether the state's channel is one for its operand.
func (p *Planner) promises(s state) bool { return p.channel(s).IsFor(p.operands.values[s.operand]) }
