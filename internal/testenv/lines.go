package testenv

import (
	"slices"
	"strings"
	"testing"
)

// OnlyAdds checks that each file still has all of its lines, in their order.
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
