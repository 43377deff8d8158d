package preflight

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
)

// crd is the spec of a CRD in apiextensions.k8s.io/v1.
type crd struct {
	name string
	*crdSpec
	served []string
	// converts is set if a webhook converts between its versions.
	converts bool
	// validationErrors holds the API server's reasons to reject it.
	validationErrors field.ErrorList
	// parseError is set if a value has the wrong type, or a version has no schema.
	parseError error
}

// crdKey is all that a crd depends on.
type crdKey struct {
	spec           *crdSpec
	name, approval string
	converts       bool
}

// readCRD records a CRD's versions, and checks that the API server accepts it.
func (r *bundleReader) readCRD(m bundle.Manifest) {
	text := yamljson.Get(m.JSON, "spec")
	split := r.cache.specs.get(keyOf(text), func() *crdSpec { return r.cache.splitSpec(text) })
	spec := jsonObject(split.members)
	a := providedAPI{
		name:  m.Name,
		kind:  textAt(spec, "names", "kind"),
		group: textAt(spec, "group"),
		at:    location{file: m.Path},
	}
	var served []string
	for _, v := range split.versions {
		a.versions = append(a.versions, v.name)
		if v.storage {
			a.stored = v.name
		}
		if v.served {
			served = append(served, v.name)
		}
	}
	if only := textAt(spec, "version"); len(a.versions) == 0 && only != "" {
		a.versions = []string{only}
		a.stored = only
	}
	for _, owned := range r.Spec.CustomResourceDefinitions.Owned {
		if owned.Name == m.Name {
			a.owned = append(a.owned, owned.Version)
		}
	}
	if a.kind == "" || a.group == "" || a.stored == "" {
		r.cannotRead(a.at.child("spec"), "CRD %s lacks a kind, a group or a storage version", m.Name)
	}
	if r.apiNamed(m.Name) != nil {
		r.refusals.refuse(v1Only, "crdTwice", a.at.child("metadata", "name")).
			reasonf("it holds CRD %s twice", m.Name).
			hint("keep one")
		return
	}
	switch apiVersion := textAt(m.JSON, "apiVersion"); apiVersion {
	case crdv1beta1.SchemeGroupVersion.String():
		// No Kubernetes with OLM v1 serves this API, so the schemas are never compared.
	case crdv1.SchemeGroupVersion.String():
		// OLM sets a CRD's conversion from the CSV.
		converts := textAt(spec, "conversion", "strategy") == string(crdv1.WebhookConverter) ||
			slices.ContainsFunc(r.Spec.WebhookDefinitions, convertsCRD(m.Name))
		approval := textAt(m.JSON, "metadata", "annotations", crdv1.KubeAPIApprovedAnnotation)
		a.crd = r.cache.crds.get(crdKey{split, m.Name, approval, converts}, func() *crd {
			c := &crd{name: m.Name, crdSpec: split, served: served, converts: converts}
			c.validationErrors, c.parseError = r.cache.validateCRD(c, approval)
			return c
		})
		for _, err := range a.crd.validationErrors {
			v1Overwrites := converts && strings.HasPrefix(err.Field, "spec.conversion")
			r.refusals.addFieldErrors(olmsIf(true, !v1Overwrites), "crd", "CRD "+m.Name, a.at, field.ErrorList{err})
		}
		if a.crd.parseError != nil {
			r.cannotRead(a.at.child("spec"), "CRD %s: %v", m.Name, a.crd.parseError)
		}
	default:
		r.cannotRead(a.at.child("apiVersion"), "CRD %s is in the unknown API %q", m.Name, apiVersion)
	}
	r.apis = append(r.apis, a)
}

// parsedCRD is a CRD in the API server's internal form, or the reason why it could not be parsed.
type parsedCRD struct {
	*apiextensions.CustomResourceDefinition
	err error
}

// parseCRD decodes a CRD's spec and adds the defaults, as the API server does.
func parseCRD(name string, spec []byte) parsedCRD {
	written := &crdv1.CustomResourceDefinition{}
	written.Name = name
	if err := json.Unmarshal(spec, &written.Spec); err != nil {
		return parsedCRD{err: err}
	}
	crdv1.SetObjectDefaults_CustomResourceDefinition(written)
	internal := &apiextensions.CustomResourceDefinition{}
	err := crdv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(written, internal, nil)
	return parsedCRD{internal, err}
}

// validateCRD returns the API server's reasons to reject a CRD. To save time it first leaves out the fields that
// it has seen in a valid CRD, or earlier in this one. Only if that leaves any doubt does it validate the whole.
func (c *Cache) validateCRD(def *crd, approval string) (errs field.ErrorList, parseError error) {
	seen := map[*atomic.Bool]bool{}
	repeats := func(valid *atomic.Bool, s *schema, at fieldPlace) bool {
		known := valid.Load() || seen[valid]
		seen[valid] = true
		// Only some lists allow rules on an old value.
		return known && (!at.inList || !s.hasRules || !bytes.Contains(s.text, []byte("oldSelf")))
	}
	reduced := def.reduced(omitter{
		// All defaults share one budget for running rules.
		field: func(s *schema, at fieldPlace) bool { return repeats(&s.valid, s, at) && !s.runsRules },
		rules: func(s *schema, at fieldPlace) bool { return repeats(&c.rulesOf(s, len(at.path) == 0).valid, s, at) },
	})
	if len(parseCRD(def.name, reduced).validate(approval)) > 0 || !c.rulesAreAffordable(def.crdSpec) {
		whole := parseCRD(def.name, def.spec)
		parseError = whole.err
		for _, version := range def.served {
			_, err := whole.schemaOf(version)
			parseError = cmp.Or(parseError, err)
		}
		return whole.validate(approval), parseError
	}
	for valid := range seen {
		valid.Store(true)
	}
	return nil, nil
}

// typeOfSelf matches the name that the API server makes up from the time. It would differ in every run.
var typeOfSelf = regexp.MustCompile(`selfType\d+`)

// validate runs the API server's validation. approval is the CRD's api-approved.kubernetes.io annotation.
func (p parsedCRD) validate(approval string) field.ErrorList {
	if p.err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), nil, p.err.Error())}
	}
	if approval != "" {
		p.Annotations = map[string]string{crdv1.KubeAPIApprovedAnnotation: approval}
	}
	var errs field.ErrorList
	all := crdvalidation.ValidateCustomResourceDefinition(context.Background(), p.CustomResourceDefinition)
	for _, err := range all {
		// A schema that all versions share is reported under a key that the file does not have.
		path := strings.Replace(err.Field, "spec.validation.", "spec.versions[0].schema.", 1)
		if !strings.HasPrefix(path, "status.") {
			detail := typeOfSelf.ReplaceAllString(err.Detail, "self")
			errs = append(errs, &field.Error{Type: err.Type, Field: path, Detail: detail})
		}
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Field, b.Field) })
	return errs
}
