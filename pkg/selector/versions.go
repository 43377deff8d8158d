package selector

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numbers holds a version's major, minor and patch. Any suffix is ignored, so a
// prerelease or a vendor's build counts as its release.
type numbers [3]uint64

func (a numbers) less(b numbers) bool {
	for i := range a {
		if a[i] != b[i] {
			return a[i] < b[i]
		}
	}
	return false
}

// interval is a range of versions that includes both ends. "1.24" is the interval of all its patches.
type interval struct{ first, last numbers }

func allVersions() interval {
	return interval{last: numbers{math.MaxUint64, math.MaxUint64, math.MaxUint64}}
}

var versionPattern = regexp.MustCompile(
	`^[vV]?(\d+)(?:\.(\d+)(?:\.(\d+))?)?(?:\.[xX*]){0,2}(?:[-+_.][0-9A-Za-z][-+_.0-9A-Za-z]*)?$`,
)

// parseVersion returns the versions that a text may mean. It accepts a bare major
// version such as "16" only if allowMajor is set.
func parseVersion(text string, allowMajor bool) (interval, error) {
	match := versionPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil || !allowMajor && match[2] == "" && !strings.Contains(text, ".x") {
		return interval{}, fmt.Errorf("%q is not a version such as 1.24 or 1.24.3", text)
	}
	v := allVersions()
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
	r := allVersions()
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

// overlaps reports whether v overlaps any of the ranges in text, which [Table.Validate] has checked.
func (v interval) overlaps(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.last.less(r.first) && !r.last.less(v.first) {
			return true
		}
	}
	return false
}

// within reports whether one of the ranges in text contains all of v.
func (v interval) within(text string) bool {
	ranges, _ := parseRanges(text)
	for _, r := range ranges {
		if !v.first.less(r.first) && !r.last.less(v.last) {
			return true
		}
	}
	return false
}
