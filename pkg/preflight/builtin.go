package preflight

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// builtin is a kind that every Kubernetes has.
type builtin struct {
	apiVersion string
	decode     func([]byte) error
}

func decodes[T any](data []byte) error { return json.Unmarshal(data, new(T)) }

var builtins = map[string]builtin{
	"ConfigMap":      {"v1", decodes[corev1.ConfigMap]},
	"Secret":         {"v1", decodes[corev1.Secret]},
	"Service":        {"v1", decodes[corev1.Service]},
	"ServiceAccount": {"v1", decodes[corev1.ServiceAccount]},
	"Role":           {rbacAPI, decodes[rbacv1.Role]},
	"ClusterRole":    {rbacAPI, decodes[rbacv1.ClusterRole]},
	"RoleBinding": {
		rbacAPI,
		decodes[rbacv1.RoleBinding],
	},
	"ClusterRoleBinding":  {rbacAPI, decodes[rbacv1.ClusterRoleBinding]},
	"NetworkPolicy":       {"networking.k8s.io/v1", decodes[networkingv1.NetworkPolicy]},
	"PodDisruptionBudget": {"policy/v1", decodes[policyv1.PodDisruptionBudget]},
	"PriorityClass":       {"scheduling.k8s.io/v1", decodes[schedulingv1.PriorityClass]},
}

const rbacAPI = rbacv1.GroupName + "/v1"

// checkBuiltin is for an object whose API has not been removed.
func (r *reading) checkBuiltin(m bundle.Manifest, apiVersion string) {
	at, object := place{file: m.Path}, m.Kind+" "+m.Name
	kind, known := builtins[m.Kind]
	if !known {
		return
	}
	if apiVersion != kind.apiVersion {
		// OLM v0 reads the other kinds into types of its own, whatever they say.
		typeless := kind.apiVersion != "v1" && kind.apiVersion != rbacAPI
		r.faults.refuse(
			and(typeless, true),
			"apiVersion",
			at.in("apiVersion"),
			"write "+kind.apiVersion,
			"%s is in %q, which Kubernetes does not serve",
			object,
			apiVersion,
		)
	}
	if err := kind.decode(m.JSON); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			at, err = at.in(
				keysOf(wrong.Field)...), fmt.Errorf(
				"%s holds a %s where %s is expected",
				wrong.Field,
				wrong.Value,
				wrong.Type,
			)
		}
		r.faults.refuse(
			both,
			"type",
			at,
			"correct that field; text that looks like a number needs quotes",
			"%s cannot be read: %v",
			object,
			err,
		)
		return
	}
	var role rbacv1.Role
	if strings.HasSuffix(m.Kind, "Role") && json.Unmarshal(m.JSON, &role) == nil {
		r.checkRules(at, object, role.Rules, map[bool][]graph.OLM{true: both}[m.Kind == "Role"])
	}
}

// checkRules is told which OLMs put the rules in a Role, which may name no URL.
func (r *reading) checkRules(at place, owner string, rules []rbacv1.PolicyRule, namespaced []graph.OLM) {
	for i, rule := range rules {
		refuse := func(olms []graph.OLM, fault string) {
			r.faults.refuse(
				olms,
				"rule",
				at.in("rules").item(i),
				"correct the rule",
				"the API server refuses a rule for %s, which %s",
				owner,
				fault,
			)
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

// validateDeployment is the commonly broken part of Kubernetes' validation, which is in no library.
func validateDeployment(d v1alpha1.StrategyDeploymentSpec) (errs field.ErrorList) {
	spec, pod := field.NewPath("spec"), d.Spec.Template.Spec
	each := func(path *field.Path, value string, complaints []string) {
		for _, complaint := range complaints {
			errs = append(errs, field.Invalid(path, value, complaint))
		}
	}
	each(field.NewPath("name"), d.Name, content.IsDNS1123Subdomain(d.Name))
	errs = append(errs, metavalidation.ValidateLabels(d.Label, field.NewPath("label"))...)
	errs = append(
		errs,
		metavalidation.ValidateLabels(d.Spec.Template.Labels, spec.Child("template", "metadata", "labels"))...)
	if selector, err := metav1.LabelSelectorAsSelector(
		d.Spec.Selector,
	); err != nil || selector.Empty() ||
		!selector.Matches(labels.Set(d.Spec.Template.Labels)) {
		errs = append(errs, field.Required(spec.Child("selector"), "must match the labels of the template"))
	}
	if len(pod.Containers) == 0 {
		errs = append(errs, field.Required(spec.Child("template", "spec", "containers"), ""))
	}
	names := map[string]bool{}
	for path, c := range containers(pod) {
		each(path.Child("name"), c.Name, content.IsDNS1123Label(c.Name))
		if names[c.Name] {
			errs = append(errs, field.Duplicate(path.Child("name"), c.Name))
		}
		if names[c.Name] = true; c.Image == "" {
			errs = append(errs, field.Required(path.Child("image"), ""))
		}
		for i, port := range c.Ports {
			if port.Name != "" {
				each(path.Child("ports").Index(i).Child("name"), port.Name, utilvalidation.IsValidPortName(port.Name))
			}
		}
		for i, mount := range c.VolumeMounts {
			if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) &&
				!slices.Contains(addedVolumes, mount.Name) {
				errs = append(
					errs,
					field.Invalid(path.Child("volumeMounts").Index(i), mount.Name, "there is no volume "+mount.Name),
				)
			}
		}
	}
	return errs
}

// addedVolumes are those that OLM adds for the certificate of a webhook or an APIService.
var addedVolumes = []string{"webhook-cert", "apiservice-cert"}

// containers yields each with its path in the Deployment.
func containers(pod corev1.PodSpec) iter.Seq2[*field.Path, corev1.Container] {
	return func(yield func(*field.Path, corev1.Container) bool) {
		for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
			key := "containers"
			if i >= len(pod.Containers) {
				key, i = "initContainers", i-len(pod.Containers)
			}
			if !yield(field.NewPath("spec", "template", "spec", key).Index(i), c) {
				return
			}
		}
	}
}
