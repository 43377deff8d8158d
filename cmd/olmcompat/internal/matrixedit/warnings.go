package matrixedit

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// NewStreamWarnings returns a warning for each stream that an edit added, since the operand versions that
// it works with had to be guessed. There are none if the operator installs its operand, because a
// stream's name is then the operand's version.
func NewStreamWarnings(before, after *matrix.Matrix) []diag.Finding {
	if after.InstallsOperand() {
		return nil
	}
	operand := after.Operand()
	var warnings []diag.Finding
	for _, s := range after.Streams {
		if slices.ContainsFunc(before.Streams, func(old matrix.Stream) bool { return old.Name == s.Name }) {
			continue
		}
		guess := "what each release supports"
		if !s.Operand.IsEmpty() {
			guess = fmt.Sprintf("%s %s, as the release of that name does", operand.Title, operand.Describe(s.Operand))
		}
		warnings = append(warnings, diag.Finding{
			Severity: diag.Warning,
			Position: s.At,
			Package:  after.Package,
			Message:  fmt.Sprintf("the new stream %s is taken to work with %s", s.Name, guess),
			Hint:     "if that is wrong, set " + operand.Name + " in its row",
		})
	}
	return warnings
}
