package version

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// point is a version as typed: "2" is a whole major, and "2.4" a whole minor.
type point struct {
	version   Version
	precision int // how many of the three numbers were given
}

var pointPattern = regexp.MustCompile(`^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?((?:\.[xX*]){0,2})([-+].+)?$`)

func parsePoint(text string) (point, error) {
	text = strings.TrimSpace(text)
	match := pointPattern.FindStringSubmatch(text)
	if match == nil {
		return point{}, fmt.Errorf("%q is not a version", text)
	}
	var numbers [3]uint64
	precision := 0
	for ; precision < 3 && match[precision+1] != ""; precision++ {
		digits := match[precision+1]
		// 63 bits leave room for the number after it.
		n, err := strconv.ParseUint(digits, 10, 63)
		if err != nil {
			return point{}, fmt.Errorf("the number %s in %q is too large", digits, text)
		}
		if len(digits) > 1 && digits[0] == '0' {
			return point{}, fmt.Errorf("the number %s in %q has a leading zero", digits, text)
		}
		numbers[precision] = n
	}
	wildcards, suffix := len(match[4])/2, match[5]
	if precision+wildcards > 3 || suffix != "" && precision < 3 {
		return point{}, fmt.Errorf("%q is not a version", text)
	}
	v, err := semver.Parse(fmt.Sprintf("%d.%d.%d%s", numbers[0], numbers[1], numbers[2], suffix))
	if err != nil {
		return point{}, fmt.Errorf("%q is not a version: %w", text, err)
	}
	return point{version: v, precision: precision}, nil
}

// first is the lowest version that the point stands for.
func (p point) first() Version {
	v := p.version
	if IsPrerelease(v) {
		v.Build = nil
		return v
	}
	return start(v.Major, v.Minor, v.Patch)
}

// after is the lowest version above all that the point stands for.
func (p point) after() Version {
	v := p.version
	switch {
	case IsPrerelease(v):
		v.Pre, v.Build = append(slices.Clone(v.Pre), semver.PRVersion{IsNum: true}), nil
		return v
	case p.precision == 1:
		return start(v.Major+1, 0, 0)
	case p.precision == 2:
		return start(v.Major, v.Minor+1, 0)
	}
	return start(v.Major, v.Minor, v.Patch+1)
}

func (p point) set() Set { return Set{spans: []span{{from: p.first(), below: p.after()}}} }

func (p point) String() string {
	switch p.precision {
	case 1:
		return fmt.Sprintf("%d.x", p.version.Major)
	case 2:
		return MinorOf(p.version).String()
	}
	return p.version.String()
}

// last is the point whose after is the span's upper end. Its precision is 0
// if there is none: nothing is the last version below 2.0.0-rc.1.
func (s span) last() point {
	v := s.below
	switch {
	case s.open || !IsPrerelease(v):
		return point{}
	case !isStart(v):
		if end := v.Pre[len(v.Pre)-1]; !end.IsNum || end.VersionNum != 0 {
			return point{}
		}
		v.Pre = v.Pre[:len(v.Pre)-1]
		return point{v, 3}
	case v.Patch > 0:
		return point{Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch - 1}, 3}
	case v.Minor > 0:
		return point{Version{Major: v.Major, Minor: v.Minor - 1}, 2}
	}
	return point{Version{Major: v.Major - 1}, 1}
}
