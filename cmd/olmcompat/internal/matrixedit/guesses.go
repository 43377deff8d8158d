package matrixedit

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Guesses warns of each new stream of which its source cannot tell what it works with.
func Guesses(before, after *matrix.Matrix) (warnings []diag.Finding) {
	if after.Installs() {
		return nil
	}
	operand := after.Operand()
	for _, s := range after.Streams {
		if slices.ContainsFunc(before.Streams, func(old matrix.Stream) bool { return old.Name == s.Name }) {
			continue
		}
		taken := "what each release supports"
		if !s.Operand.IsEmpty() {
			taken = fmt.Sprintf("%s %s, as the release of that name does", operand.Title, operand.Describe(s.Operand))
		}
		warnings = append(warnings, diag.Finding{
			Severity: diag.Warning,
			Position: s.At,
			Package:  after.Package,
			Message: fmt.Sprintf(
				"the new stream %s is taken to work with %s",
				s.Name,
				taken,
			),
			Hint: "if that is wrong, set " + operand.Name + " in its row",
		})
	}
	return warnings
}
