package version

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	partSeparator      = regexp.MustCompile(`,|\|\|`)
	openEndPattern     = regexp.MustCompile(`(?i)\s*(\+|\s(and|or)\s+(higher|later|newer|above|up))$`)
	rangeSeparator     = regexp.MustCompile(`\s*(\.\.|–|—)\s*|\s+(-|to)\s+`)
	hyphenRangePattern = regexp.MustCompile(`^([vV]?\d+\.[\d.xX*]+)-([vV]?\d+\.[\d.xX*]+)$`)
	comparisonPattern  = regexp.MustCompile(`^(>=|<=|>|<|==?)\s*([^\s<>=]+)\s*`)
)

// ParseSet reads a comma-separated list of versions and ranges, such as
// "..1.54, 1.87, 2.4..2.8, 2.26+". Ends are included, and "1.87" stands for
// all its patches. Also understood are "v1.24", "1.24.x", "2.21-2.33",
// ">=1.10.0 <1.20.0", "2.26 and higher" and "*".
func ParseSet(text string) (Set, error) {
	if strings.TrimSpace(text) == "" {
		return Set{}, errors.New("the version set is empty")
	}
	var spans []span
	var previous string
	var previousSet Set
	for _, part := range partSeparator.Split(text, -1) {
		part = strings.TrimSpace(part)
		set, err := parsePart(part)
		if err != nil {
			return Set{}, err
		}
		// Other tools read ">=1.10, <1.20" as one range. Here it would mean every version.
		bothCompare := comparisonPattern.MatchString(previous) && comparisonPattern.MatchString(part)
		if bothCompare && previousSet.Union(set).complement().IsEmpty() {
			return Set{}, fmt.Errorf("a comma joins parts, so %q holds every version; for one range write %q",
				previous+", "+part, previous+" "+part)
		}
		spans = append(spans, set.spans...)
		previous, previousSet = part, set
	}
	return newSet(spans), nil
}

// parsePart reads one of the comma-separated parts of a set.
func parsePart(part string) (Set, error) {
	switch {
	case part == "":
		return Set{}, errors.New("a comma has no version beside it")
	case part == "*":
		return All(), nil
	case strings.ContainsAny(part[:1], "^~!"):
		return Set{}, fmt.Errorf("tools disagree on what %q means; write both ends as A..B", part)
	case comparisonPattern.MatchString(part):
		return parseComparisons(part)
	case openEndPattern.MatchString(part):
		return parseInterval(part, openEndPattern.ReplaceAllString(part, ""), "")
	}
	if ends := rangeSeparator.Split(part, 2); len(ends) == 2 {
		return parseInterval(part, ends[0], ends[1])
	}
	if ends := hyphenRangePattern.FindStringSubmatch(part); ends != nil {
		set, err := parseInterval(part, ends[1], ends[2])
		// 1.0.0-0.3 runs backwards as a range, but is a valid prerelease.
		if _, notVersion := parsePartial(part); err == nil || notVersion != nil {
			return set, err
		}
	}
	return parseInterval(part, part, part)
}

// parseInterval reads the two ends of a range, either of which may be empty. part is for error messages.
func parseInterval(part, first, last string) (Set, error) {
	if first == "" && last == "" {
		return Set{}, fmt.Errorf("%q has no version at either end", part)
	}
	interval := span{from: releaseStart(0, 0, 0), open: last == ""}
	if first != "" {
		p, err := parseBound(first)
		if err != nil {
			return Set{}, err
		}
		interval.from = p.first()
	}
	if last != "" {
		p, err := parseBound(last)
		if err != nil {
			return Set{}, err
		}
		interval.below = p.after()
	}
	set := newSet([]span{interval})
	if set.IsEmpty() {
		return Set{}, fmt.Errorf("the range %q runs backwards", part)
	}
	return set, nil
}

// parseComparisons reads comparisons that must all be true, such as ">=1.10.0 <1.20.0".
func parseComparisons(part string) (Set, error) {
	set := All()
	for rest := part; rest != ""; {
		match := comparisonPattern.FindStringSubmatch(rest)
		if match == nil {
			return Set{}, fmt.Errorf("%q in %q is not a comparison such as <1.20.0", rest, part)
		}
		p, err := parseBound(match[2])
		if err != nil {
			return Set{}, err
		}
		set = set.Intersect(comparisonSet(match[1], p))
		rest = rest[len(match[0]):]
	}
	if set.IsEmpty() {
		return Set{}, fmt.Errorf("no version satisfies %q", part)
	}
	return set, nil
}

// comparisonSet returns the versions that satisfy one comparison.
func comparisonSet(operator string, p partialVersion) Set {
	switch operator {
	case ">=":
		return AtLeast(p.first())
	case ">":
		return AtLeast(p.after())
	case "<=":
		return Below(p.after())
	case "<":
		return Below(p.first())
	}
	return p.set()
}

// parseBound reads one end of a range, which must not have build metadata.
func parseBound(text string) (partialVersion, error) {
	p, err := parsePartial(text)
	if err == nil && len(p.version.Build) > 0 {
		return partialVersion{}, fmt.Errorf(
			"%q has build metadata, which OLM's ranges ignore; leave out the + and what follows",
			text,
		)
	}
	return p, err
}
