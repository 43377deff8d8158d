package preflight

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// builtinKind describes a kind that every Kubernetes serves.
type builtinKind struct {
	apiVersion string
	decode     func([]byte) error
}

func decodeAs[T any](data []byte) error { return json.Unmarshal(data, new(T)) }

var builtinKinds = map[string]builtinKind{
	"ConfigMap":           {"v1", decodeAs[corev1.ConfigMap]},
	"Secret":              {"v1", decodeAs[corev1.Secret]},
	"Service":             {"v1", decodeAs[corev1.Service]},
	"ServiceAccount":      {"v1", decodeAs[corev1.ServiceAccount]},
	"Role":                {rbacAPI, decodeAs[rbacv1.Role]},
	"ClusterRole":         {rbacAPI, decodeAs[rbacv1.ClusterRole]},
	"RoleBinding":         {rbacAPI, decodeAs[rbacv1.RoleBinding]},
	"ClusterRoleBinding":  {rbacAPI, decodeAs[rbacv1.ClusterRoleBinding]},
	"NetworkPolicy":       {"networking.k8s.io/v1", decodeAs[networkingv1.NetworkPolicy]},
	"PodDisruptionBudget": {"policy/v1", decodeAs[policyv1.PodDisruptionBudget]},
	"PriorityClass":       {"scheduling.k8s.io/v1", decodeAs[schedulingv1.PriorityClass]},
}

const rbacAPI = rbacv1.GroupName + "/v1"

// checkBuiltin checks the apiVersion and the field types of an object of a built-in kind.
// The caller has already ruled out the API versions that Kubernetes has removed.
func (r *bundleReader) checkBuiltin(m bundle.Manifest, apiVersion string) {
	at, object := location{file: m.Path}, m.Kind+" "+m.Name
	kind, known := builtinKinds[m.Kind]
	if !known {
		return
	}
	if apiVersion != kind.apiVersion {
		// OLM v0 decodes core and RBAC kinds into Go types, and ignores their apiVersion.
		v0Refuses := kind.apiVersion != "v1" && kind.apiVersion != rbacAPI
		refusal := r.refusals.refuse(olmsIf(v0Refuses, true), "apiVersion", at.child("apiVersion")).
			reasonf("%s is in %q, which Kubernetes does not serve", object, apiVersion).
			hint("write " + kind.apiVersion)
		if group, _, _ := strings.Cut(apiVersion, "/"); r.ownsKind(group, m.Kind) {
			refusal.reasonf("%s is a resource of its own CRD, which a first install does not have yet", object).
				hint("delete the file; an example belongs in alm-examples")
			return
		}
	}
	if err := kind.decode(m.JSON); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			at = at.child(splitFieldPath(wrong.Field)...)
			err = fmt.Errorf("%s holds a %s where %s is expected", wrong.Field, wrong.Value, wrong.Type)
		}
		r.refusals.refuse(both, "type", at).
			reasonf("%s cannot be read: %v", object, err).
			hint("correct that field; text that looks like a number needs quotes")
		return
	}
	var role rbacv1.Role
	if strings.HasSuffix(m.Kind, "Role") && json.Unmarshal(m.JSON, &role) == nil {
		var namespaced []graph.OLM
		if m.Kind == "Role" {
			namespaced = both
		}
		r.checkPolicyRules(at, object, role.Rules, namespaced)
	}
}

func (r *bundleReader) ownsKind(group, kind string) bool {
	return slices.ContainsFunc(r.Spec.CustomResourceDefinitions.Owned, func(owned v1alpha1.CRDDescription) bool {
		return owned.Kind == kind && strings.HasSuffix(owned.Name, "."+group)
	})
}

// checkPolicyRules validates RBAC rules as the API server does. namespaced lists
// the OLMs that put the rules in a Role, which may not name a URL.
func (r *bundleReader) checkPolicyRules(at location, owner string, rules []rbacv1.PolicyRule, namespaced []graph.OLM) {
	for i, rule := range rules {
		refuse := func(olms []graph.OLM, fault string) {
			r.refusals.refuse(olms, "rule", at.child("rules").index(i)).
				reasonf("the API server refuses a rule for %s, which %s", owner, fault).
				hint("correct the rule")
		}
		switch forURLs := len(rule.NonResourceURLs) > 0; {
		case len(rule.Verbs) == 0:
			refuse(both, "has no verbs")
		case forURLs && len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
			refuse(both, "names both resources and URLs")
		case forURLs && namespaced != nil:
			refuse(namespaced, "names URLs and is not for the whole cluster")
		case !forURLs && (len(rule.APIGroups) == 0 || len(rule.Resources) == 0):
			refuse(both, "lacks apiGroups or resources")
		}
	}
}

// validateDeployment makes those of Kubernetes' checks on a Deployment that bundles commonly fail.
// Kubernetes does not publish its own validation as a library.
func validateDeployment(d v1alpha1.StrategyDeploymentSpec) (errs field.ErrorList) {
	spec, pod := field.NewPath("spec"), d.Spec.Template.Spec
	addInvalid := func(path *field.Path, value string, complaints []string) {
		for _, complaint := range complaints {
			errs = append(errs, field.Invalid(path, value, complaint))
		}
	}
	addInvalid(field.NewPath("name"), d.Name, content.IsDNS1123Subdomain(d.Name))
	errs = append(errs, metavalidation.ValidateLabels(d.Label, field.NewPath("label"))...)
	podLabels := d.Spec.Template.Labels
	errs = append(errs, metavalidation.ValidateLabels(podLabels, spec.Child("template", "metadata", "labels"))...)
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	if err != nil || selector.Empty() || !selector.Matches(labels.Set(podLabels)) {
		errs = append(errs, field.Required(spec.Child("selector"), "must match the labels of the template"))
	}
	if len(pod.Containers) == 0 {
		errs = append(errs, field.Required(spec.Child("template", "spec", "containers"), ""))
	}
	names := map[string]bool{}
	for path, c := range containers(pod) {
		addInvalid(path.Child("name"), c.Name, content.IsDNS1123Label(c.Name))
		if names[c.Name] {
			errs = append(errs, field.Duplicate(path.Child("name"), c.Name))
		}
		names[c.Name] = true
		if c.Image == "" {
			errs = append(errs, field.Required(path.Child("image"), ""))
		}
		for i, port := range c.Ports {
			if port.Name != "" {
				namePath := path.Child("ports").Index(i).Child("name")
				addInvalid(namePath, port.Name, utilvalidation.IsValidPortName(port.Name))
			}
		}
		for i, mount := range c.VolumeMounts {
			declared := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
			if !declared && !slices.Contains(addedVolumes, mount.Name) {
				mountPath := path.Child("volumeMounts").Index(i)
				errs = append(errs, field.Invalid(mountPath, mount.Name, "there is no volume "+mount.Name))
			}
		}
	}
	return errs
}

// addedVolumes are those that OLM adds for the certificate of a webhook or an APIService.
var addedVolumes = []string{"webhook-cert", "apiservice-cert"}

// containers yields each container and init container of a pod, with its path in the Deployment.
func containers(pod corev1.PodSpec) iter.Seq2[*field.Path, corev1.Container] {
	return func(yield func(*field.Path, corev1.Container) bool) {
		for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
			key := "containers"
			if i >= len(pod.Containers) {
				key = "initContainers"
				i -= len(pod.Containers)
			}
			if !yield(field.NewPath("spec", "template", "spec", key).Index(i), c) {
				return
			}
		}
	}
}
