package textutil

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A diff is for people to read, so it is cut off at these limits.
const (
	maxDiffLines = 200
	maxDiffWidth = 200
)

// UnifiedDiff shows how a file differs from what it should hold. It returns "" if they are equal.
func UnifiedDiff(path string, have, want []byte) string {
	// The first line only repeats the two names.
	_, unified, _ := strings.Cut(string(diff.Diff(path, have, path+" (expected)", want)), "\n")
	lines := slices.Collect(strings.Lines(unified))
	var shown strings.Builder
	for i, line := range lines {
		if i == maxDiffLines {
			shown.WriteString("... (any further differences are not shown)\n")
			break
		}
		if len(line) > maxDiffWidth {
			line = excerpt(line, firstDifference(line, counterparts(lines, i)))
		}
		shown.WriteString(line)
	}
	return shown.String()
}

// counterparts returns the lines that replace lines[i], or that it replaces. They are the lines with the other
// sign in the same run of changes.
func counterparts(lines []string, i int) []string {
	isChange := func(line string) bool { return line[0] == '-' || line[0] == '+' }
	if !isChange(lines[i]) {
		return nil
	}
	start, end := i, i
	for start > 0 && isChange(lines[start-1]) {
		start--
	}
	for end < len(lines) && isChange(lines[end]) {
		end++
	}
	return slices.DeleteFunc(slices.Clone(lines[start:end]), func(other string) bool { return other[0] == lines[i][0] })
}

// firstDifference returns the offset at which line parts from the most similar of others, not counting the sign.
func firstDifference(line string, others []string) int {
	furthest := 0
	for _, other := range others {
		at := 1
		for at < min(len(line), len(other)) && line[at] == other[at] {
			at++
		}
		furthest = max(furthest, at)
	}
	return furthest
}

// excerpt shortens a line so that it shows its start, which usually has the key, and the text around an offset.
func excerpt(line string, offset int) string {
	const head, lead = maxDiffWidth / 4, maxDiffWidth / 4
	line = strings.TrimSuffix(line, "\n")
	if offset > maxDiffWidth-lead {
		line = line[:head] + "..." + line[offset-lead:]
	}
	if len(line) > maxDiffWidth {
		line = line[:maxDiffWidth] + "..."
	}
	return strings.ToValidUTF8(line, "") + "\n"
}
