package supportpage

import (
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func TestNotesNameNoFlagsOnThePage(t *testing.T) {
	kubernetes := axis.Builtin(axis.Kubernetes)
	for _, c := range []struct {
		note plan.Note
		want string
	}{
		{plan.AssumedStream{Field: "spec.version", Stream: "v1"}, "Assumed that spec.version is v1. If not, choose yours above."},
		{plan.AssumedUnset{Field: "spec.version"}, "Assumed that spec.version is unset, and so follows the operator. If not, choose yours above."},
		{plan.AxisLeftOut{Axis: kubernetes}, "The matrix limits Kubernetes too, which this plan leaves out. The table by release says which each needs."},
		{plan.NewerVersionHelps{Axis: kubernetes}, "A newer Kubernetes would help. Choose one above, as the platform to go to."},
		{plan.NextUpgradeRefused{OLM: graph.V1, To: "1.2.0", Reason: "why"}, "OLM v1 will refuse the next upgrade there, to 1.2.0, and stay: why. The list under OLM v1 says how to go on."},
		{plan.CheckInstalled{OLM: graph.V0, Bundle: "demo.v1", Channel: "stable"}, "Check that this prints demo.v1 and stable."},
		{plan.CheckUnset{Field: "spec.version"}, "Check that this prints nothing, or default. If spec.version has another value, choose yours above."},
		{plan.CheckStrategy{Strategy: plan.InPlace}, "Check that the update strategy is InPlace, and that one revision runs. If the first fails, choose the other strategy; if the second, finish the last upgrade."},
		{plan.ChangeResource{Kind: "Demo"}, "Change the Demo resource."},
		// What the matrix's author wrote is not reworded, even if it looks like one of ours.
		{plan.Text("Then run plan with --version."), "Then run plan with --version."},
	} {
		if got := noteText(c.note); got != c.want {
			t.Errorf("%T:\n got %q\nwant %q", c.note, got, c.want)
		}
	}
}
