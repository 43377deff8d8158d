package version_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestPatches(t *testing.T) {
	for text, want := range map[string]string{
		"1.22..1.24, 1.30+": "",
		"1.24.0":            "1.24.0",
		"1.24.3..1.26":      "1.24.3",
		"1.23..1.24.2":      "1.24.2",
		"1.24.0..1.24.2":    "1.24.0 1.24.2",
		"1.31.0-beta.1":     "1.31.0-beta.1",
	} {
		set, err := version.ParseSet(text)
		if got := strings.Join(version.Strings(set.BoundaryPatches()), " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
