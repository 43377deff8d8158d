package hub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/encoding"
	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	apierrors "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// validator runs the validators that the hubs run with "operator-sdk bundle
// validate". It leaves out the multi-architecture validator, which pulls images.
type validator struct {
	// crds caches the results for each distinct CRD, by its SHA-256.
	// CRDs are slow to check, and most releases repeat them.
	crds sync.Map
}

// run validates one bundle. If kubernetes is not empty, that version must still serve the bundle's APIs.
func (v *validator) run(c Candidate, csv *CSV, kubernetes string) (findings []diag.Finding) {
	defer func() {
		// Some validators panic on an empty list, such as "icon: []".
		if cause := recover(); cause != nil {
			const hint = "look for a list in the CSV that is present but empty"
			message := fmt.Sprintf("operator-framework's validators crash on this bundle: %v", cause)
			findings = []diag.Finding{c.Finding(diag.Error, diag.RuleHubValidator, message, hint)}
		}
	}()
	loaded, results, err := v.load(c, csv)
	if err != nil {
		return []diag.Finding{c.Finding(diag.Error, diag.RuleHubValidator, err.Error(), "")}
	}
	validators := interfaces.Validators{
		validation.ClusterServiceVersionValidator,
		validation.BundleValidator,
		validation.OperatorHubV2Validator,
		validation.StandardCapabilitiesValidator,
		validation.StandardCategoriesValidator,
		validation.AlphaDeprecatedAPIsValidator,
		validation.GoodPracticesValidator,
	}
	results = append(results, validators.Validate(csv, loaded, map[string]string{"k8s-version": kubernetes})...)
	results = append(results, validation.ObjectValidator.Validate(loaded.ObjectsToValidate()...)...)
	for _, result := range results {
		for _, problem := range slices.Concat(result.Errors, result.Warnings) {
			findings = append(findings, findingOf(c, problem))
		}
	}
	slices.SortStableFunc(findings, func(a, b diag.Finding) int { return strings.Compare(a.Message, b.Message) })
	return collapseSimilarWarnings(findings)
}

// objectNames matches the parts of a validator's message that name an object.
var objectNames = regexp.MustCompile(`"[^"]*"|\S+, Kind=\S+`)

// collapseSimilarWarnings keeps only the first of the warnings that differ in
// nothing but the object that they name. One for each of 50 CRDs would hide the rest.
func collapseSimilarWarnings(findings []diag.Finding) []diag.Finding {
	const suffix = ", and others like it"
	indexByPattern := map[string]int{}
	var kept []diag.Finding
	for _, f := range findings {
		pattern := objectNames.ReplaceAllString(f.Message, "")
		i, seen := indexByPattern[pattern]
		if seen && f.Severity == diag.Warning && kept[i].Severity == diag.Warning {
			kept[i].Message = strings.TrimSuffix(kept[i].Message, suffix) + suffix
			continue
		}
		indexByPattern[pattern] = len(kept)
		kept = append(kept, f)
	}
	return kept
}

// findingOf converts a validator's error or warning to a finding.
func findingOf(c Candidate, problem apierrors.Error) diag.Finding {
	// Without the CSV's name, a problem reads the same in every release, so its findings can be merged.
	message := strings.TrimPrefix(problem.Detail, "("+c.Name+") ")
	if problem.Field != "" && !strings.Contains(message, problem.Field) {
		message = problem.Field + ": " + message
	}
	if value, ok := problem.BadValue.(fmt.Stringer); ok && !strings.Contains(message, value.String()) {
		message += ": " + value.String()
	}
	severity := diag.Warning
	if problem.Level == apierrors.LevelError {
		severity = diag.Error
	}
	return c.Finding(severity, diag.RuleHubValidator, strings.Join(strings.Fields(message), " "), "")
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
