package olmobject

import (
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
)

// OverrideCommand returns the command that lets the upgrade from a CSV go ahead, whatever its Upgradeable condition says.
func OverrideCommand(namespace, csv string) string {
	const overrides = `{"spec":{"overrides":[` +
		`{"type":"Upgradeable","status":"True","reason":"Overridden","message":"by hand"}]}}`
	return kubectl.Object{Namespace: namespace, Name: "operatorcondition/" + csv}.Patch(overrides)
}

// ResubscribeCommand returns the command that abandons a held upgrade and subscribes again, starting from the
// request's bundle. held and running name the two CSVs, which it deletes. The operands and CRDs stay.
func (r InstallRequest) ResubscribeCommand(held, running string) string {
	subscription := SubscriptionAt(r.Namespace, r.Name)
	file := r.Name + "-subscription.yaml"
	fresh := `{"metadata":{"resourceVersion":null,"annotations":{"olm.generated-by":null}},"status":null,` +
		`"spec":{"channel":` + kubectl.JSONString(r.Channel) + `,"startingCSV":` + kubectl.JSONString(r.Bundle) + "}}"
	return strings.Join([]string{
		subscription.Patch(fresh) + " --dry-run=client -o yaml >" + textutil.ShellCommand(file),
		kubectl.Command(r.Namespace, "delete", subscription.Name),
		// OLM may be about to write the old status to whichever Subscription has the name, which would then be stuck.
		"sleep 20",
		// The held CSV goes first, or it would start once the other is gone.
		kubectl.Command(r.Namespace, "delete", "clusterserviceversion/"+held),
		kubectl.Command(r.Namespace, "delete", "clusterserviceversion/"+running),
		kubectl.Command("", "create", "-f", file),
	}, " && ")
}
