package plan

import (
	"fmt"
	"maps"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// state is the search's form of a [State]. Each field is an ID in one of the planner's tables, which
// makes it cheap to copy and hash.
type state struct{ release, operand, environment, channel, stream int32 }

// stateUnderOLM is the key of a cache whose values also depend on the OLM.
type stateUnderOLM struct {
	state
	olm graph.OLM
}

// undecidedChannel is the channel ID after a switch of channel. The operator upgrade that follows
// decides which channel it was, so the search needs one state here and not one for every channel.
const undecidedChannel = -1

// anyEnvironment is the environment ID of a question that is only about the operand.
const anyEnvironment = -1

// environment holds the versions of every axis but the operand, and the catalog for that platform.
type environment struct {
	versions axis.Versions
	catalog  *targetCatalog
}

// idTable gives each name a small ID, which is the index of its value.
type idTable[T any] struct {
	values []T
	ids    map[string]int32
}

// id returns the ID of a name. It calls newValue only if the name is new.
func (t *idTable[T]) id(name string, newValue func() T) int32 {
	id, known := t.ids[name]
	if !known {
		if t.ids == nil {
			t.ids = map[string]int32{}
		}
		id = int32(len(t.values))
		t.ids[name] = id
		t.values = append(t.values, newValue())
	}
	return id
}

func (p *Planner) releaseID(r graph.Release) int32 {
	return p.releases.id(r.Name, func() *release { return p.newRelease(r) })
}

func (p *Planner) operandID(v axis.Version) int32 {
	return p.operands.id(v.String(), func() axis.Version { return v })
}

// environmentID ignores the operand's version in with.
func (p *Planner) environmentID(with axis.Versions) int32 {
	others := with.Without(p.operand.Name)
	return p.environments.id(fmt.Sprint(others), func() environment {
		return environment{others, p.catalogFor(others)}
	})
}

func (p *Planner) channelID(name string) int32 {
	return p.channels.id(name, func() string { return name })
}

func (p *Planner) streamID(name string) int32 {
	return p.streams.id(name, func() string { return name })
}

func (p *Planner) releaseOf(s state) *release { return p.releases.values[s.release] }

func (p *Planner) operandOf(s state) axis.Version { return p.operands.values[s.operand] }

func (p *Planner) streamNameOf(s state) string { return p.streams.values[s.stream] }

// fieldValueOf returns the value of the field that picks the state's stream. A field that takes the
// operand's own versions gets the whole version, although its stream is named for the line.
func (p *Planner) fieldValueOf(s state) string {
	if p.namesVersion(s) && !p.matrix.Selector.Integer && !p.operandOf(s).IsZero() {
		return p.operandOf(s).String()
	}
	return p.streamNameOf(s)
}

// namesVersion reports whether the field is set to a version of the operand itself.
func (p *Planner) namesVersion(s state) bool {
	return p.fieldTakesVersions && s.stream != p.defaultStream
}

// streamOf returns the state's stream, or nil if the state's release does not ship it.
func (p *Planner) streamOf(s state) *shippedStream {
	streams := p.releaseOf(s).streams
	for i := range streams {
		if streams[i].id == s.stream {
			return &streams[i]
		}
	}
	return nil
}

// versionsOf returns the state's version of every axis. States share the map, so it must not be changed.
func (p *Planner) versionsOf(s state) axis.Versions {
	return cached(p.versions, state{operand: s.operand, environment: s.environment}, func(state) axis.Versions {
		with := axis.Versions{}
		if s.environment != anyEnvironment {
			maps.Copy(with, p.environments.values[s.environment].versions)
		}
		if operand := p.operandOf(s); !operand.IsZero() {
			with[p.operand.Name] = operand
		}
		return with
	})
}

// evaluate asks the matrix about a state.
func (p *Planner) evaluate(s state) matrix.Result {
	s.channel = 0 // The answer is the same in every channel.
	if p.limitsOnlyOperand {
		s.environment = anyEnvironment
	}
	result, known := p.results[s]
	if !known {
		stream := p.streamNameOf(s)
		if stream == matrix.DefaultStream {
			stream = ""
		}
		result = p.releaseOf(s).support.Evaluate(stream, p.versionsOf(s))
		p.results[s] = result
	}
	return result
}

// supported is also true if the matrix says nothing about the state's axes, and so asks nothing of them.
func (p *Planner) supported(s state) bool {
	return p.evaluate(s).Allows() && (p.site == nil || p.supportsWholeSite(s))
}

// mayBeSupported is a quick test that rules out most of the unsupported states.
func (p *Planner) mayBeSupported(s state) bool {
	operands := p.releaseOf(s).operands
	return s.operand == p.noOperand || operands.IsEmpty() || p.operandOf(s).In(operands)
}

// untested reports whether only an open range, such as 1.30+, supports a state.
func (p *Planner) untested(s state) bool {
	result := p.evaluate(s)
	return result.Claimed && result.Verdict == axis.Untested
}

// followsDefault reports whether the operand moves to the default stream of each new release.
func (p *Planner) followsDefault(s state) bool {
	return p.installsOperand &&
		p.matrix.Selector.FollowsDefault() &&
		p.streamNameOf(s) == matrix.DefaultStream &&
		len(p.releaseOf(s).streams) > 1
}

// after returns the state that an operator upgrade leads to.
func (p *Planner) after(s state, e edge) state {
	s.release = p.releaseID(e.to)
	s.channel = e.channel
	// In the new release an alias or an unset field may stand for another version, which is then installed.
	stream := p.streamOf(s)
	if stream != nil && len(stream.installs) > 0 && !p.namesVersion(s) && !p.operandOf(s).In(stream.Operand) {
		s.operand = stream.installs[0]
	}
	return s
}

// inOperandChannel reports whether the state's channel is meant for the state's operand version.
func (p *Planner) inOperandChannel(s state) bool { return p.channelOf(s).IsFor(p.operandOf(s)) }
