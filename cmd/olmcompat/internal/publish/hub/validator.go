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
	verdict "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// validator runs what "operator-sdk bundle validate" runs for the hubs. The
// one validator that pulls images, for multiple architectures, is not among them.
type validator struct {
	// crds holds the verdict on each distinct CRD: they are slow to check, and most releases repeat them.
	crds sync.Map
}

func (v *validator) run(c Candidate, csv *CSV, kubernetes string) (findings []diag.Finding) {
	defer func() {
		// Some validators index a list without looking, as with "icon: []".
		if cause := recover(); cause != nil {
			findings = []diag.Finding{
				c.Finding(
					diag.Error,
					diag.RuleHubValidator,
					fmt.Sprintf(
						"operator-framework's validators crash on this bundle: %v",
						cause,
					),
					"look for a list in the CSV that is present but empty",
				),
			}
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
	return condense(findings)
}

// condense keeps the first of warnings that differ only in what they name. One for each of 50 CRDs would bury the rest.
func condense(findings []diag.Finding) []diag.Finding {
	const more = ", and others like it"
	names := regexp.MustCompile(`"[^"]*"|\S+, Kind=\S+`)
	first := map[string]int{}
	var kept []diag.Finding
	for _, f := range findings {
		shape := names.ReplaceAllString(f.Message, "")
		if i, seen := first[shape]; seen && f.Severity == diag.Warning && kept[i].Severity == diag.Warning {
			kept[i].Message = strings.TrimSuffix(kept[i].Message, more) + more
			continue
		}
		first[shape], kept = len(kept), append(kept, f)
	}
	return kept
}

func findingOf(c Candidate, problem verdict.Error) diag.Finding {
	// Without the CSV's name, the same fault reads the same in every release.
	message := strings.TrimPrefix(problem.Detail, "("+c.Name+") ")
	if problem.Field != "" && !strings.Contains(message, problem.Field) {
		message = problem.Field + ": " + message
	}
	if value, ok := problem.BadValue.(fmt.Stringer); ok && !strings.Contains(message, value.String()) {
		message += ": " + value.String()
	}
	severity := diag.Warning
	if problem.Level == verdict.LevelError {
		severity = diag.Error
	}
	return c.Finding(severity, diag.RuleHubValidator, strings.Join(strings.Fields(message), " "), "")
}

// load builds the bundle as operator-framework's loader would, and checks its CRDs on the way.
func (v *validator) load(c Candidate, csv *CSV) (*manifests.Bundle, []verdict.ManifestResult, error) {
	annotations := c.Files.Annotations()
	loaded := &manifests.Bundle{
		Name:    c.Name,
		Package: c.Package,
		CSV:     csv,
		Channels: strings.Split(
			annotations[publish.ChannelsKey],
			",",
		),
		DefaultChannel: annotations[publish.DefaultChannelKey],
	}
	for _, data := range c.Files {
		packed, err := encoding.GzipBase64Encode(data)
		if err != nil {
			return nil, nil, err
		}
		loaded.Size, loaded.CompressedSize = loaded.Size+int64(len(data)), loaded.CompressedSize+int64(len(packed))
	}
	var results []verdict.ManifestResult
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

func addCRD[T crdv1.CustomResourceDefinition | crdv1beta1.CustomResourceDefinition](
	v *validator, manifest bundle.Manifest, crds *[]*T, results *[]verdict.ManifestResult,
) error {
	crd := new(T)
	if err := json.Unmarshal(manifest.JSON, crd); err != nil {
		return err
	}
	check, _ := v.crds.LoadOrStore(sha256.Sum256(manifest.JSON), sync.OnceValue(func() []verdict.ManifestResult {
		return validation.CustomResourceDefinitionValidator.Validate(crd)
	}))
	*crds, *results = append(*crds, crd), append(*results, check.(func() []verdict.ManifestResult)()...)
	return nil
}
