package installed

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// OLMGroup is the API of OLM v0.
const OLMGroup = "operators.coreos.com"

// The kinds of OLM v0 that tell of an installation.
var (
	CSVKind          = kube.Kind{Group: OLMGroup, Name: "ClusterServiceVersion"}
	SubscriptionKind = kube.Kind{Group: OLMGroup, Name: "Subscription"}
)

// CSV is a ClusterServiceVersion.
type CSV struct {
	Metadata struct{ Annotations map[string]kube.Scalar }
	Spec     struct {
		Version                   kube.Scalar
		Replaces                  string
		CustomResourceDefinitions struct{ Owned, Required []CRD }
	}
	Status struct{ Phase, Reason, Message string }
}

// CRD is one that a CSV names.
type CRD struct {
	Name, Kind      string
	SpecDescriptors []struct{ Path string }
}

// API returns the CRD's kind, and its name in a URL or a role.
func (c CRD) API() (k kube.Kind, plural string) {
	plural, group, _ := strings.Cut(c.Name, ".")
	return kube.Kind{Group: group, Name: c.Kind}, plural
}

// Kinds returns those that it owns, and those of them that describe a field.
func (c *CSV) Kinds(field string) (owned, described []kube.Kind) {
	for _, crd := range c.Spec.CustomResourceDefinitions.Owned {
		k, _ := crd.API()
		owned = append(owned, k)
		if slices.Contains(crd.SpecDescriptors, struct{ Path string }{strings.TrimPrefix(field, "spec.")}) {
			described = append(described, k)
		}
	}
	return owned, described
}

// watches tells apart the resources of two installations of one package.
func (c *CSV) watches(namespace string) bool {
	if c == nil || namespace == "" {
		return true
	}
	targets := string(c.Metadata.Annotations["olm.targetNamespaces"])
	return targets == "" || slices.Contains(strings.Split(targets, ","), namespace)
}
