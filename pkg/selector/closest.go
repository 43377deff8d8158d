package selector

import "strings"

// closest returns the name that a mistyped value most likely meant, or "".
// Of equally close names the earlier wins.
func closest(typed string, names []string) string {
	const farthest = 4 // two slips
	best, bestScore := "", farthest+1
	for _, name := range names {
		if score := remoteness(bare(typed), bare(name)); score < bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func bare(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
}

// remoteness counts two for each slip. A name that only lacks or adds an
// ending, as v2.4 does for v2.40 or v2.4.1, is closer than any other slip.
func remoteness(typed, name string) int {
	const far = 100
	short, long := typed, name
	if len(short) > len(long) {
		short, long = long, short
	}
	ending := strings.TrimPrefix(long, short)
	switch {
	case typed == name:
		return 0
	case ending != long && (len(ending) == 1 || ending[0] == '.' || ending[0] == '-'):
		return 1
	case len(long)-len(short) > 2:
		return far
	}
	// In a short name, two slips make another version rather than a typo.
	if n := slips(typed, name); n == 1 || len(short) > 5 {
		return 2 * n
	}
	return far
}

// slips counts letters that are added, lost, changed or swapped, up to 3.
func slips(a, b string) int {
	for n := 0; n < 3; n++ {
		if within(a, b, n) {
			return n
		}
	}
	return 3
}

func within(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b, n-1) || within(a, b[1:], n-1) || within(a[1:], b[1:], n-1) ||
		swapped && within(a[2:], b[2:], n-1)
}
