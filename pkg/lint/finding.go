package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// findingList collects the findings about one package.
type findingList struct {
	packageName string
	findings    []diag.Finding
}

// report adds a finding, which the caller completes through the builder.
func (l *findingList) report(severity diag.Severity, rule string, at diag.Position) findingBuilder {
	l.findings = append(l.findings, diag.Finding{Rule: rule, Severity: severity, Position: at, Package: l.packageName})
	return findingBuilder{&l.findings[len(l.findings)-1]}
}

// findingBuilder fills in a finding. It is valid until the next finding is added to the same list.
type findingBuilder struct{ *diag.Finding }

// messagef sets the message. Users' baselines and waivers match on messages, so change their wording with care.
func (b findingBuilder) messagef(format string, args ...any) findingBuilder {
	b.Message = fmt.Sprintf(format, args...)
	return b
}

func (b findingBuilder) inChannel(name string) findingBuilder {
	b.Channel = name
	return b
}

// about sets the releases whose users are affected.
func (b findingBuilder) about(releases ...graph.Release) findingBuilder {
	b.Versions = graph.VersionStrings(releases)
	return b
}

func (b findingBuilder) hint(text string) { b.Hint = text }

func (b findingBuilder) hintf(format string, args ...any) { b.Hint = fmt.Sprintf(format, args...) }

// entryPosition returns the position of a channel's entry, or else that of the channel.
func entryPosition(c *graph.Channel, name string) diag.Position {
	entry, _ := c.Entry(name)
	return cmp.Or(entry.At, c.At)
}

// filter returns a new slice of the elements that keep accepts.
func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, element := range all {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// without returns the elements of all that are not in some.
func without(all, some []string) []string {
	some = slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		_, found := slices.BinarySearch(some, name)
		return found
	})
}
