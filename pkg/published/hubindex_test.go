package published

import (
	"testing"

	"github.com/blang/semver/v4"
)

func TestOnlyAReadableSkipRangeIsAnEdge(t *testing.T) {
	from := HubEntry{Name: "meshlens.v1.1.0", Version: semver.MustParse("1.1.0")}
	for skipRange, want := range map[string]bool{
		">=1.0.0 <1.2.0":       true,
		"<1.0.0 || >=1.1.0":    true,
		"<1.1.0":               false,
		"":                     false,
		"soon":                 false,
		"<1.0.0 || || >=1.1.0": false,
	} {
		if got := (HubEntry{SkipRange: skipRange}).Accepts(from); got != want {
			t.Errorf("%q: got %v", skipRange, got)
		}
	}
}
