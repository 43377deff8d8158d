package published

import (
	"strings"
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

func TestHubIndex(t *testing.T) {
	entry := func(name, v, channels, replaces string, skips ...string) HubEntry {
		return HubEntry{
			Name:     name,
			Version:  semver.MustParse(v),
			Channels: strings.Fields(channels),
			Replaces: replaces,
			Skips:    skips,
		}
	}
	a, b := entry("a", "1.0.0", "stable", ""), entry("b", "1.1.0", "fast", "a")
	c, d := entry("c", "1.2.0", "stable", "a"), entry("d", "2.0.0", "fast", "c", "b")
	orphan := entry("orphan", "1.0.5", "stable", "")
	a.DefaultChannel, c.DefaultChannel = "fast", "stable"
	for mode, want := range map[HubMode]string{
		ReplacesMode: "default stable | fast: a; b ^a; c ^a; d ^c ~b | stable: a; c ^a",
		SemverMode:   "default stable | fast: b; d ^b | stable: a; orphan ^a; c ^orphan",
	} {
		without := HubIndex{Mode: mode}.With(d).With(a).With(orphan).With(c)
		index := without.With(b)
		if got := formatCatalog(index.Catalog("demo", nil)); got != want {
			t.Errorf("%s: got %q, want %q", mode, got, want)
		}
		if _, found := without.Find("b"); found {
			t.Errorf("%s: With changed its receiver", mode)
		}
		if head, _ := index.Head("stable"); head.Name != "c" {
			t.Errorf("%s: the head of stable is %q", mode, head.Name)
		}
		if _, found := index.Head("beta"); found {
			t.Errorf("%s: a channel that no bundle names has a head", mode)
		}
	}
	if got := (HubIndex{}).With(a).DefaultChannel(); got != "stable" {
		t.Errorf("the only channel must be the default, and got %q", got)
	}
	loop := HubIndex{Mode: ReplacesMode}.With(entry("a", "1.0.0", "stable", "c")).With(c)
	if got := loop.Members("stable"); len(got) != 2 {
		t.Errorf("a loop of replaces gave %v", got)
	}
}
