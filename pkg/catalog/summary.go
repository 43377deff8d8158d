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
		if marks := o.marks(channel.Name); len(marks) > 0 {
			head += " (" + strings.Join(marks, ", ") + ")"
		}
		fmt.Fprintf(table, "  %s\t%d\t%s\t%s\n", channel.Name, len(channel.Members), span, head)
	}
	_ = table.Flush() // a Builder cannot fail
	return text.String()
}

func (o Output) marks(channel string) []string {
	var marks []string
	if channel == o.Catalog.Packages[0].DefaultChannel {
		marks = append(marks, "default channel")
	}
	for _, deprecations := range o.Catalog.Deprecations {
		if slices.ContainsFunc(
			deprecations.Entries,
			func(d fbc.Deprecation) bool { return d.Reference.Name == channel },
		) {
			marks = append(marks, "channel deprecated")
		}
	}
	return marks
}
