package version

import (
	"slices"
	"testing"

	"github.com/blang/semver/v4"
)

func probes() (versions []semver.Version) {
	for _, core := range []string{"0.0.0", "0.9.0", "1.0.0", "1.0.1", "1.1.0", "1.2.0", "1.2.5", "1.3.0", "2.0.0", "3.0.0"} {
		for _, suffix := range []string{"", "-0", "-a", "-a.0", "-a.1", "+b"} {
			versions = append(versions, semver.MustParse(core+suffix))
		}
	}
	return versions
}

func samples() []string {
	return []string{
		">=1.0.0 <1.2.0",
		"<1.0.0 || >2.0.0",
		"1.x",
		"1.x.x",
		"~1.2.x",
		"^1.x",
		"!=1.2.x",
		"<=1.2.x",
		">1.x",
		"1.0.0 - 2.0.0",
		"!1.0.1",
		"> 1.0.0-a <= 1.2.0+b",
		">=1.0.0-a.x",
		"1.0.0 || || 2.0.0",
		"1.0.0 || a || 2.0.0",
		"<v1.0.0",
		"",
	}
}

// FuzzParseOLMRange compares the spans with the library that OLM asks.
func FuzzParseOLMRange(f *testing.F) {
	for _, text := range samples() {
		f.Add(text, "1.0.0")
	}
	versions := probes()
	f.Fuzz(func(t *testing.T, text, probe string) {
		spans, err := ParseOLMRange(text)
		if err != nil {
			return
		}
		holds := semver.MustParseRange(text)
		extra, _ := semver.Parse(probe)
		for _, v := range append(slices.Clip(versions), extra) {
			if spans.Contains(v) != holds(v) {
				t.Fatalf("%q became %q, which is wrong about %s", text, spans, v)
			}
		}
	})
}

func TestIndexFindsTheFirstRange(t *testing.T) {
	var ranges []Set
	for _, text := range samples() {
		spans, _ := ParseOLMRange(text)
		ranges = append(ranges, spans)
	}
	for releaseStart := range ranges {
		index := NewIndex(ranges[releaseStart:])
		for _, v := range probes() {
			want := slices.IndexFunc(ranges[releaseStart:], func(r Set) bool { return r.Contains(v) })
			if got, _ := index.First(v); got != want {
				t.Errorf("from range %d, %s is first held by %d, want %d", releaseStart, v, got, want)
			}
		}
	}
}
