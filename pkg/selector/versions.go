package selector

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numbers are a version's major, minor and patch. What follows them is left
// out: a prerelease counts as its release, and so does a vendor's build.
type numbers [3]uint64

func (a numbers) below(b numbers) bool {
	for i := range a {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

// interval holds both of its ends. "1.24" is every patch of that minor.
type interval struct{ first, last numbers }

func everything() interval {
	return interval{last: numbers{math.MaxUint64, math.MaxUint64, math.MaxUint64}}
}

var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+))?)?(?:\.[xX*]){0,2}(?:[-+_.][0-9A-Za-z][-+_.0-9A-Za-z]*)?$`,
)

// parseVersion takes a major alone only if it is told to.
func parseVersion(text string, majors bool) (interval, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil || !majors && match[2] == "" && !strings.Contains(text, ".x") {
		return interval{}, fmt.Errorf("%q is not a version such as 1.24 or 1.24.3", text)
	}
	v := everything()
	for i, digits := range match[1:] {
		if digits == "" {
			break
		}
		n, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return interval{}, fmt.Errorf("a number in %q is too large", text)
		}
		v.first[i], v.last[i] = n, n
	}
	return v, nil
}

// parseRanges reads parts joined by commas: "A", "A..B", "A+", "..B" or "*".
func parseRanges(text string) ([]interval, error) {
	if text == "" {
		return nil, nil
	}
	var ranges []interval
	for _, part := range strings.Split(text, ",") {
		r, err := parseRange(strings.TrimSpace(part))
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func parseRange(part string) (interval, error) {
	r := everything()
	if part == "*" {
		return r, nil
	}
	if strings.HasSuffix(part, "+") {
		part = strings.TrimSuffix(part, "+") + ".."
	}
	ends := strings.SplitN(part, "..", 2)
	if len(ends) == 1 || part == ".." {
		return parseVersion(part, true)
	}
	for i, end := range ends {
		if end == "" {
			continue
		}
		v, err := parseVersion(end, true)
		if err != nil {
			return r, err
		}
		if i == 0 {
			r.first = v.first
		} else {
			r.last = v.last
		}
	}
	return r, nil
}

// meets reports whether v overlaps ranges that [Table.Validate] has passed.
func (v interval) meets(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.last.below(r.first) && !r.last.below(v.first) {
			return true
		}
	}
	return false
}

// within reports whether one of such ranges holds all of v.
func (v interval) within(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.first.below(r.first) && !r.last.below(v.last) {
			return true
		}
	}
	return false
}
