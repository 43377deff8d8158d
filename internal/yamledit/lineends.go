package yamledit

import (
	"regexp"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// restoreLineEnds handles a file whose lines end in more than one way. edited and original have LF line
// ends, and saved has the real ones. An unchanged line ends as it did in saved, and a new one like its neighbor.
func restoreLineEnds(edited, original string, saved []byte) string {
	ends := lineEnd.FindAll(saved, -1)
	lines := strings.SplitAfter(edited, "\n")
	for _, op := range difflib.NewMatcher(strings.SplitAfter(original, "\n"), lines).GetOpCodes() {
		for j := op.J1; j < op.J2; j++ {
			// i is the original line that corresponds to edited line j, or the nearest one.
			i := min(op.I1+j-op.J1, max(op.I1, op.I2-1), len(ends)-1)
			if line, ended := strings.CutSuffix(lines[j], "\n"); ended {
				lines[j] = line + string(ends[i])
			}
		}
	}
	return strings.Join(lines, "")
}
