package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// startState returns the state in which a request starts, and notes on what had to be assumed about it.
func (p *Planner) startState(r Request, from axis.Versions) (s state, assumptions []Note, err error) {
	s.operand = p.operandID(from[p.operand.Name])
	s.environment = p.environmentID(from)
	c := p.catalogOf(s)
	installed := c.graph.ReleaseByVersion(r.Operator)
	s.release = p.releaseID(installed)
	if _, inCatalog := c.bundles[installed.Name]; !inCatalog && !p.releaseOf(s).withdrawn {
		releases := c.graph.Releases()
		inProject := p.project != nil && slices.ContainsFunc(p.project.Versions(), r.Operator.EQ)
		isNewest := len(releases) == 0 || installed.Compare(releases[len(releases)-1]) > 0
		if !inProject && isNewest {
			const format = "the catalog of %s has no release %s, and none that is newer"
			return s, nil, fmt.Errorf(format, p.matrix.Package, installed)
		}
		const format = "The catalog has no release %s; it is taken for one from an earlier catalog."
		assumptions = append(assumptions, textf(format, installed))
	}

	s, aboutStream, err := p.withStartStream(s, r.Stream)
	if err != nil {
		return s, nil, err
	}
	assumptions = append(assumptions, aboutStream...)

	channel := r.Channel
	if channel == "" {
		channel = p.likelyChannel(s)
		const format = "Assumed that you follow channel %s. If not, run plan with --channel."
		assumptions = append(assumptions, textf(format, channel))
	}
	var names []string
	for _, listed := range c.channels {
		names = append(names, listed.Name)
	}
	if !slices.Contains(names, channel) && !p.otherTargetHas(channel) {
		return s, nil, unknownNameError("channel", channel, names)
	}
	s.channel = p.channelID(channel)
	return s, assumptions, nil
}

// otherTargetHas reports whether any target has a channel. A cluster keeps its channel when its catalog changes.
func (p *Planner) otherTargetHas(channel string) bool {
	return p.project != nil && slices.ContainsFunc(p.matrix.Targets, func(t matrix.Target) bool {
		channels := cached(p.catalogs, t.Name, p.buildCatalog).channels
		return slices.ContainsFunc(channels, func(c matrix.Channel) bool { return c.Name == channel })
	})
}

// withStartStream sets the state's stream from the value of the field that picks it. Where the operator
// installs its operand, it also checks that the stream and the operand's version agree.
func (p *Planner) withStartStream(s state, value string) (_ state, assumptions []Note, err error) {
	field := p.matrix.Field()
	name := cmp.Or(p.matrix.StreamNameFor(value), matrix.DefaultStream)
	names := []string{matrix.DefaultStream}
	for _, choice := range p.allStreams() {
		names = append(names, choice.Name)
	}
	if !slices.Contains(names, name) {
		return s, nil, unknownNameError("value of "+field, value, names)
	}
	s.stream = p.streamID(name)
	if !p.installsOperand {
		return s, nil, nil
	}

	if exact, err := p.operand.Parse(value); err == nil && p.namesVersion(s) && exact.Within(p.operandOf(s)) {
		s.operand = p.operandID(exact)
	}
	installed, operand := p.releaseOf(s), p.operandOf(s)
	isAssumed := false
	runsDefault := func() bool { return p.followsDefault(s) && operand.In(p.streamOf(s).Operand) }
	if name == matrix.DefaultStream && !operand.IsZero() {
		if !runsDefault() {
			name = p.likelyStream(operand, installed)
			s.stream = p.streamID(name)
			isAssumed = true
		} else if value == "" {
			assumptions = []Note{AssumedUnset{field}}
		}
	}

	stream := p.streamOf(s)
	isUnknown := stream == nil || name == matrix.DefaultStream && !runsDefault()
	if !isUnknown && len(p.matrix.Streams) > 0 && !operand.In(stream.Operand) {
		return s, nil, fmt.Errorf("in release %s, %s %s installs %s %s, not %s",
			installed, field, name, p.operand.Title, p.operand.Describe(stream.Operand), operand)
	}
	if !isUnknown && !operand.IsZero() {
		// The request may give only a line. The stream tells which version of it runs.
		i := slices.IndexFunc(stream.installs, func(id int32) bool { return p.operands.values[id].Within(operand) })
		if i >= 0 && stream.installs[i] != s.operand {
			s.operand = stream.installs[i]
			isAssumed = isAssumed || p.namesVersion(s)
		}
	}
	if isAssumed {
		assumptions = []Note{AssumedStream{field, p.fieldValueOf(s)}}
	}
	return s, assumptions, nil
}

// likelyStream returns the stream that most likely installed the operand. It prefers the release's
// default, then its newest, and then one that the release no longer ships.
func (p *Planner) likelyStream(operand axis.Version, r *release) string {
	matching := slices.DeleteFunc(slices.Clone(r.streams), func(s shippedStream) bool { return !operand.In(s.Operand) })
	if len(matching) > 0 {
		rank := func(s shippedStream) int32 { return oneIf(s.IsAliasOrLatest()) - oneIf(s.Default.Contains(r.Version)) }
		return slices.MinFunc(matching, func(a, b shippedStream) int { return cmp.Compare(rank(a), rank(b)) }).Name
	}
	for _, point := range slices.Backward(p.scales[p.operand.Name].Points(p.operand.Line(operand))) {
		for _, stream := range p.allStreams() {
			if point.Compare(operand) == 0 && point.In(stream.Operand) {
				return stream.Name
			}
		}
	}
	return matrix.DefaultStream
}

// likelyChannel returns the operand's channel that holds the release, or else the default channel.
// A release that has the guard is safe in the default channel, so its users are taken to be there.
func (p *Planner) likelyChannel(s state) string {
	c := p.catalogOf(s)
	for _, channel := range p.matrix.ChannelsFor(c.channels, p.versionsOf(s)) {
		if len(channel.Lines) > 0 && !p.hasGuard(s) && channel.Has(p.releaseOf(s).Version) {
			return channel.Name
		}
	}
	return c.graph.DefaultChannel
}

// unknownNameError suggests the closest known name, or else lists them all if they are few.
func unknownNameError(what, given string, known []string) error {
	const maxListed = 12
	hint := ""
	if meant := textutil.Closest(given, known); meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	} else if len(known) <= maxListed {
		hint = "; there are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("there is no %s %q%s", what, given, hint)
}
