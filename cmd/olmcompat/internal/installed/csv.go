package installed

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// OLMGroup is the API group of OLM v0.
const OLMGroup = "operators.coreos.com"

// HoldCondition is the type of the condition by which a guard says, on the Subscription, that an upgrade waits.
const HoldCondition = "UpgradeHeld"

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
		InstallModes              []struct{}
		CustomResourceDefinitions struct{ Owned, Required []CRD }
	}
	Status struct{ Phase, Reason, Message string }
}

// CRD is an entry in a CSV's list of owned or required CRDs.
type CRD struct {
	Name, Kind      string
	Version         kube.Scalar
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

// TargetNamespaces returns the namespaces that OLM has told the operator to watch, where "" stands for all.
// It returns nil if the CSV is nil or does not say.
func (c *CSV) TargetNamespaces() []string {
	if c == nil {
		return nil
	}
	if targets, stated := c.Metadata.Annotations["olm.targetNamespaces"]; stated {
		return strings.Split(string(targets), ",")
	}
	return nil
}
