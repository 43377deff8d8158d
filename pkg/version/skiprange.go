package version

import (
	"strings"
)

// SkipRange writes the set as a range that OLM reads with the same meaning,
// or "" if nothing is left to write. OLM takes an "x" anywhere in a bound for
// a wildcard, so a bound such as 1.2.0-fix is moved inwards to the nearest
// release boundary; lost holds the versions which that leaves out.
func (s Set) SkipRange() (text string, lost Set) {
	var parts []string
	var kept []span
	narrowed := false
	for _, p := range s.spans {
		if strings.Contains(p.from.String(), "x") {
			p.from.Pre, narrowed = nil, true
		}
		if !p.open && strings.Contains(p.below.String(), "x") {
			p.below, narrowed = start(p.below.Major, p.below.Minor, p.below.Patch), true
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
