package yamledit

import (
	"regexp"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// withLineEnds serves a file whose lines end in more than one way. Each line
// that stayed ends as it did in saved, and each new one like its neighbour.
func withLineEnds(edited, original string, saved []byte) string {
	ends := lineEnd.FindAll(saved, -1)
	lines := strings.SplitAfter(edited, "\n")
	for _, op := range difflib.NewMatcher(strings.SplitAfter(original, "\n"), lines).GetOpCodes() {
		for j := op.J1; j < op.J2; j++ {
			i := min(op.I1+j-op.J1, max(op.I1, op.I2-1), len(ends)-1)
			if line, ended := strings.CutSuffix(lines[j], "\n"); ended {
				lines[j] = line + string(ends[i])
			}
		}
	}
	return strings.Join(lines, "")
}
