package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// endings deprecates the package and channels that end. It never deprecates a
// bundle: OLM v1 will not move onto one, which would strand those behind it.
func endings(m *matrix.Matrix, channels []matrix.Channel) []fbc.Deprecations {
	var entries []fbc.Deprecation
	if m.Deprecated != "" {
		entries = append(
			entries,
			fbc.Deprecation{
				Reference: fbc.Reference{Schema: fbc.SchemaPackage},
				Message:   m.Deprecated,
				At:        m.At("deprecated"),
			},
		)
	}
	for _, channel := range channels {
		if message := ending(m, channel, channels); message != "" {
			entries = append(
				entries,
				fbc.Deprecation{
					Reference: fbc.Reference{Schema: fbc.SchemaChannel, Name: channel.Name},
					Message:   message,
					At:        channel.Rule.At,
				},
			)
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return []fbc.Deprecations{{Package: m.Package, Entries: entries, At: entries[0].At}}
}

func pastEOL(m *matrix.Matrix, channel matrix.Channel) bool {
	return len(channel.Lines) > 0 &&
		!slices.ContainsFunc(
			channel.Lines,
			func(line axis.Version) bool { return !m.EOL.Covers(m.Promise(channel, line)) },
		)
}

func newestLine(channel matrix.Channel) axis.Version { return channel.Lines[len(channel.Lines)-1] }

func ending(m *matrix.Matrix, channel matrix.Channel, all []matrix.Channel) string {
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
	onward := onwardFrom(channel, all)
	if len(onward) == 0 {
		if m.Deprecated != "" {
			return message + m.Deprecated
		}
		return message + fmt.Sprintf(
			"No channel serves a newer %s yet; new releases appear in channel %s.",
			operand.Title,
			defaultName(m, all),
		)
	}
	next := onward[0]
	message += fmt.Sprintf("Upgrade %s to %s and switch to channel %s.", operand.Title, newestLine(next), next.Name)
	if !m.ReleasesWith(operand, newestLine(next)).Contains(channel.Head()) {
		message += fmt.Sprintf(
			" Do both together: %s, where this channel ends, does not support %s %s.",
			channel.Head(),
			operand.Title,
			newestLine(next),
		)
	}
	if i := slices.IndexFunc(onward, func(c matrix.Channel) bool { return !pastEOL(m, c) }); i > 0 {
		message += fmt.Sprintf(" Go on in the same way to channel %s, the oldest that is maintained.", onward[i].Name)
	}
	return message
}

func defaultName(m *matrix.Matrix, channels []matrix.Channel) string {
	channel, _ := m.DefaultOf(channels)
	return channel.Name
}

// onwardFrom returns the channels for newer lines, oldest first: those
// of the channel's own rule if it has any, so that stable does not lead to candidate.
func onwardFrom(channel matrix.Channel, all []matrix.Channel) []matrix.Channel {
	var siblings, others []matrix.Channel
	for _, c := range all {
		switch {
		case len(c.Lines) == 0 || newestLine(c).Compare(newestLine(channel)) <= 0 || c.Rule.Deprecated != "" || c.Rule.Name == channel.Rule.Name && !maps.Equal(c.With, channel.With):
		case c.Rule.Name == channel.Rule.Name:
			siblings = append(siblings, c)
		default:
			others = append(others, c)
		}
	}
	if len(siblings) == 0 {
		siblings = others
	}
	slices.SortStableFunc(siblings, func(a, b matrix.Channel) int {
		if c := newestLine(a).Compare(newestLine(b)); c != 0 {
			return c
		}
		return version.Compare(b.Head(), a.Head())
	})
	return siblings
}
