package docs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/plan"
)

// Options names the objects in the manifests and commands shown. The zero
// value gives the names that 'olmcompat publish manifests' uses.
type Options struct {
	// Cluster's OLM is ignored: readers are shown both.
	Cluster plan.Cluster
	// CatalogSource is by default the package's name and "-catalog".
	CatalogSource string
	// CatalogNamespace is by default the operator's.
	CatalogNamespace string
}

// manifests is one wish, written for OLM v0 and for OLM v1.
type manifests [2]string

// subscribe returns what follows a channel or, with a release, stays on that.
func (t *Table) subscribe(o Options, channel string, stay *Release) manifests {
	name, namespace := cmp.Or(o.Cluster.Name, t.Package), cmp.Or(o.Cluster.Namespace, t.Package)
	v0 := fill(`apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: %s
  namespace: %s
spec:
  name: %s
  channel: %s
  source: %s
  sourceNamespace: %s
`, name, namespace, t.Package, channel, cmp.Or(o.CatalogSource, t.Package+"-catalog"), cmp.Or(o.CatalogNamespace, namespace))
	v1 := fill(`apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata:
  name: %s
spec:
  namespace: %s
  serviceAccount:
    name: %s
  source:
    sourceType: Catalog
    catalog:
      packageName: %s
      channels: [%s]
`, name, namespace, t.Package+"-installer", t.Package, channel)
	if stay == nil {
		return manifests{v0, v1}
	}
	return manifests{v0 + fill("  startingCSV: %s\n  installPlanApproval: Manual\n", stay.Bundle), v1 + fill("      version: %s\n", stay.Version)}
}

// fill quotes each value that YAML might read as anything but that text.
func fill(format string, values ...string) string {
	scalars := make([]any, len(values))
	for i, value := range values {
		scalars[i] = value
		if !isPlainScalar(value) {
			scalars[i] = strconv.Quote(value)
		}
	}
	return fmt.Sprintf(format, scalars...)
}

func isPlainScalar(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return text != "" && strings.Contains(letters, text[:1]) && strings.Trim(text, letters+"0123456789.-") == "" &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, text)
}

// stayOn returns what installs a release of the catalog and holds it.
func (t *Table) stayOn(o Options, release Release) manifests {
	channel := release.Channels[0]
	if slices.Contains(release.Channels, t.DefaultChannel) {
		channel = t.DefaultChannel
	}
	return t.subscribe(o, channel, &release)
}

// sampleStay shows [Table.stayOn] for the release before the default channel's head.
func (t *Table) sampleStay(o Options) (Release, manifests) {
	members := slices.DeleteFunc(slices.Clone(t.Releases), func(r Release) bool { return !slices.Contains(r.Channels, t.DefaultChannel) })
	release := members[max(0, len(members)-2)]
	return release, t.stayOn(o, release)
}

const (
	stayAdvice = "On automatic approval OLM makes every hop to the head of the channel without waiting. " +
		"To stay on an older release, name it and use manual approval. " +
		"Approve the first InstallPlan, which installs it, and leave later ones pending."
	stayAdviceV1 = "OLM v1 has no approval. Pin the version instead."
)
