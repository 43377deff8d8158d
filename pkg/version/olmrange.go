package version

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/blang/semver/v4"
)

// maxOLMRangeLength is the length, in bytes, of the longest range that [ParseOLMRange] accepts.
const maxOLMRangeLength = 8 << 10

// ParseOLMRange reads a skipRange or a dependency's range exactly as OLM does.
//
// OLM's library only provides a function that says whether a version is in the
// range. Its answer can change only at a version that the text names, so the set
// is found by calling it for each of those.
func ParseOLMRange(text string) (Set, error) {
	if len(text) > maxOLMRangeLength {
		return Set{}, fmt.Errorf("it is longer than the limit of %d KiB", maxOLMRangeLength>>10)
	}
	inRange, err := semver.ParseRange(text)
	if err != nil {
		return Set{}, err
	}
	if hasEmptyAlternative(text) {
		return Set{}, errors.New(`there is nothing between two "||"`)
	}
	var spans []span
	wasInside := false
	for _, bound := range possibleBounds(text) {
		inside := inRange(bound)
		switch {
		case inside && !wasInside:
			spans = append(spans, span{from: bound, open: true})
		case !inside && wasInside:
			last := &spans[len(spans)-1]
			last.below, last.open = bound, false
		}
		wasInside = inside
	}
	return Set{spans: spans}, nil
}

// hasEmptyAlternative detects a range such as "a || || b", which OLM's library parses
// and later panics on. Like the library, it ignores words of one character.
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

// possibleBounds returns, in order, every version at which an OLM range may start
// or end. It may return more versions than necessary, which does no harm.
func possibleBounds(text string) []semver.Version {
	bounds := []semver.Version{releaseStart(0, 0, 0)}
	hasWildcard := strings.Contains(text, "x")
	for _, word := range strings.Fields(text) {
		word = word[max(0, strings.IndexFunc(word, unicode.IsDigit)):]
		if v, err := semver.Parse(word); err == nil {
			v.Build = nil
			bounds = append(bounds, v, After(v))
		}
		if !hasWildcard {
			continue
		}
		if v, err := semver.Parse(wildcardsToZero(word)); err == nil {
			v.Build = nil
			nextMinor := semver.Version{Major: v.Major, Minor: v.Minor + 1, Patch: v.Patch, Pre: v.Pre}
			nextMajor := semver.Version{Major: v.Major + 1}
			bounds = append(bounds, v, After(v), nextMinor, nextMajor)
		}
	}
	slices.SortFunc(bounds, semver.Version.Compare)
	return slices.CompactFunc(bounds, semver.Version.Equals)
}

// wildcardsToZero turns 1.x and 1.x.x into 1.0.0, in the same steps as OLM's library.
func wildcardsToZero(word string) string {
	word = strings.Replace(word, ".x.x", ".x", 1)
	word = strings.Replace(word, ".x", ".0", 1)
	if strings.Count(word, ".") == 1 {
		word += ".0"
	}
	return word
}

// OLMString writes the set with plain bounds, to show how OLM has read a range.
// Use [Set.SkipRange] for a range that OLM is to read.
func (s Set) OLMString() string {
	if s.IsEmpty() {
		return "<" + releaseStart(0, 0, 0).String()
	}
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		parts[i] = ">=" + p.from.String()
		if !p.open {
			parts[i] += " <" + p.below.String()
		}
	}
	return strings.Join(parts, " || ")
}

// SkipRange writes the set as a range that OLM reads with the same meaning. It
// returns "" if there is nothing to write.
//
// OLM treats an "x" anywhere in a bound as a wildcard, so a bound such as 1.2.0-fix
// is moved inwards to the nearest release. lost holds the versions that this leaves out.
func (s Set) SkipRange() (text string, lost Set) {
	var parts []string
	var kept []span
	narrowed := false
	for _, p := range s.spans {
		if strings.Contains(p.from.String(), "x") {
			p.from.Pre = nil
			narrowed = true
		}
		if !p.open && strings.Contains(p.below.String(), "x") {
			p.below = releaseStart(p.below.Major, p.below.Minor, p.below.Patch)
			narrowed = true
		}
		switch {
		case p.open:
			parts = append(parts, ">="+p.from.String())
		case p.from.GTE(p.below):
			continue
		default:
			parts = append(parts, ">="+p.from.String()+" <"+p.below.String())
		}
		kept = append(kept, p)
	}
	if narrowed {
		lost = s.Without(newSet(kept))
	}
	return strings.Join(parts, " || "), lost
}
