package supportpage

import (
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// chooseStream ends each note that refers to the list of streams. The script rewords it while that list is hidden.
const chooseStream = "choose yours above."

// noteText words a plan's note for the page. Where the plan command refers to its flags, the page
// refers to its own pickers and tables.
func noteText(note plan.Note) string {
	const seeTable = "The table by release says which each needs."
	switch n := note.(type) {
	case plan.AssumedStream:
		return fmt.Sprintf("Assumed that %s is %s. If not, %s", n.Field, n.Stream, chooseStream)
	case plan.AssumedUnset:
		return fmt.Sprintf("Assumed that %s is unset, and so follows the operator. If not, %s", n.Field, chooseStream)
	case plan.AxisLeftOut:
		return fmt.Sprintf("The matrix limits %s too, which this plan leaves out. %s", n.Axis.Title, seeTable)
	case plan.NewerVersionHelps:
		if axis.IsPlatform(n.Axis.Name) {
			return fmt.Sprintf("A newer %s would help. Choose one above, as the platform to go to.", n.Axis.Title)
		}
		return fmt.Sprintf("A newer %s would help. %s", n.Axis.Title, seeTable)
	case plan.NextUpgradeRefused:
		return fmt.Sprintf("OLM %s will refuse the next upgrade there, to %s, and stay: %s. "+
			"The list under OLM v1 says how to go on.", n.OLM, n.To, n.Reason)
	case plan.CheckInstalled:
		return fmt.Sprintf("Check that this prints %s and %s.", n.Bundle, n.Channel)
	case plan.CheckUnset:
		return "Check that this prints nothing, or default. If " + n.Field + " has another value, " + chooseStream
	case plan.CheckStrategy:
		return fmt.Sprintf("Check that the update strategy is %s, and that one revision runs. "+
			"If the first fails, choose the other strategy; if the second, finish the last upgrade.", n.Strategy)
	case plan.ChangeResource:
		return fmt.Sprintf("Change the %s resource.", n.Kind)
	}
	return note.String()
}
