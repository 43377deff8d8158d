package olmobject

import (
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// OverrideCommand returns the command that lets the upgrade from a CSV go ahead, whatever its Upgradeable condition says.
func OverrideCommand(namespace, csv string) string {
	const overrides = `{"spec":{"overrides":[` +
		`{"type":"Upgradeable","status":"True","reason":"Overridden","message":"by hand"}]}}`
	return kubectl.Object{Namespace: namespace, Name: "operatorcondition/" + csv}.Patch(overrides)
}

// MarkDoneCommand returns the command that says which migrations by hand are finished.
func MarkDoneCommand(o kubectl.Object, migrations []string) string {
	annotation := matrix.DoneAnnotation + "=" + strings.Join(migrations, ",")
	return kubectl.Command(o.Namespace, "annotate", "--overwrite", o.Name, annotation)
}

// ResubscribeCommand returns the command that deletes the Subscription and some CSVs, and subscribes again from
// the request's bundle. The operands and CRDs stay. A held CSV must come first, or it starts once the other is gone.
func (r InstallRequest) ResubscribeCommand(csvs ...string) string {
	subscription := SubscriptionAt(r.Namespace, r.Name)
	file := r.Name + "-subscription.yaml"
	fresh := `{"metadata":{"resourceVersion":null,"annotations":{"olm.generated-by":null}},"status":null,` +
		`"spec":{"channel":` + kubectl.JSONString(r.Channel) + `,"startingCSV":` + kubectl.JSONString(r.Bundle) + "}}"
	commands := []string{
		subscription.Patch(fresh) + " --dry-run=client -o yaml >" + textutil.ShellCommand(file),
		kubectl.Command(r.Namespace, "delete", subscription.Name),
		// OLM may be about to write the old status to whichever Subscription has the name, which would then be stuck.
		"sleep 20",
	}
	for _, csv := range csvs {
		commands = append(commands, kubectl.Command(r.Namespace, "delete", "clusterserviceversion/"+csv))
	}
	return strings.Join(append(commands, kubectl.Command("", "create", "-f", file)), " && ")
}
