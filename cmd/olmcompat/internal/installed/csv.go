package installed

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// OLMGroup is the API group of OLM v0.
const OLMGroup = "operators.coreos.com"

// The kinds of OLM v0 that describe an installation.
var (
	CSVKind          = kube.Kind{Group: OLMGroup, Name: "ClusterServiceVersion"}
	SubscriptionKind = kube.Kind{Group: OLMGroup, Name: "Subscription"}
)

// CSV holds the fields of a ClusterServiceVersion that matter here.
type CSV struct {
	Metadata struct{ Annotations map[string]kube.Scalar }
	Spec     struct {
		Version                   kube.Scalar
		Replaces                  string
		CustomResourceDefinitions struct{ Owned, Required []CRD }
	}
	Status struct{ Phase, Reason, Message string }
}

// CRD is an entry in a CSV's list of owned or required CRDs.
type CRD struct {
	Name, Kind      string
	SpecDescriptors []SpecDescriptor
}

// SpecDescriptor describes a field of a CRD. Its path is relative to the spec.
type SpecDescriptor struct{ Path string }

// API returns the CRD's kind, and the plural name by which URLs and RBAC rules refer to it.
func (c CRD) API() (k kube.Kind, plural string) {
	plural, group, _ := strings.Cut(c.Name, ".")
	return kube.Kind{Group: group, Name: c.Kind}, plural
}

// Kinds returns the kinds that the CSV owns, and those among them that have a descriptor for a field.
func (c *CSV) Kinds(field string) (owned, described []kube.Kind) {
	for _, crd := range c.Spec.CustomResourceDefinitions.Owned {
		k, _ := crd.API()
		owned = append(owned, k)
		if slices.Contains(crd.SpecDescriptors, SpecDescriptor{strings.TrimPrefix(field, "spec.")}) {
			described = append(described, k)
		}
	}
	return owned, described
}

// watches reports whether the operator manages resources in a namespace. That separates the resources of
// two installations of one package. A nil CSV watches every namespace.
func (c *CSV) watches(namespace string) bool {
	if c == nil || namespace == "" {
		return true
	}
	targets := string(c.Metadata.Annotations["olm.targetNamespaces"])
	return targets == "" || slices.Contains(strings.Split(targets, ","), namespace)
}
