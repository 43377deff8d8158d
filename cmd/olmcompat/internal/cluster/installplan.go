package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// installPlan is an InstallPlan. It holds one resolution of a whole namespace, which OLM v0 carries out all at once.
type installPlan struct {
	Metadata struct {
		Name, Namespace      string
		UID, ResourceVersion kube.Scalar
	}
	Spec struct {
		Approved                   bool
		Generation                 int
		ClusterServiceVersionNames []string
	}
	Status struct {
		Phase, Message string
		Conditions     []condition
		Plan           []struct {
			Resolving string
			Resource  struct{ Kind, Name, Manifest string }
		}
		BundleLookups []struct{ Identifier, Properties string }
	}
}

// isWaiting reports whether the plan needs approval. A plan that OLM has only just created has no phase yet.
func (p *installPlan) isWaiting() bool {
	return !p.Spec.Approved && (p.Status.Phase == "RequiresApproval" || p.Status.Phase == "")
}

// hasFailed accepts a nil plan.
func (p *installPlan) hasFailed() bool { return p != nil && p.Status.Phase == "Failed" }

func (p *installPlan) isUnderWay() bool {
	return p.Status.Phase == "Planning" || p.Status.Phase == "Installing"
}

// csvNames returns every CSV that any part of the plan installs. The plan may be nil.
func (p *installPlan) csvNames() []string {
	if p == nil {
		return nil
	}
	names := slices.Clone(p.Spec.ClusterServiceVersionNames)
	for _, step := range p.Status.Plan {
		names = append(names, step.Resolving)
		if step.Resource.Kind == installed.CSVKind.Name {
			names = append(names, step.Resource.Name)
		}
	}
	for _, lookup := range p.Status.BundleLookups {
		names = append(names, lookup.Identifier)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// versionOf returns the version that the plan states for a CSV, or "". A
// bundle image has it in its lookup, and an inline bundle in its manifest.
func (p *installPlan) versionOf(name string) string {
	if p == nil {
		return ""
	}
	for _, lookup := range p.Status.BundleLookups {
		if v := packageProperty(lookup.Properties).Version; lookup.Identifier == name && v != "" {
			return v
		}
	}
	for _, step := range p.Status.Plan {
		r := step.Resource
		if r.Kind != installed.CSVKind.Name || r.Name != name {
			continue
		}
		var inline installed.CSV
		if json.Unmarshal([]byte(r.Manifest), &inline) == nil {
			return string(inline.Spec.Version)
		}
	}
	return ""
}

// packageProperty returns the olm.package property in the form that a bundle lookup and a CSV's annotation have.
// It is zero if there is none.
func packageProperty(properties string) property.Package {
	var list struct{ Properties []property.Property }
	if json.Unmarshal([]byte(properties), &list) != nil {
		return property.Package{}
	}
	for _, p := range list.Properties {
		var value property.Package
		if p.Type == property.TypePackage && json.Unmarshal(p.Value, &value) == nil {
			return value
		}
	}
	return property.Package{}
}

// crdGroups returns the API groups of the CRDs that come with a CSV.
func (p *installPlan) crdGroups(name string) []string {
	var groups []string
	for _, step := range p.Status.Plan {
		if step.Resolving == name && step.Resource.Kind == "CustomResourceDefinition" {
			groups = append(groups, groupOfCRD(step.Resource.Name))
		}
	}
	return groups
}

func groupOfCRD(name string) string {
	_, group, _ := strings.Cut(name, ".")
	return group
}
