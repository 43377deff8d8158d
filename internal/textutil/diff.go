// Package drift shows how a file differs from what it should hold.
package textutil

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

const (
	contextLines = 3
	// maxCompared bounds the matching, which is quadratic at worst.
	maxCompared = 5000
	maxShown    = 200
	maxWidth    = 200
)

// UnifiedDiff returns a unified diff for people to read, cut short where it is
// long, or "" if the texts are equal.
func UnifiedDiff(path string, have, want []byte) string {
	if bytes.Equal(have, want) {
		return ""
	}
	before, after := slices.Collect(strings.Lines(string(have))), slices.Collect(strings.Lines(string(want)))
	offset := max(0, commonPrefix(before, after)-contextLines)
	before, after = before[offset:], after[offset:]
	cut := max(len(before), len(after)) > maxCompared
	before, after = before[:min(len(before), maxCompared)], after[:min(len(after), maxCompared)]

	shown := []string{"--- " + path, "+++ " + path + " (expected)"}
	for _, hunk := range difflib.NewMatcher(before, after).GetGroupedOpCodes(contextLines) {
		first, last := hunk[0], hunk[len(hunk)-1]
		if cut && len(shown) > 2 && (last.I2 == maxCompared || last.J2 == maxCompared) {
			break // this hunk may be made by the cut alone
		}
		shown = append(
			shown,
			fmt.Sprintf(
				"@@ -%d,%d +%d,%d @@",
				offset+first.I1+1,
				last.I2-first.I1,
				offset+first.J1+1,
				last.J2-first.J1,
			),
		)
		for _, op := range hunk {
			if op.Tag == 'e' {
				shown = appendMarked(shown, " ", before[op.I1:op.I2])
				continue
			}
			shown = appendMarked(appendMarked(shown, "-", before[op.I1:op.I2]), "+", after[op.J1:op.J2])
		}
	}
	if cut || len(shown) > maxShown {
		shown = append(shown[:min(len(shown), maxShown)], "... (any further differences are not shown)")
	}
	return strings.Join(shown, "\n") + "\n"
}

func commonPrefix(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func appendMarked(shown []string, mark string, lines []string) []string {
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\n")
		if len(line) > maxWidth {
			line = strings.ToValidUTF8(line[:maxWidth], "") + "..."
		}
		shown = append(shown, mark+line)
	}
	return shown
}
