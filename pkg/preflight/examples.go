package preflight

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	quickjson "github.com/go-json-experiment/json/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const examplesKey = "alm-examples"

// exampleKey identifies one resource of alm-examples, with the CRD that validates it.
type exampleKey struct {
	crd      *crd
	resource checksum
}

// checkExamples finds the entries of alm-examples that the API server would reject.
// The OpenShift console fills its forms from them.
func (r *bundleReader) checkExamples(annotation []byte) (found refusalList) {
	flag := func(check, format string, args ...any) {
		at := r.csvAt.child("metadata", "annotations", examplesKey)
		found.flag(diag.RuleBadExample, false, check, at).reasonf(format, args...).hint("correct the example")
	}
	text := bytes.TrimSpace(annotation)
	if len(text) > 0 && (text[0] != '[' || !quickjson.Valid(text)) {
		if err := json.Unmarshal(text, new([]json.RawMessage)); err != nil {
			flag("json", "%s is no JSON list: %v", examplesKey, err)
		}
		return found
	}
	for resource := range yamljson.Items(text) {
		kind, apiVersion := textAt(resource, "kind"), textAt(resource, "apiVersion")
		if kind == "" || apiVersion == "" {
			flag("kind", "an example lacks a kind or an apiVersion")
			continue
		}
		group, name, _ := strings.Cut(apiVersion, "/")
		api := r.apiOfKind(group, kind)
		if api == nil {
			continue
		}
		served := slices.Contains(api.versions, name) && (api.crd == nil || slices.Contains(api.crd.served, name))
		switch {
		case !served:
			flag("served", "the example of %s is in %s, which its CRD does not serve", kind, name)
		case api.crd != nil && len(api.crd.validationErrors) == 0:
			for _, complaint := range r.cache.validateExample(api.crd, name, resource) {
				flag("schema", "the CRD refuses the example of %s: %s", kind, complaint)
			}
		}
	}
	return found
}

// validateExample returns the API server's reasons to reject a resource in one version of a valid CRD.
func (c *Cache) validateExample(def *crd, version string, resource []byte) []string {
	return c.exampleErrors.get(exampleKey{def, sha256.Sum256(resource)}, func() []string {
		unused := func(s *schema, at fieldPlace) bool {
			return !at.inList && s.keyword("default") == nil && yamljson.Get(resource, at.path...) == nil
		}
		return parseCRD(def.name, def.reduced(omitter{field: unused})).admit(version, resource)
	})
}

// pruneAndDefault changes an object as the API server does when it decodes one. It returns the schema that it used.
func (p parsedCRD) pruneAndDefault(version string, object map[string]any) (*structuralschema.Structural, error) {
	schema, err := p.schemaOf(version)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(schema)
	if err != nil {
		return nil, err
	}
	pruning.Prune(object, structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, structural)
	defaulting.Default(object, structural)
	return structural, nil
}

// admit prunes, defaults and validates a resource as the API server does when it creates one.
func (p parsedCRD) admit(version string, resource []byte) (complaints []string) {
	var object map[string]any
	schema, schemaErr := p.schemaOf(version)
	if err := errors.Join(schemaErr, utiljson.Unmarshal(resource, &object)); err != nil {
		return []string{err.Error()}
	}
	structural, structuralErr := p.pruneAndDefault(version, object)
	validator, _, validatorErr := schemavalidation.NewSchemaValidator(schema)
	if err := errors.Join(structuralErr, validatorErr); err != nil {
		return []string{err.Error()}
	}
	subresources, _ := apiextensions.GetSubresourcesForVersion(p.CustomResourceDefinition, version)
	if subresources != nil && subresources.Status != nil {
		delete(object, "status")
	}
	errs := schemavalidation.ValidateCustomResource(nil, object, validator)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, structural, object)...)
	if len(errs) == 0 {
		errs, _ = cel.NewValidator(structural, true, celconfig.PerCallLimit).
			Validate(context.Background(), nil, structural, object, nil, celconfig.RuntimeCELCostBudget)
	}
	return describeFieldErrors(errs)
}
