package version

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/blang/semver/v4"
)

// maxLength is the longest range that is read.
const maxLength = 8 << 10

// ParseOLMRange reads a skipRange or a dependency's range exactly as OLM does.
//
// OLM's library gives only a function that says whether a version is in the range.
// Its answer can change only at a version that the text names, so the set is
// found by asking it at each of those.
func ParseOLMRange(text string) (Set, error) {
	if len(text) > maxLength {
		return Set{}, fmt.Errorf("it is longer than the limit of %d KiB", maxLength>>10)
	}
	holds, err := semver.ParseRange(text)
	if err != nil {
		return Set{}, err
	}
	if hasEmptyAlternative(text) {
		return Set{}, errors.New(`there is nothing between two "||"`)
	}
	var spans []span
	inside := false
	for _, cut := range cuts(text) {
		switch now := holds(cut); {
		case now && !inside:
			spans, inside = append(spans, span{from: cut, open: true}), true
		case !now && inside:
			spans[len(spans)-1].below, spans[len(spans)-1].open, inside = cut, false, false
		}
	}
	return Set{spans: spans}, nil
}

// hasEmptyAlternative finds "a || || b", which OLM's library parses and then
// panics on. The library drops words of one character.
func hasEmptyAlternative(text string) bool {
	previous := ""
	for word := range strings.SplitSeq(text, " ") {
		if word == "||" && previous == "||" {
			return true
		}
		if len(word) > 1 {
			previous = word
		}
	}
	return false
}

// cuts may name more versions than it must, which does no harm.
func cuts(text string) []semver.Version {
	points, wild := []semver.Version{start(0, 0, 0)}, strings.Contains(text, "x")
	for _, word := range strings.Fields(text) {
		word = word[max(0, strings.IndexFunc(word, unicode.IsDigit)):]
		if v, err := semver.Parse(word); err == nil {
			v.Build = nil
			points = append(points, v, After(v))
		}
		if !wild {
			continue
		}
		if word = strings.Replace(
			strings.Replace(word, ".x.x", ".x", 1),
			".x",
			".0",
			1,
		); strings.Count(
			word,
			".",
		) == 1 {
			word += ".0"
		}
		if v, err := semver.Parse(word); err == nil {
			v.Build = nil
			points = append(
				points,
				v,
				After(v),
				semver.Version{Major: v.Major, Minor: v.Minor + 1, Patch: v.Patch, Pre: v.Pre},
				semver.Version{Major: v.Major + 1},
			)
		}
	}
	slices.SortFunc(points, semver.Version.Compare)
	return slices.CompactFunc(points, semver.Version.Equals)
}

// After returns the version that sorts directly above v.
func After(v semver.Version) semver.Version {
	if len(v.Pre) == 0 {
		v.Patch++
	}
	v.Pre = append(slices.Clip(v.Pre), semver.PRVersion{IsNum: true})
	return v
}

// OLMString writes the set with plain bounds, to show how OLM has read a range.
// Use [Set.SkipRange] for a range that OLM is to read.
func (s Set) OLMString() string {
	if s.IsEmpty() {
		return "<" + start(0, 0, 0).String()
	}
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		if parts[i] = ">=" + p.from.String(); !p.open {
			parts[i] += " <" + p.below.String()
		}
	}
	return strings.Join(parts, " || ")
}
