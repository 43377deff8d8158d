package version

import (
	"slices"
	"strings"
)

// String gives the set in the matrix's notation, such as "1.87, 2.4..2.8".
func (s Set) String() string {
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		parts[i] = p.String()
	}
	return strings.Join(parts, ", ")
}

// MarshalText is [Set.String].
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s span) String() string {
	first := point{s.from, 3}
	if isStart(s.from) {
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

// Describe names some releases briefly, as runs within all, which is sorted:
// "1.87.0, 2.4.0..2.8.0".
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
