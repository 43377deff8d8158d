package scaffold

import (
	"testing"

	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestChannelPattern(t *testing.T) {
	for name, want := range map[string]string{
		"stable":        "stable",
		"stable-1.25":   "stable-{operator}",
		"v1.25.x":       "v{operator}.x",
		"stable-v1":     "stable-v{major}",
		"1.x":           "{major}.x",
		"stable-1.24":   "stable-1.24",
		"v1alpha1":      "v1alpha1",
		"release-4.1.2": "release-4.1.2",
	} {
		if got := channelPattern(name, version.Version{Major: 1, Minor: 25, Patch: 3}); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
