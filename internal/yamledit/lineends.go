package yamledit

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// restoreLineEnds handles a file whose lines end in more than one way. edited and original have LF line
// ends, and saved has the real ones. An unchanged line ends as it did in saved, and a new one like its neighbor.
func restoreLineEnds(edited, original string, saved []byte) string {
	ends := lineEnd.FindAll(saved, -1)
	lines := strings.SplitAfter(edited, "\n")
	// endLike gives edited line j the end of original line i, or of the last one that has an end.
	endLike := func(j, i int) {
		if line, ended := strings.CutSuffix(lines[j], "\n"); ended {
			lines[j] = line + string(ends[min(i, len(ends)-1)])
		}
	}
	i, j := 0, 0
	for _, change := range lcs.DiffLines(strings.SplitAfter(original, "\n"), lines) {
		for ; j < change.ReplStart; i, j = i+1, j+1 {
			endLike(j, i)
		}
		lastReplaced := max(change.Start, change.End-1)
		for ; j < change.ReplEnd; i, j = i+1, j+1 {
			endLike(j, min(i, lastReplaced))
		}
		i = change.End
	}
	for ; j < len(lines); i, j = i+1, j+1 {
		endLike(j, i)
	}
	return strings.Join(lines, "")
}
