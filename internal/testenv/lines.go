package testenv

import (
	"slices"
	"strings"
	"testing"
)

// OnlyAdds checks that a change has only added lines: each file of before must still have all of its
// lines in after, in the same order. Both maps hold the text of files by name.
func OnlyAdds(t testing.TB, before, after map[string]string) {
	t.Helper()
	for name, text := range before {
		if after[name] == text {
			continue
		}
		rest := strings.SplitAfter(after[name], "\n")
		for line := range strings.Lines(text) {
			i := slices.Index(rest, line)
			if i < 0 {
				t.Errorf("%s loses the line %.200q", name, line)
				break
			}
			rest = rest[i+1:]
		}
	}
}
