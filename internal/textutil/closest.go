package textutil

import "strings"

// Closest returns the candidate closest to typed, or "" if none is close.
func Closest(typed string, candidates []string) string {
	best, bestDistance := "", min(3, 1+len(typed)/4)+1
	for _, candidate := range candidates {
		if max(len(typed)-len(candidate), len(candidate)-len(typed)) >= bestDistance {
			continue
		}
		if d := distance(strings.ToLower(typed), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// IsNearlyEqual reports whether two texts differ by no more than their capitals and one typing error.
func IsNearlyEqual(a, b string) bool {
	return max(len(a)-len(b), len(b)-len(a)) <= 1 && distance(strings.ToLower(a), strings.ToLower(b)) <= 1
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := previous[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(previous[j]+1, row[j-1]+1, substitution)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}
