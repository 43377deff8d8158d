package textutil

import (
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
	var shown strings.Builder
	count := 0
	for line := range strings.Lines(unified) {
		if count++; count > maxDiffLines {
			shown.WriteString("... (any further differences are not shown)\n")
			break
		}
		if len(line) > maxDiffWidth {
			line = strings.ToValidUTF8(line[:maxDiffWidth], "") + "...\n"
		}
		shown.WriteString(line)
	}
	return shown.String()
}
