package version

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// partialVersion is a version as someone typed it, perhaps with numbers left out.
// "2" stands for a whole major version, and "2.4" for a whole minor version.
type partialVersion struct {
	version   Version
	precision int // how many of the three numbers were given
}

var partialPattern = regexp.MustCompile(`^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?((?:\.[xX*]){0,2})([-+].+)?$`)

func parsePartial(text string) (partialVersion, error) {
	text = strings.TrimSpace(text)
	match := partialPattern.FindStringSubmatch(text)
	if match == nil {
		return partialVersion{}, fmt.Errorf("%q is not a version", text)
	}
	var numbers [3]uint64
	precision := 0
	for ; precision < 3 && match[precision+1] != ""; precision++ {
		digits := match[precision+1]
		// Parse only 63 bits, so that adding 1 cannot overflow.
		n, err := strconv.ParseUint(digits, 10, 63)
		if err != nil {
			return partialVersion{}, fmt.Errorf("the number %s in %q is too large", digits, text)
		}
		if len(digits) > 1 && digits[0] == '0' {
			return partialVersion{}, fmt.Errorf("the number %s in %q has a leading zero", digits, text)
		}
		numbers[precision] = n
	}
	wildcards := len(match[4]) / len(".x")
	suffix := match[5]
	if precision+wildcards > 3 || suffix != "" && precision < 3 {
		return partialVersion{}, fmt.Errorf("%q is not a version", text)
	}
	v, err := semver.Parse(fmt.Sprintf("%d.%d.%d%s", numbers[0], numbers[1], numbers[2], suffix))
	if err != nil {
		return partialVersion{}, fmt.Errorf("%q is not a version: %w", text, err)
	}
	return partialVersion{version: v, precision: precision}, nil
}

// first returns the lowest version that p stands for.
func (p partialVersion) first() Version {
	v := p.version
	if IsPrerelease(v) {
		v.Build = nil
		return v
	}
	return releaseStart(v.Major, v.Minor, v.Patch)
}

// after returns the lowest version above all those that p stands for.
func (p partialVersion) after() Version {
	v := p.version
	switch {
	case IsPrerelease(v):
		v.Pre = append(slices.Clone(v.Pre), semver.PRVersion{IsNum: true})
		v.Build = nil
		return v
	case p.precision == 1:
		return releaseStart(v.Major+1, 0, 0)
	case p.precision == 2:
		return releaseStart(v.Major, v.Minor+1, 0)
	}
	return releaseStart(v.Major, v.Minor, v.Patch+1)
}

func (p partialVersion) set() Set { return Set{spans: []span{{from: p.first(), below: p.after()}}} }

func (p partialVersion) String() string {
	switch p.precision {
	case 1:
		return fmt.Sprintf("%d.x", p.version.Major)
	case 2:
		return MinorOf(p.version).String()
	}
	return p.version.String()
}

// last returns the span's inclusive upper end: the partial version whose after()
// is s.below. Its precision is 0 if there is none. For example, no version is the
// last one below 2.0.0-rc.1.
func (s span) last() partialVersion {
	v := s.below
	switch {
	case s.open || !IsPrerelease(v):
		return partialVersion{}
	case !isReleaseStart(v):
		if end := v.Pre[len(v.Pre)-1]; !end.IsNum || end.VersionNum != 0 {
			return partialVersion{}
		}
		v.Pre = v.Pre[:len(v.Pre)-1]
		return partialVersion{v, 3}
	case v.Patch > 0:
		return partialVersion{Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch - 1}, 3}
	case v.Minor > 0:
		return partialVersion{Version{Major: v.Major, Minor: v.Minor - 1}, 2}
	}
	return partialVersion{Version{Major: v.Major - 1}, 1}
}
