package published

import (
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// parseChannel reads entries that are separated by "; ". Each is a name and then its edges:
// "^name" for replaces, "~name" for a skip, and anything else for the skipRange.
func parseChannel(text string) (c fbc.Channel) {
	for entry := range strings.SplitSeq(text, "; ") {
		words := strings.Fields(entry)
		e := fbc.Entry{Name: words[0]}
		for _, word := range words[1:] {
			switch word[0] {
			case '^':
				e.Replaces = word[1:]
			case '~':
				e.Skips = append(e.Skips, word[1:])
			default:
				e.SkipRange = strings.TrimSpace(e.SkipRange + " " + word)
			}
		}
		c.Entries = append(c.Entries, e)
	}
	return c
}

// formatChannel is the reverse of parseChannel.
func formatChannel(c fbc.Channel) string {
	var entries []string
	for _, e := range c.Entries {
		text := e.Name
		if e.Replaces != "" {
			text += " ^" + e.Replaces
		}
		for _, name := range e.Skips {
			text += " ~" + name
		}
		entries = append(entries, strings.TrimSpace(text+" "+e.SkipRange))
	}
	return strings.Join(entries, "; ")
}

func TestWithout(t *testing.T) {
	for _, test := range []struct{ name, channel, remove, want string }{
		{"nothing", "a; b ^a", "", "a; b ^a"},
		{"the middle", "a; b ^a; c ^b", "b", "a; c ^a ~b"},
		{"the tail stays an edge", "a; b ^a; c ^b", "a", "b ^a; c ^b"},
		{"the head", "a; b ^a; c ^b", "c", "a; b ^a"},
		{"two in a row", "a; b ^a; c ^b; d ^c", "bc", "a; d ^a ~b ~c"},
		{"everything", "a; b ^a", "ab", ""},
		{"a range is inherited", "a; b ^a <1.0.0; c ^b >=2.0.0", "b", "a; c ^a ~b >=2.0.0 || <1.0.0"},
		{"skips are inherited", "a; b; c ^a ~b; d ^c", "c", "a; b; d ^a ~b ~c"},
		{"a skipped entry passes on its skips", "a; b ~a; c ~b", "b", "a; c ~b ~a"},
		{"a tail's edge to a missing entry", "b ^a; c ^b", "b", "c ^b ~a"},
		{"the new head continues the chain", "a; b; c ^a ~b", "c", "a; b ^a"},
		{"the new head skips what is stranded", "a; b; c ^b ~a", "c", "a; b ~a"},
		{"the new head keeps its old edge", "b; c ^a; d ^b ~c", "d", "b; c ^b ~a"},
	} {
		t.Run(test.name, func(t *testing.T) {
			channel := parseChannel(test.channel)
			isRemoved := func(name string) bool { return strings.Contains(test.remove, name) }
			got := RemoveEntries(channel, isRemoved, func(name string) int { return strings.Index("abcd", name) })
			if formatChannel(got) != test.want {
				t.Errorf("got %q, want %q", formatChannel(got), test.want)
			}
			if formatChannel(channel) != test.channel {
				t.Errorf("the argument was changed to %q", formatChannel(channel))
			}
		})
	}
}

func TestHeads(t *testing.T) {
	for channel, want := range map[string][]int{
		"a":           {0},
		"b ^a; a":     {0},
		"a; b ~a":     {1},
		"a; b <9.0.0": {0, 1},
		"a ^b; b ^a":  nil,
	} {
		if got := Heads(parseChannel(channel)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", channel, got, want)
		}
	}
}

func TestMembers(t *testing.T) {
	c := &fbc.Catalog{Channels: []fbc.Channel{parseChannel("c ^b; b ^x"), parseChannel("a; c ^a")}}
	if got := Members(c); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v", got)
	}
}

func TestWiden(t *testing.T) {
	for _, test := range []struct{ written, more, want string }{
		{"", "", ""},
		{"", "1.0.0", "1.0.0"},
		{">= 1.0.0  <2.0.0", "", ">= 1.0.0  <2.0.0"},
		{">= 1.0.0  <2.0.0", "1.5.0", ">= 1.0.0  <2.0.0"},
		{">=1.0.0 <2.0.0", "0.9.0", ">=1.0.0 <2.0.0 || 0.9.0"},
		{"soon", "0.9.0", "0.9.0"},
		{"<1.0.0", "soon", "<1.0.0"},
	} {
		if got := WidenSkipRange(test.written, test.more); got != test.want {
			t.Errorf("Widen(%q, %q) = %q, want %q", test.written, test.more, got, test.want)
		}
	}
}
