// Package matrixedit writes the streams and support rows that were found in a bundle or in a project's own
// table into the text of a matrix. It keeps the maintainer's comments, layout and order of rows. The commands
// init, sync and release share it.
package matrixedit

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// FormatSet writes a set of releases for the matrix. A range that starts just after a known prerelease is
// written as ">1.2.0-rc.1". [version.Set.String] would name the next possible version, 1.2.0-rc.1.0.
func FormatSet(set version.Set, known []version.Version) string {
	parts := strings.Split(set.String(), ", ")
	for _, v := range known {
		if !version.IsPrerelease(v) {
			continue
		}
		v.Build = nil
		for i, part := range parts {
			rest, startsAfter := strings.CutPrefix(strings.TrimPrefix(part, ">="), v.String()+".0")
			if !startsAfter {
				continue
			}
			if last, isClosed := strings.CutPrefix(rest, ".."); isClosed {
				parts[i] = ">" + v.String() + " <=" + last
			} else if rest == "+" || strings.HasPrefix(rest, " <") {
				parts[i] = ">" + v.String() + strings.TrimPrefix(rest, "+")
			}
		}
	}
	return strings.Join(parts, ", ")
}
