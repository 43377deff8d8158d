package matrix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ChannelsFor returns the channels that a user who runs these versions could
// subscribe to, best first. It leaves out those that are for other lines.
//
// In order of importance, it prefers a channel that has no prereleases, is for the
// operand's line, is for a line of another axis, is not deprecated, is the default,
// is not tied to one operator version, and has a newer head.
func (m *Matrix) ChannelsFor(channels []Channel, with axis.Versions) []Channel {
	with = platform.AddKubernetes(with)
	defaultChannel, _ := m.DefaultChannelOf(channels)
	operand := with[m.Operand().Name]
	channels = slices.DeleteFunc(slices.Clone(channels), func(c Channel) bool {
		for name, line := range c.With {
			if !with[name].Within(line) {
				return true
			}
		}
		return len(c.Lines) > 0 && !c.IsFor(operand)
	})
	slices.SortStableFunc(channels, func(a, b Channel) int {
		return cmp.Or(
			cmp.Compare(a.penalty(defaultChannel.Name), b.penalty(defaultChannel.Name)),
			version.Compare(b.Head(), a.Head()),
		)
	})
	return channels
}

// penalty ranks a channel for [Matrix.ChannelsFor]; lower is better. Each drawback
// outweighs all of those after it together.
func (c Channel) penalty(defaultChannel string) int {
	drawbacks := []bool{
		c.Rule.Prereleases,
		len(c.Lines) == 0,
		len(c.With) == 0,
		c.Rule.Deprecated != "",
		c.Name != defaultChannel,
		strings.Contains(c.Rule.Name, operatorPlaceholder) || strings.Contains(c.Rule.Name, majorPlaceholder),
	}
	penalty := 0
	for _, drawback := range drawbacks {
		penalty *= 2
		if drawback {
			penalty++
		}
	}
	return penalty
}

// IsSafeChannel reports whether one of the results of [Matrix.ChannelsFor] is for the line of the operand in with,
// and the matrix claims that all of its members work with those versions. If with has no operand, a channel for
// the line of another axis will do.
func (e *Evaluator) IsSafeChannel(c Channel, with axis.Versions) bool {
	operand := with[e.axes[operandIndex].Name]
	if isForThem := c.IsFor(operand) || operand.IsZero() && len(c.With) > 0; !isForThem {
		return false
	}
	for _, member := range c.Members {
		if !e.SupportOf(member).Evaluate("", with).Claimed {
			return false
		}
	}
	return true
}
