package hub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/encoding"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	apierrors "github.com/operator-framework/api/pkg/validation/errors"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/hubvalidator"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// validator loads bundles for the validators that the hubs run, and turns their problems into findings.
type validator struct {
	// crds caches the results for each distinct CRD, by its SHA-256.
	// CRDs are slow to check, and most releases repeat them.
	crds sync.Map
}

// run validates one bundle. If kubernetes is not empty, that version must still serve the bundle's APIs.
func (v *validator) run(c Candidate, csv *CSV, kubernetes string) []diag.Finding {
	loaded, results, err := v.load(c, withoutMadeUpAPIs(csv))
	if err != nil {
		return []diag.Finding{c.Finding(diag.Error, diag.RuleHubValidator, err.Error(), "")}
	}
	opts := hubvalidator.Options{Kubernetes: kubernetes, Listing: true, CRDResults: results}
	var findings []diag.Finding
	for _, problem := range collapseSimilarWarnings(hubvalidator.Run(loaded, opts)) {
		severity := diag.Warning
		if problem.IsError {
			severity = diag.Error
		}
		findings = append(findings, c.Finding(severity, diag.RuleHubValidator, problem.Message, problem.Hint))
	}
	return findings
}

// withoutMadeUpAPIs returns a CSV without its olm.properties if those are all the guard's. The validators warn of
// that annotation whatever it holds, and its maintainer neither wrote this one nor may move it.
func withoutMadeUpAPIs(csv *CSV) *CSV {
	const key = "olm.properties"
	var declared []struct{ Value fbc.API }
	if json.Unmarshal([]byte(csv.Annotations[key]), &declared) != nil || len(declared) == 0 {
		return csv
	}
	for _, property := range declared {
		if !property.Value.IsMadeUp() {
			return csv
		}
	}
	plain := csv.DeepCopy()
	delete(plain.Annotations, key)
	return plain
}

// collapseSimilarWarnings keeps only the first of the warnings that differ in
// nothing but the object that they name. One for each of 50 CRDs would hide the rest.
func collapseSimilarWarnings(problems []hubvalidator.Problem) (kept []hubvalidator.Problem) {
	const suffix = ", and others like it"
	indexByPattern := map[string]int{}
	for _, p := range problems {
		i, seen := indexByPattern[p.Pattern()]
		if seen && !p.IsError && !kept[i].IsError {
			kept[i].Message = strings.TrimSuffix(kept[i].Message, suffix) + suffix
			continue
		}
		indexByPattern[p.Pattern()] = len(kept)
		kept = append(kept, p)
	}
	return kept
}

// load builds the bundle as operator-framework's loader would. It also returns the results of validating its CRDs.
func (v *validator) load(c Candidate, csv *CSV) (*manifests.Bundle, []apierrors.ManifestResult, error) {
	annotations := c.Files.Annotations()
	loaded := &manifests.Bundle{
		Name:           c.Name,
		Package:        c.Package,
		CSV:            csv,
		Channels:       strings.Split(annotations[publish.ChannelsKey], ","),
		DefaultChannel: annotations[publish.DefaultChannelKey],
	}
	for _, data := range c.Files {
		packed, err := encoding.GzipBase64Encode(data)
		if err != nil {
			return nil, nil, err
		}
		loaded.Size += int64(len(data))
		loaded.CompressedSize += int64(len(packed))
	}
	var results []apierrors.ManifestResult
	for _, manifest := range c.Manifests {
		object := &unstructured.Unstructured{}
		err := object.UnmarshalJSON(manifest.JSON)
		if err == nil && manifest.Kind == "CustomResourceDefinition" {
			if object.GetAPIVersion() == crdv1beta1.SchemeGroupVersion.String() {
				err = addCRD(v, manifest, &loaded.V1beta1CRDs, &results)
			} else {
				err = addCRD(v, manifest, &loaded.V1CRDs, &results)
			}
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s does not fit its schema: %w", manifest.Path, err)
		}
		loaded.Objects = append(loaded.Objects, object)
	}
	return loaded, results, nil
}

// addCRD parses a CRD of either API version, appends it to crds, and appends its validation results to results.
func addCRD[T crdv1.CustomResourceDefinition | crdv1beta1.CustomResourceDefinition](
	v *validator, manifest bundle.Manifest, crds *[]*T, results *[]apierrors.ManifestResult,
) error {
	crd := new(T)
	if err := json.Unmarshal(manifest.JSON, crd); err != nil {
		return err
	}
	check, _ := v.crds.LoadOrStore(sha256.Sum256(manifest.JSON), sync.OnceValue(func() []apierrors.ManifestResult {
		return validation.CustomResourceDefinitionValidator.Validate(crd)
	}))
	validateOnce := check.(func() []apierrors.ManifestResult)
	*crds = append(*crds, crd)
	*results = append(*results, validateOnce()...)
	return nil
}
