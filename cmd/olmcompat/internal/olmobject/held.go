package olmobject

import (
	"strings"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/internal/textutil"
)

// Override is the command with which an administrator lets the upgrade from a CSV through.
func Override(namespace, csv string) string {
	const overrides = `{"spec":{"overrides":[{"type":"Upgradeable","status":"True","reason":"Overridden","message":"by hand"}]}}`
	return kubectl.Object{Namespace: namespace, Name: "operatorcondition/" + csv}.Patch(overrides)
}

// Restart is the command that ends a held upgrade, and subscribes again from the wish's bundle. The operands and CRDs stay.
func (w InstallRequest) Restart(held, running string) string {
	subscription, file := SubscriptionAt(w.Namespace, w.Name), w.Name+"-subscription.yaml"
	again := `{"metadata":{"resourceVersion":null,"annotations":{"olm.generated-by":null}},"status":null,"spec":{"channel":` + kubectl.Text(
		w.Channel,
	) + `,"startingCSV":` + kubectl.Text(
		w.Bundle,
	) + "}}"
	return strings.Join([]string{
		subscription.Patch(again) + " --dry-run=client -o yaml >" + textutil.ShellCommand(file),
		kubectl.In(w.Namespace, "delete", subscription.Name),
		// OLM may be about to write the old status to whichever Subscription has the name, which would then be stuck.
		"sleep 20",
		// The held CSV goes first, or it would start once the other is gone.
		kubectl.In(w.Namespace, "delete", "clusterserviceversion/"+held),
		kubectl.In(w.Namespace, "delete", "clusterserviceversion/"+running),
		kubectl.In("", "create", "-f", file),
	}, " && ")
}
