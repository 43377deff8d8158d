package selector

import "strings"

// closest returns the name that a mistyped value most likely meant, or "".
// Of equally close names it returns the first.
func closest(typed string, names []string) string {
	const maxScore = 4 // two edits
	best, bestScore := "", maxScore+1
	for _, name := range names {
		if score := typoScore(normalize(typed), normalize(name)); score < bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

func normalize(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "v")
}

// typoScore says how far a typed value is from a name, counting 2 for each edit. A value
// that only lacks or adds an ending, such as v2.40 or v2.4.1 for v2.4, scores 1.
func typoScore(typed, name string) int {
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
	// In a short name, two edits make another version rather than a typo.
	if n := editDistance(typed, name); n == 1 || len(short) > 5 {
		return 2 * n
	}
	return far
}

// editDistance counts the letters that were added, dropped, changed or swapped. It stops counting at 3.
func editDistance(a, b string) int {
	for n := 0; n < 3; n++ {
		if withinEdits(a, b, n) {
			return n
		}
	}
	return 3
}

// withinEdits reports whether at most n edits turn a into b.
func withinEdits(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, n-1) || withinEdits(a, b[1:], n-1) || withinEdits(a[1:], b[1:], n-1) ||
		swapped && withinEdits(a[2:], b[2:], n-1)
}
