package version

import (
	"slices"
	"strings"
)

// String writes the set in the matrix's notation, such as "1.87, 2.4..2.8".
func (s Set) String() string {
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		parts[i] = p.String()
	}
	return strings.Join(parts, ", ")
}

// MarshalText returns the same text as [Set.String].
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// String writes the span in the shortest form that [ParseSet] reads back unchanged.
func (s span) String() string {
	first := partialVersion{s.from, 3}
	if isReleaseStart(s.from) {
		first.version.Pre = nil
		if s.from.Patch == 0 {
			first.precision = 2
		}
	}
	last := s.last()
	switch {
	case s.open && isLowest(s.from):
		return "*"
	case s.open:
		return first.String() + "+"
	case last.precision == 0:
		return ">=" + first.String() + " <" + s.below.String()
	case last.first().EQ(s.from):
		return last.String()
	case isLowest(s.from):
		return ".." + last.String()
	}
	if last.precision == 3 {
		first.precision = 3
	}
	return first.String() + ".." + last.String()
}

// Describe lists some releases briefly, as in "1.87.0, 2.4.0..2.8.0". Releases that
// are neighbours in all, which must be sorted, are written as one range.
func Describe(some, all []Version) string {
	chosen := make(map[string]bool, len(some))
	for _, v := range some {
		chosen[v.String()] = true
	}
	names := slices.Compact(Strings(all))
	var runs []string
	for i := 0; i < len(names); i++ {
		if !chosen[names[i]] {
			continue
		}
		first := i
		for i+1 < len(names) && chosen[names[i+1]] {
			i++
		}
		if first == i {
			runs = append(runs, names[i])
		} else {
			runs = append(runs, names[first]+".."+names[i])
		}
	}
	return strings.Join(runs, ", ")
}
