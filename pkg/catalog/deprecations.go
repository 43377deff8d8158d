package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// deprecationsFor returns the olm.deprecations object for the package and the channels that the matrix
// deprecates, or nil. It never deprecates a bundle: OLM v1 will not upgrade to a deprecated bundle, which
// would strand every subscriber below it.
func deprecationsFor(m *matrix.Matrix, channels []matrix.Channel) []fbc.Deprecations {
	var entries []fbc.Deprecation
	if m.Deprecated != "" {
		entries = append(entries, fbc.Deprecation{
			Reference: fbc.Reference{Schema: fbc.SchemaPackage},
			Message:   m.Deprecated,
			At:        m.PositionOf("deprecated"),
		})
	}
	for _, channel := range channels {
		if message := deprecationMessage(m, channel, channels); message != "" {
			entries = append(entries, fbc.Deprecation{
				Reference: fbc.Reference{Schema: fbc.SchemaChannel, Name: channel.Name},
				Message:   message,
				At:        channel.Rule.At,
			})
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return []fbc.Deprecations{{Package: m.Package, Entries: entries, At: entries[0].At}}
}

// pastEOL reports whether a channel is for operand versions that have all reached their end of life.
func pastEOL(m *matrix.Matrix, channel matrix.Channel) bool {
	isMaintained := func(line axis.Version) bool { return !m.EOL.Covers(m.ChannelVersions(channel, line)) }
	return len(channel.Lines) > 0 && !slices.ContainsFunc(channel.Lines, isMaintained)
}

func newestLine(channel matrix.Channel) axis.Version { return channel.Lines[len(channel.Lines)-1] }

// deprecationMessage returns the message for a deprecated channel, or "" for any other. Unless the matrix
// gives a text, the message tells subscribers which operand version and channel to move to.
func deprecationMessage(m *matrix.Matrix, channel matrix.Channel, all []matrix.Channel) string {
	if channel.Rule.Deprecated != "" || !pastEOL(m, channel) {
		return channel.Rule.Deprecated
	}
	operand := m.Operand()
	message := fmt.Sprintf(
		"%s %s %s end of life. ",
		operand.Title,
		textutil.List(version.Strings(channel.Lines)),
		textutil.Plural(len(channel.Lines), "has reached its", "have reached their"),
	)
	newer := newerChannels(channel, all)
	if len(newer) == 0 {
		if m.Deprecated != "" {
			return message + m.Deprecated
		}
		return message + fmt.Sprintf(
			"No channel serves a newer %s yet; new releases appear in channel %s.",
			operand.Title,
			defaultChannelName(m, all),
		)
	}
	next := newer[0]
	message += fmt.Sprintf("Upgrade %s to %s and switch to channel %s.", operand.Title, newestLine(next), next.Name)
	if !m.ReleasesWith(operand, newestLine(next)).Contains(channel.Head()) {
		message += fmt.Sprintf(
			" Do both together: %s, where this channel ends, does not support %s %s.",
			channel.Head(),
			operand.Title,
			newestLine(next),
		)
	}
	if i := slices.IndexFunc(newer, func(c matrix.Channel) bool { return !pastEOL(m, c) }); i > 0 {
		message += fmt.Sprintf(" Go on in the same way to channel %s, the oldest that is maintained.", newer[i].Name)
	}
	return message
}

func defaultChannelName(m *matrix.Matrix, channels []matrix.Channel) string {
	channel, _ := m.DefaultChannelOf(channels)
	return channel.Name
}

// newerChannels returns the channels for newer operand versions, oldest first. If the channel's own rule
// makes any, it returns only those, so that a stable channel does not point to a candidate channel.
func newerChannels(channel matrix.Channel, all []matrix.Channel) []matrix.Channel {
	var sameRule, otherRules []matrix.Channel
	for _, c := range all {
		isNewer := len(c.Lines) > 0 && newestLine(c).Compare(newestLine(channel)) > 0
		if !isNewer || c.Rule.Deprecated != "" {
			continue
		}
		if c.Rule.Name != channel.Rule.Name {
			otherRules = append(otherRules, c)
		} else if maps.Equal(c.With, channel.With) {
			sameRule = append(sameRule, c)
		}
	}
	newer := sameRule
	if len(newer) == 0 {
		newer = otherRules
	}
	slices.SortStableFunc(newer, func(a, b matrix.Channel) int {
		return cmp.Or(newestLine(a).Compare(newestLine(b)), version.Compare(b.Head(), a.Head()))
	})
	return newer
}
