package preflight

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/api/pkg/validation"
	crdv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// installedKinds lists the kinds that both OLMs install from a bundle's manifests.
var installedKinds = strings.Fields(
	`ClusterServiceVersion CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding
	ServiceAccount Service Secret ConfigMap NetworkPolicy PodDisruptionBudget PriorityClass VerticalPodAutoscaler
	PrometheusRule ServiceMonitor ConsoleYAMLSample ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin`,
)

// checkObject checks the kind, metadata and apiVersion of any manifest.
func (r *bundleReader) checkObject(m bundle.Manifest) {
	at, object := location{file: m.Path}, m.Kind+" "+m.Name
	// olms lists the OLMs that refuse the object if its kind, name or labels are wrong.
	olms := both
	validName := apivalidation.NameIsDNSSubdomain
	switch m.Kind {
	case "PodMonitor":
		olms = v0Only
	case "Subscription":
		olms = v1Only
	case kindCSV:
		olms = v0Only // OLM v1 does not create the CSV on the cluster.
	case "Service":
		validName = apivalidation.NameIsDNSLabel
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding":
		validName = func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	if !slices.Contains(installedKinds, m.Kind) {
		r.refusals.refuse(olms, "kind", at.child("kind")).
			reasonf("it holds %s, a kind that a bundle may not hold", object).
			hint("have the operator create it")
		return
	}
	var meta metav1.ObjectMeta
	if err := json.Unmarshal(yamljson.Get(m.JSON, "metadata"), &meta); err != nil {
		r.refusals.refuse(both, "metadata", at.child("metadata")).
			reasonf("the metadata of %s cannot be read: %v", object, err).
			hint("give it a name, and quote each label and annotation")
		return
	}
	path := field.NewPath("metadata")
	nameAndLabels := &metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels}
	errs := apivalidation.ValidateObjectMeta(nameAndLabels, false, validName, path)
	r.refusals.addFieldErrors(olms, "metadata", object, at, errs)
	// OLM v1 puts the CSV's annotations on the operator's pods.
	errs = apivalidation.ValidateAnnotations(meta.Annotations, path.Child("annotations"))
	r.refusals.addFieldErrors(both, "metadata", object, at, errs)

	apiVersion := textAt(m.JSON, "apiVersion")
	if apiVersion == "" && m.Kind == kindCSV {
		r.refusals.refuse(both, "apiVersion", at).
			reasonf("its CSV has no apiVersion").
			hint("write apiVersion: operators.coreos.com/v1alpha1")
	}
	if since, removed := removedIn(apiVersion, m.Kind); removed {
		reason := fmt.Sprintf("Kubernetes %s and later do not serve %s, the API of %s", since, apiVersion, object)
		r.removedAPIs = append(r.removedAPIs, removedAPI{since, reason, at.child("apiVersion")})
	} else {
		r.checkBuiltin(m, apiVersion)
	}
}

var (
	removals      memo[[2]string, version.Minor]
	removalNotice = regexp.MustCompile(`removed in v(\d+\.\d+)`)
)

// removedIn returns the Kubernetes version that stopped serving an API. It asks operator-framework's
// validator, which does not export its table and gives the version only in the text of a warning.
func removedIn(apiVersion, kind string) (since version.Minor, removed bool) {
	since = removals.get([2]string{apiVersion, kind}, func() (since version.Minor) {
		object := &unstructured.Unstructured{}
		object.SetAPIVersion(apiVersion)
		object.SetKind(kind)
		sample := &manifests.Bundle{
			CSV:     &v1alpha1.ClusterServiceVersion{},
			Objects: []*unstructured.Unstructured{object},
		}
		if apiVersion == crdv1beta1.SchemeGroupVersion.String() {
			sample.V1beta1CRDs = []*crdv1beta1.CustomResourceDefinition{{}}
		}
		for _, result := range validation.AlphaDeprecatedAPIsValidator.Validate(sample) {
			for _, warning := range result.Warnings {
				if match := removalNotice.FindStringSubmatch(warning.Detail); match != nil {
					since, _ = version.ParseMinor(match[1]) // The pattern matches only valid versions.
				}
			}
		}
		return since
	})
	return since, since != version.Minor{}
}
