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

// example is one resource of alm-examples, and the CRD that judges it.
type example struct {
	crd *crd
	sum [sha256.Size]byte
}

// checkExamples finds what the console's form starts from and cannot create.
func (r *reading) checkExamples(annotation []byte) (found faults) {
	flag := func(check, format string, args ...any) {
		found.flag(
			diag.RuleBadExample,
			false,
			check,
			r.csv.in("metadata", "annotations", examplesKey),
			"correct the example",
			format,
			args...)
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
		i := slices.IndexFunc(r.apis, func(a api) bool { return a.kind == kind && a.group == group })
		if i < 0 {
			continue
		}
		switch c := r.apis[i].crd; {
		case !slices.Contains(r.apis[i].versions, name) || c != nil && !slices.Contains(c.served, name):
			flag("served", "the example of %s is in %s, which its CRD does not serve", kind, name)
		case c != nil && len(c.invalid) == 0:
			for _, complaint := range r.examples.get(example{c, sha256.Sum256(resource)}, func() []string {
				return parse(c.name, c.slim(func(path []string, _ []byte) bool { return yamljson.Get(resource, path...) == nil })).admit(name, resource)
			}) {
				flag("schema", "the CRD refuses the example of %s: %s", kind, complaint)
			}
		}
	}
	return found
}

// admit takes the steps by which the API server creates a resource of a valid CRD.
func (p parsedCRD) admit(version string, resource []byte) (complaints []string) {
	written, _ := apiextensions.GetSchemaForVersion(p.CustomResourceDefinition, version)
	structural, structuralErr := structuralschema.NewStructural(written.OpenAPIV3Schema)
	validator, _, validatorErr := schemavalidation.NewSchemaValidator(written.OpenAPIV3Schema)
	var object map[string]any
	if err := errors.Join(structuralErr, validatorErr, utiljson.Unmarshal(resource, &object)); err != nil {
		return []string{err.Error()}
	}
	pruning.Prune(object, structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, structural)
	defaulting.Default(object, structural)
	if own, _ := apiextensions.GetSubresourcesForVersion(
		p.CustomResourceDefinition,
		version,
	); own != nil &&
		own.Status != nil {
		delete(object, "status")
	}
	errs := schemavalidation.ValidateCustomResource(nil, object, validator)
	if errs = append(errs, listtype.ValidateListSetsAndMaps(nil, structural, object)...); len(errs) == 0 {
		errs, _ = cel.NewValidator(structural, true, celconfig.PerCallLimit).
			Validate(context.Background(), nil, structural, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		complaints = append(complaints, describe(err))
	}
	slices.Sort(complaints)
	return complaints
}
