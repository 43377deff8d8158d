package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/olmcompat/olmcompat/internal/hubvalidator"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// checkHubValidators adds the errors of the validators that the hubs run. OLM itself installs such a bundle.
// It has to come after the other checks, since it leaves out what they have found.
func (r *bundleReader) checkHubValidators(packageName string) {
	loaded := &manifests.Bundle{Name: r.Name, Package: packageName, CSV: r.csvWithoutKnownFaults()}
	// readCRD has validated the CRDs, so the validators need only their names.
	for _, api := range r.apis {
		outline := &crdv1.CustomResourceDefinition{}
		outline.Spec.Group, outline.Spec.Names.Kind = api.group, api.kind
		for _, name := range api.versions {
			outline.Spec.Versions = append(outline.Spec.Versions, crdv1.CustomResourceDefinitionVersion{Name: name})
		}
		loaded.V1CRDs = append(loaded.V1CRDs, outline)
	}
	for _, m := range r.manifests {
		object := &unstructured.Unstructured{}
		// checkObject reports an object that cannot be decoded.
		if m.Kind != kindCSV && m.Kind != kindCRD && object.UnmarshalJSON(m.JSON) == nil {
			loaded.Objects = append(loaded.Objects, object)
		}
	}
	examples, hasExamples := examplesKeyOf(loaded.CSV)
	if _, passed := r.cache.passedExamples.Load(examples); passed && hasExamples {
		// Decoding them again would take half of the validators' time. Beside them, olm.examples is ignored.
		delete(loaded.CSV.Annotations, examplesKey)
		delete(loaded.CSV.Annotations, "olm.examples")
	}
	problems := hubvalidator.Run(loaded, hubvalidator.Options{Listing: r.hasListing()})
	if hasExamples && !slices.ContainsFunc(problems, func(p hubvalidator.Problem) bool { return p.IsError }) {
		r.cache.passedExamples.Store(examples, true)
	}
	for _, problem := range slices.Compact(problems) {
		if problem.IsError {
			check, _, _ := strings.Cut(problem.Pattern(), ". ")
			r.refusals.flag(diag.RuleHubValidator, false, "hub: "+check, r.csvAt).
				reasonf("the hubs' validators refuse it: %s", problem.Message).
				hint("correct it before you publish to a hub; OLM itself does not run these validators")
		}
	}
}

// examplesKeyOf identifies all that the validators go by when they judge a CSV's alm-examples, if it has any.
func examplesKeyOf(csv *v1alpha1.ClusterServiceVersion) (key textKey, found bool) {
	text := []byte(csv.Annotations[examplesKey])
	found = len(text) > 0
	for _, owned := range csv.Spec.CustomResourceDefinitions.Owned {
		text = fmt.Appendf(text, "\x00%q%q%q", owned.Name, owned.Version, owned.Kind)
	}
	for _, owned := range csv.Spec.APIServiceDefinitions.Owned {
		text = fmt.Appendf(text, "\x01%q%q%q", owned.Group, owned.Version, owned.Kind)
	}
	return keyOf(text), found
}

// hasListing reports whether the CSV says anything that only a hub's page shows. One that
// does not is not meant for a hub, and need not be told that it names no provider.
func (r *bundleReader) hasListing() bool {
	return r.Spec.Icon != nil || r.Spec.Links != nil || r.Spec.Maintainers != nil ||
		r.Annotations["categories"] != "" || r.Annotations["capabilities"] != ""
}

// csvWithoutKnownFaults returns a copy of the CSV in which the parts that
// other checks have objected to are sound, so that no fault is reported twice.
func (r *bundleReader) csvWithoutKnownFaults() *v1alpha1.ClusterServiceVersion {
	csv := r.ClusterServiceVersion
	csv.Annotations = maps.Clone(csv.Annotations)
	csv.Spec.RelatedImages = slices.Clone(csv.Spec.RelatedImages)
	for i, related := range csv.Spec.RelatedImages {
		if related.Image == "" {
			csv.Spec.RelatedImages[i].Image = "example.com/image"
		}
	}
	for _, known := range r.refusals {
		switch {
		case known.Rule == diag.RuleBadExample && known.Check != "schema":
			delete(csv.Annotations, examplesKey)
		case known.Check == "installModes", known.Check == "webhook.type":
			csv.Spec.InstallModes = []v1alpha1.InstallMode{
				{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true},
			}
		case known.Check == "apiVersion":
			csv.APIVersion = v1alpha1.ClusterServiceVersionAPIVersion
		case known.Check == "minKubeVersion":
			csv.Spec.MinKubeVersion = ""
		case known.at.file == r.csvAt.file && slices.Equal(known.at.keys, []string{"metadata", "name"}):
			csv.Name = "name"
		}
	}
	return &csv
}
