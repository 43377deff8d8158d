package matrixedit

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// FormatSet writes a set for the matrix. A range that starts just after a known
// prerelease says so, and does not name the made-up version that sorts next.
func FormatSet(set version.Set, known []version.Version) string {
	parts := strings.Split(set.String(), ", ")
	for _, v := range known {
		v.Build = nil
		for i, part := range parts {
			switch rest, follows := strings.CutPrefix(strings.TrimPrefix(part, ">="), v.String()+".0"); {
			case !follows || !version.IsPrerelease(v):
			case rest == "+" || strings.HasPrefix(rest, " <"):
				parts[i] = ">" + v.String() + strings.TrimPrefix(rest, "+")
			case strings.HasPrefix(rest, ".."):
				parts[i] = ">" + v.String() + " <=" + rest[len(".."):]
			}
		}
	}
	return strings.Join(parts, ", ")
}
