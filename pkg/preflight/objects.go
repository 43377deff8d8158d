package preflight

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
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
	if needs, isNew := kindFeatures[m.Kind]; isNew {
		r.features = append(r.features, featureUse{needs.v0, needs.v1, "newKind", "holds " + object, at.child("kind")})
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
	if apiVersion == "" && m.Kind == kindCSV && yamljson.Text(getInAnyCase(m.JSON, "apiVersion")) == "" {
		// OLM v0 takes the key in any letter case, and OLM v1 goes by the kind alone.
		r.refusals.refuse(v0Only, "apiVersion", at).
			reasonf("its CSV has no apiVersion").
			hint("write apiVersion: operators.coreos.com/v1alpha1")
	}
	if since, removed := removedIn(apiVersion, m.Kind); removed {
		reason := fmt.Sprintf("Kubernetes %s and later do not serve %s, the API of %s", since, apiVersion, object)
		const hint = "move it to the API's v1; or, for an old release, give the matrix targets that leave it out"
		r.removedAPIs = append(r.removedAPIs, removedAPI{since, both, reason, hint, at.child("apiVersion")})
	} else {
		r.checkBuiltin(m, apiVersion)
	}
}
