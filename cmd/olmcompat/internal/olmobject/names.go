package olmobject

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// V1CanFollow reports whether a ClusterExtension may name the channel. OLM v0 and opm take any name.
func V1CanFollow(channel string) bool { return len(content.IsDNS1123Subdomain(channel)) == 0 }

// CatalogName names the ClusterCatalog of a package.
func CatalogName(pkg string) string { return DNSLabel(pkg + "-catalog") }

// SourceName names the CatalogSource. OLM v0 gives its Service the same name, which must start with a letter.
func SourceName(pkg string) string {
	if strings.TrimLeft(pkg, "0123456789") != pkg {
		return DNSLabel("catalog-" + pkg)
	}
	return CatalogName(pkg)
}

// MarkerName names the CSV by which a package's guard makes OLM pass over releases.
func MarkerName(pkg string) string { return pkg + "-hold" }

// Subscriptions names OLM's Subscriptions for kubectl. It spells out the API group, because other projects,
// such as Knative, also have a kind of that name.
const Subscriptions = "subscriptions.operators.coreos.com"

// SubscriptionAt names a Subscription for kubectl.
func SubscriptionAt(namespace, name string) kubectl.Object {
	return kubectl.Object{Namespace: namespace, Name: Subscriptions + "/" + name}
}

// ExtensionAt names a ClusterExtension for kubectl.
func ExtensionAt(name string) kubectl.Object { return kubectl.Object{Name: "clusterextension/" + name} }

// HoldMethod names, for use in a sentence, what keeps an OLM from upgrading an operator by itself.
func HoldMethod(olm graph.OLM) string {
	if olm == graph.V1 {
		return "a pinned version"
	}
	return "manual approval"
}

// DNSLabel turns any text into a DNS label.
func DNSLabel(text string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), content.DNS1123LabelMaxLength)], "-")
}

// ForgetInstallPlan is the merge patch for a Subscription's status that makes OLM plan for it again.
const ForgetInstallPlan = `{"status":{"installPlanRef":null,"installplan":null,"currentCSV":null,"state":null}}`
