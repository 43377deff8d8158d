package preflight

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
)

// readCRD notes a CRD's versions, and whether the API server takes it.
func (r *reading) readCRD(m bundle.Manifest) {
	spec := yamljson.Get(m.JSON, "spec")
	a := api{name: m.Name, kind: textAt(spec, "names", "kind"), group: textAt(spec, "group"), at: place{file: m.Path}}
	var served []string
	for v := range yamljson.Items(yamljson.Get(spec, "versions")) {
		name := textAt(v, "name")
		if a.versions = append(a.versions, name); string(yamljson.Get(v, "storage")) == "true" {
			a.stored = name
		}
		if string(yamljson.Get(v, "served")) == "true" {
			served = append(served, name)
		}
	}
	if only := textAt(spec, "version"); len(a.versions) == 0 && only != "" {
		a.versions, a.stored = []string{only}, only
	}
	for _, owned := range r.Spec.CustomResourceDefinitions.Owned {
		if owned.Name == m.Name {
			a.owned = append(a.owned, owned.Version)
		}
	}
	if r.api(m.Name) != nil {
		r.faults.refuse(v1Only, "crdTwice", a.at.in("metadata", "name"), "keep one", "it holds CRD %s twice", m.Name)
		return
	}
	if textAt(m.JSON, "apiVersion") == crdv1.SchemeGroupVersion.String() {
		// OLM sets a CRD's conversion from the CSV.
		converts := textAt(spec, "conversion", "strategy") == string(crdv1.WebhookConverter) ||
			slices.ContainsFunc(r.Spec.WebhookDefinitions, converting(m.Name))
		approval := textAt(m.JSON, "metadata", "annotations", crdv1.KubeAPIApprovedAnnotation)
		a.crd = r.crds.get(
			sha256.Sum256(fmt.Appendf(nil, "%q %q %t %x", m.Name, approval, converts, sha256.Sum256(spec))),
			func() *crd {
				c := &crd{name: m.Name, spec: spec, served: served, converts: converts}
				c.invalid = r.validate(c, approval)
				return c
			},
		)
		for _, err := range a.crd.invalid {
			r.faults.invalid(
				and(true, !converts || !strings.HasPrefix(err.Field, "spec.conversion")),
				"crd",
				"CRD "+m.Name,
				a.at,
				field.ErrorList{err},
			)
		}
	}
	r.apis = append(r.apis, a)
}

// parsedCRD is a CRD as the API server has it when it is created.
type parsedCRD struct {
	*apiextensions.CustomResourceDefinition
	err error
}

func parse(name string, spec []byte) parsedCRD {
	written, internal := &crdv1.CustomResourceDefinition{}, &apiextensions.CustomResourceDefinition{}
	written.Name = name
	if err := json.Unmarshal(spec, &written.Spec); err != nil {
		return parsedCRD{err: err}
	}
	crdv1.SetObjectDefaults_CustomResourceDefinition(written)
	return parsedCRD{
		internal,
		crdv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(written, internal, nil),
	}
}

// validate leaves out the large fields that a valid CRD has had, and takes the whole if the rest is at fault.
func (c *Checker) validate(of *crd, approval string) field.ErrorList {
	var fresh [][sha256.Size]byte
	rest := of.slim(func(_ []string, text []byte) bool {
		sum := sha256.Sum256(text)
		_, known := c.validSchemas.Load(sum)
		fresh = append(fresh, sum)
		return known
	})
	if errs := parse(of.name, rest).validate(approval); len(errs) > 0 {
		return parse(of.name, of.spec).validate(approval)
	}
	for _, sum := range fresh {
		c.validSchemas.Store(sum, true)
	}
	return nil
}

func (p parsedCRD) validate(approval string) field.ErrorList {
	if p.err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), nil, p.err.Error())}
	}
	if approval != "" {
		p.Annotations = map[string]string{crdv1.KubeAPIApprovedAnnotation: approval}
	}
	var errs field.ErrorList
	for _, err := range crdvalidation.ValidateCustomResourceDefinition(context.Background(), p.CustomResourceDefinition) {
		// A schema that all versions share is reported under a key that the file does not have.
		path := strings.Replace(err.Field, "spec.validation.", "spec.versions[0].schema.", 1)
		if !strings.HasPrefix(path, "status.") {
			errs = append(errs, &field.Error{Type: err.Type, Field: path, Detail: err.Detail})
		}
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Field, b.Field) })
	return errs
}
