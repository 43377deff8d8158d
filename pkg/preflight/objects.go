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

// installedKinds is what both OLMs install from manifests/.
var installedKinds = strings.Fields(
	`ClusterServiceVersion CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding
	ServiceAccount Service Secret ConfigMap NetworkPolicy PodDisruptionBudget PriorityClass VerticalPodAutoscaler
	PrometheusRule ServiceMonitor ConsoleYAMLSample ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin`,
)

// checkObject finds what is wrong with a manifest of any kind.
func (r *reading) checkObject(m bundle.Manifest) {
	at, object, olms := place{file: m.Path}, m.Kind+" "+m.Name, both
	validName := apivalidation.NameIsDNSSubdomain
	switch m.Kind {
	case "PodMonitor":
		olms = v0Only
	case "Subscription":
		olms = v1Only
	case kindCSV:
		olms = v0Only // OLM v1 does not create it
	case "Service":
		validName = apivalidation.NameIsDNSLabel
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding":
		validName = func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	if !slices.Contains(installedKinds, m.Kind) {
		r.faults.refuse(
			olms,
			"kind",
			at.in("kind"),
			"have the operator create it",
			"it holds %s, a kind that a bundle may not hold",
			object,
		)
		return
	}
	var meta metav1.ObjectMeta
	if err := json.Unmarshal(yamljson.Get(m.JSON, "metadata"), &meta); err != nil {
		r.faults.refuse(
			both,
			"metadata",
			at.in("metadata"),
			"give it a name, and quote each label and annotation",
			"the metadata of %s cannot be read: %v",
			object,
			err,
		)
		return
	}
	path := field.NewPath("metadata")
	r.faults.invalid(
		olms,
		"metadata",
		object,
		at,
		apivalidation.ValidateObjectMeta(
			&metav1.ObjectMeta{Name: meta.Name, Labels: meta.Labels},
			false,
			validName,
			path,
		),
	)
	// OLM v1 puts the CSV's annotations on the operator's pods.
	r.faults.invalid(
		both,
		"metadata",
		object,
		at,
		apivalidation.ValidateAnnotations(meta.Annotations, path.Child("annotations")),
	)

	apiVersion := textAt(m.JSON, "apiVersion")
	if apiVersion == "" && m.Kind == kindCSV {
		r.faults.refuse(
			both,
			"apiVersion",
			at,
			"write apiVersion: operators.coreos.com/v1alpha1",
			"its CSV has no apiVersion",
		)
	}
	if since, removed := removedIn(apiVersion, m.Kind); removed {
		r.removed = append(
			r.removed,
			removedAPI{
				since,
				fmt.Sprintf("Kubernetes %s and later do not serve %s, the API of %s", since, apiVersion, object),
				at.in("apiVersion"),
			},
		)
	} else {
		r.checkBuiltin(m, apiVersion)
	}
}

var (
	removals      memo[[2]string, version.Minor]
	removalNotice = regexp.MustCompile(`removed in v(\d+\.\d+)`)
)

// removedIn asks operator-framework's validator which Kubernetes ended an API.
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
					since, _ = version.ParseMinor(match[1]) // the pattern allows nothing else
				}
			}
		}
		return since
	})
	return since, since != version.Minor{}
}
