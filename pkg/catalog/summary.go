package catalog

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Summary returns a table of the channels: each one's range of releases and its head.
func (o Output) Summary() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  CHANNEL\tRELEASES\tRANGE\tHEAD")
	for _, channel := range o.Channels {
		span := channel.Head().String()
		if len(channel.Members) > 1 {
			span = channel.Members[0].String() + ".." + span
		}
		head := channel.Head().String()
		if labels := o.channelLabels(channel.Name); len(labels) > 0 {
			head += " (" + strings.Join(labels, ", ") + ")"
		}
		fmt.Fprintf(table, "  %s\t%d\t%s\t%s\n", channel.Name, len(channel.Members), span, head)
	}
	_ = table.Flush() // a Builder cannot fail
	return text.String()
}

// channelLabels returns the notes that [Output.Summary] prints after a channel's head.
func (o Output) channelLabels(channel string) []string {
	var labels []string
	if channel == o.Catalog.Packages[0].DefaultChannel {
		labels = append(labels, "default channel")
	}
	isAboutChannel := func(d fbc.Deprecation) bool { return d.Reference.Name == channel }
	for _, deprecations := range o.Catalog.Deprecations {
		if slices.ContainsFunc(deprecations.Entries, isAboutChannel) {
			labels = append(labels, "channel deprecated")
		}
	}
	return labels
}
