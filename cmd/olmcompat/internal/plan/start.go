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

// start returns the request's state, and what had to be assumed about it.
func (p *Planner) start(r Request, from axis.Versions) (s state, assumed []string, err error) {
	s.operand, s.setting = p.operandID(from[p.operand.Name]), p.settingID(from)
	shelf := p.shelfOf(s)
	installed, releases := shelf.graph.At(r.Operator), shelf.graph.Releases()
	s.release = p.releaseID(installed)
	if _, known := shelf.bundles[installed.Name]; !known && !p.releases.values[s.release].withdrawn {
		exists := p.project != nil && slices.ContainsFunc(p.project.Versions(), r.Operator.EQ)
		if !exists && (len(releases) == 0 || installed.Compare(releases[len(releases)-1]) > 0) {
			return s, nil, fmt.Errorf(
				"the catalog of %s has no release %s, and none that is newer",
				p.matrix.Package,
				installed,
			)
		}
		assumed = append(
			assumed,
			fmt.Sprintf("The catalog has no release %s; it is taken for one from an earlier catalog.", installed),
		)
	}
	s, aboutStream, err := p.startStream(s, r.Stream)
	if err != nil {
		return s, nil, err
	}
	assumed = append(assumed, aboutStream...)
	channel := r.Channel
	if channel == "" {
		channel = p.likelyChannel(s)
		assumed = append(
			assumed,
			fmt.Sprintf("Assumed that you follow channel %s. If not, run plan with --channel.", channel),
		)
	}
	var names []string
	for _, listed := range shelf.channels {
		names = append(names, listed.Name)
	}
	if !slices.Contains(names, channel) {
		return s, nil, unknown("channel", channel, names)
	}
	s.channel = p.channelID(channel)
	return s, assumed, nil
}

func (p *Planner) startStream(s state, value string) (_ state, assumed []string, err error) {
	installed, operand, field := p.releases.values[s.release], p.operands.values[s.operand], p.matrix.Field()
	stream, names := cmp.Or(p.matrix.StreamNamed(value), matrix.DefaultStream), []string{matrix.DefaultStream}
	for _, choice := range p.matrix.Choices() {
		names = append(names, choice.Name)
	}
	if !slices.Contains(names, stream) {
		return s, nil, unknown("value of "+field, value, names)
	}
	s.stream = p.streamID(stream)
	switch {
	case !p.installer || stream != matrix.DefaultStream || operand.IsZero():
	case !p.follows(s) || !operand.In(p.offer(s).Operand):
		stream = p.installerOf(operand, installed)
		s.stream = p.streamID(stream)
		assumed = append(assumed, fmt.Sprintf("Assumed that %s is %s. If not, run plan with --version.", field, stream))
	case value == "":
		assumed = append(
			assumed,
			fmt.Sprintf(
				"Assumed that %s is unset, and so follows the operator. If not, run plan with --version.",
				field,
			),
		)
	}
	shipped := p.offer(s)
	if !p.installer || shipped == nil ||
		stream == matrix.DefaultStream && (!p.follows(s) || !operand.In(shipped.Operand)) {
		return s, assumed, nil
	}
	if !operand.In(shipped.Operand) && len(p.matrix.Streams) > 0 {
		return s, nil, fmt.Errorf(
			"in release %s, %s %s installs %s %s, not %s",
			installed,
			field,
			stream,
			p.operand.Title,
			p.operand.Describe(shipped.Operand),
			operand,
		)
	}
	// The stream tells which version of the line runs.
	if i := slices.IndexFunc(
		shipped.installs,
		func(id int32) bool { return p.operands.values[id].Within(operand) },
	); i >= 0 &&
		len(p.matrix.Streams) > 0 {
		s.operand = shipped.installs[i]
	}
	return s, assumed, nil
}

// installerOf returns the stream that most likely installed the operand: the
// release's default, else its newest, else one that it no longer ships.
func (p *Planner) installerOf(operand axis.Version, r *release) string {
	fitting := slices.DeleteFunc(slices.Clone(r.streams), func(o offer) bool { return !operand.In(o.Operand) })
	if len(fitting) > 0 {
		rank := func(o offer) int32 { return count(o.FollowsAnother()) - count(o.Default.Contains(r.Version)) }
		return slices.MinFunc(fitting, func(a, b offer) int { return cmp.Compare(rank(a), rank(b)) }).Name
	}
	for _, point := range slices.Backward(p.scales[p.operand.Name].Points(p.operand.Line(operand))) {
		for _, stream := range p.matrix.Choices() {
			if point.Compare(operand) == 0 && point.In(stream.Operand) {
				return stream.Name
			}
		}
	}
	return matrix.DefaultStream
}

func (p *Planner) likelyChannel(s state) string {
	shelf := p.shelfOf(s)
	for _, channel := range p.matrix.ChannelsFor(shelf.channels, p.with(s)) {
		if len(channel.Lines) > 0 && !p.guards(s) && channel.Has(p.releases.values[s.release].Version) {
			return channel.Name
		}
	}
	return shelf.graph.DefaultChannel
}

func unknown(what, typed string, known []string) error {
	const listed = 12
	hint := ""
	if meant := textutil.Closest(typed, known); meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	} else if len(known) <= listed {
		hint = "; there are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("there is no %s %q%s", what, typed, hint)
}
