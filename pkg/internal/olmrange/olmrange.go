// Package olmrange turns a skipRange, read exactly as OLM reads it, into spans
// of versions, so that many ranges can be searched without trying each.
package olmrange

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/blang/semver/v4"
)

// maxLength is the longest range that is read.
const maxLength = 8 << 10

// Span is the versions from From up to, but not including, Below.
type Span struct {
	From, Below semver.Version
	// Open is set if there is no upper end.
	Open bool
}

// Range is sorted spans that do not touch. It ignores build metadata.
type Range []Span

// lowest returns the version that sorts below all others.
func lowest() semver.Version { return semver.Version{Pre: []semver.PRVersion{{IsNum: true}}} }

// Parse reads a range. OLM's library gives only a yes-or-no function, whose
// answer can change only at a version that the text names; so it is asked there.
func Parse(text string) (Range, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", maxLength>>10)
	}
	holds, err := semver.ParseRange(text)
	if err != nil {
		return nil, err
	}
	if hasEmptyAlternative(text) {
		return nil, errors.New(`there is nothing between two "||"`)
	}
	var spans Range
	inside := false
	for _, cut := range cuts(text) {
		switch now := holds(cut); {
		case now && !inside:
			spans, inside = append(spans, Span{From: cut, Open: true}), true
		case !now && inside:
			spans[len(spans)-1].Below, spans[len(spans)-1].Open, inside = cut, false, false
		}
	}
	return spans, nil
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
	points, wild := []semver.Version{lowest()}, strings.Contains(text, "x")
	for _, word := range strings.Fields(text) {
		word = word[max(0, strings.IndexFunc(word, unicode.IsDigit)):]
		if v, err := semver.Parse(word); err == nil {
			v.Build = nil
			points = append(points, v, After(v))
		}
		if !wild {
			continue
		}
		if word = strings.Replace(strings.Replace(word, ".x.x", ".x", 1), ".x", ".0", 1); strings.Count(word, ".") == 1 {
			word += ".0"
		}
		if v, err := semver.Parse(word); err == nil {
			v.Build = nil
			points = append(points, v, After(v), semver.Version{Major: v.Major, Minor: v.Minor + 1, Patch: v.Patch, Pre: v.Pre}, semver.Version{Major: v.Major + 1})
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

// String writes the range with plain bounds.
func (r Range) String() string {
	if len(r) == 0 {
		return "<" + lowest().String()
	}
	parts := make([]string, len(r))
	for i, s := range r {
		if parts[i] = ">=" + s.From.String(); !s.Open {
			parts[i] += " <" + s.Below.String()
		}
	}
	return strings.Join(parts, " || ")
}

// Contains reports whether the range holds v.
func (r Range) Contains(v semver.Version) bool {
	return slices.ContainsFunc(r, func(s Span) bool { return v.GTE(s.From) && (s.Open || v.LT(s.Below)) })
}

// Within returns the bounds of the part of a sorted list of n versions that the span holds.
func (s Span) Within(n int, at func(int) semver.Version) (from, to int) {
	from, to = sort.Search(n, func(i int) bool { return at(i).GTE(s.From) }), n
	if !s.Open {
		to = sort.Search(n, func(i int) bool { return at(i).GTE(s.Below) })
	}
	return from, to
}
