package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// CheckClusterStoredVersions returns a refusal for each version in a CRD's status.storedVersions that an upgrade
// removes. Where a cluster shows that list, this answer replaces those of [Checker.CheckStoredVersions] and
// [Checker.CheckEarlierStoredVersions], which can only infer it. Their [Refusal.Scope] is kind.group.
func (c *Checker) CheckClusterStoredVersions(from, to *fbc.Bundle, group, kind string, stored []string) []Refusal {
	was, api := c.read(from).apiOfKind(group, kind), c.read(to).apiOfKind(group, kind)
	var refusals []Refusal
	for _, version := range stored {
		if api == nil || slices.Contains(api.versions, version) {
			continue
		}
		r := api.storedVersionRemoved(version)
		if was != nil && was.stored != "" && was.stored != version {
			r.Check = checkStoredEarlier
		}
		refusals = append(refusals, r)
	}
	return refusals
}

// CheckStoredResource returns the reasons why OLM v0 refuses an upgrade because of one custom resource, which is
// given as JSON, as the API server serves it. OLM v0 validates the resource against the new schema of each version
// that both releases serve. It applies none of the new defaults, and no CEL rules.
//
// A resource of a kind that the new release does not provide is never refused. An error means that
// the resource could not be validated, so the upgrade is not known to be safe.
func (c *Checker) CheckStoredResource(from, to *fbc.Bundle, resource []byte) ([]Refusal, error) {
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(resource); err != nil {
		return nil, fmt.Errorf("a stored resource cannot be read: %w", err)
	}
	gvk := object.GroupVersionKind()
	name := gvk.Kind + " " + strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/")
	api := c.read(to).apiOfKind(gvk.Group, gvk.Kind)
	if api == nil {
		return nil, c.Unreadable(to)
	}
	if api.crd == nil {
		return nil, fmt.Errorf("%s cannot be validated, as its CRD in %s is not at hand", name, to.Name)
	}
	var old *crd
	if was := c.read(from).apiOfKind(gvk.Group, gvk.Kind); was != nil {
		old = was.crd
	}
	var refusals []Refusal
	var unchecked error
	for _, version := range api.crd.served {
		if old != nil && !slices.Contains(old.served, version) {
			continue
		}
		complaints, err := c.cache.validateStored(old, api.crd, version, &object)
		if err != nil {
			unchecked = cmp.Or(unchecked, fmt.Errorf("%s cannot be validated in %s: %w", name, version, err))
		}
		for _, complaint := range complaints {
			refusals = append(refusals, Refusal{
				Rule:    diag.RuleCRDIncompatible,
				OLM:     v0Only,
				Check:   checkStoredResource,
				Object:  api.name,
				Version: version,
				Reason:  fmt.Sprintf("the stored %s does not fit the new schema: %s", name, complaint),
				Hint:    "keep accepting what earlier releases accepted",
				at:      api.at.child("spec", "versions"),
			})
		}
	}
	return refusals, unchecked
}

const checkStoredResource = "storedResource"

// validateStored validates a resource as it would be listed in one version. old is nil if it is not known.
func (c *Cache) validateStored(old, next *crd, version string, stored *unstructured.Unstructured) ([]string, error) {
	object, gvk := stored.DeepCopy(), stored.GroupVersionKind()
	if gvk.Version != version {
		mayRefuse := func(r Refusal) bool { return r.Version == version || r.Rule == diag.RuleUnreadable }
		switch {
		case old == nil:
			return nil, fmt.Errorf("it is in %s, and the installed release's CRD is not at hand", gvk.Version)
		case !old.converts:
			if _, err := c.parsed(old).pruneAndDefault(version, object.Object); err != nil {
				return nil, err
			}
			object.SetAPIVersion(gvk.Group + "/" + version)
		case slices.ContainsFunc(c.compareCRDs(old, next, crdCheck{}), mayRefuse):
			return nil, fmt.Errorf("that schema changes, and only a webhook can convert it from %s", gvk.Version)
		default:
			return nil, nil
		}
	}
	schema, err := c.parsed(next).schemaOf(version)
	if err != nil {
		return nil, err
	}
	validator, _, err := schemavalidation.NewSchemaValidator(schema)
	if err != nil {
		return nil, err
	}
	return describeFieldErrors(schemavalidation.ValidateCustomResource(nil, object.Object, validator)), nil
}

// parsed returns the whole of a CRD in the API server's form.
func (c *Cache) parsed(def *crd) parsedCRD {
	return c.parsedCRDs.get(def, func() parsedCRD { return parseCRD(def.name, def.spec) })
}

func (p parsedCRD) schemaOf(version string) (*apiextensions.JSONSchemaProps, error) {
	if p.err != nil {
		return nil, p.err
	}
	written, err := apiextensions.GetSchemaForVersion(p.CustomResourceDefinition, version)
	if err != nil {
		return nil, err
	}
	if written == nil || written.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("CRD %s has no schema for %s", p.Name, version)
	}
	return written.OpenAPIV3Schema, nil
}

// StoresAllOf reports whether a release stores its resources in every CRD version that an earlier one did. Whatever
// [Checker.CheckEarlierStoredVersions] would then find for the earlier release, it finds for this one too.
func (c *Checker) StoresAllOf(later, earlier *fbc.Bundle) bool {
	return !slices.ContainsFunc(c.read(earlier).apis, func(was providedAPI) bool {
		now := c.read(later).apiOfKind(was.group, was.kind)
		return was.stored != "" && (now == nil || now.stored != was.stored)
	})
}
