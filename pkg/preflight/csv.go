package preflight

import (
	"iter"
	"slices"
	"strings"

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

// checkSummary checks those parts of a CSV that a catalog in the csv form has too.
func (r *reading) checkSummary() {
	r.checkModes()
	r.checkExamples()
	r.readMinKubernetes()
	r.offline = r.Annotations["features.operators.openshift.io/disconnected"] == "true" ||
		strings.Contains(strings.ToLower(r.Annotations["operators.openshift.io/infrastructure-features"]), "disconnected")
	r.listed = r.Annotations["containerImage"]
	if len(r.Spec.APIServiceDefinitions.Owned) > 0 {
		r.faults.refuse(v1Only, "apiService", r.csv.in("spec", "apiservicedefinitions"), "serve the API through a CRD", "it owns an APIService")
	}
}

func (r *reading) checkModes() {
	at := r.csv.in("spec", "installModes")
	const hint = "list each mode once, with AllNamespaces supported"
	var err error
	if r.modes, err = v1alpha1.NewInstallModeSet(r.Spec.InstallModes); err != nil {
		r.faults.refuse(v0Only, "installModes", at, hint, "it lists an install mode twice")
	}
	switch supported := r.supportedModes(); {
	case len(supported) == 0:
		r.modes = nil // so that no hop repeats this
		r.faults.refuse(both, "installModes", at, hint, "it supports no install mode")
	case !slices.Contains(supported, v1alpha1.InstallModeTypeAllNamespaces):
		r.faults.refuse(v1Only, "allNamespaces", at, "support AllNamespaces; OLM v1 takes other modes only behind a feature gate", "it does not support AllNamespaces")
	}
}

func (r *reading) supportedModes() (modes []v1alpha1.InstallModeType) {
	for _, mode := range r.Spec.InstallModes {
		if mode.Supported {
			modes = append(modes, mode.Type)
		}
	}
	return modes
}

// checkCSV checks what only the whole CSV tells.
func (r *reading) checkCSV() {
	spec, install := r.csv.in("spec"), r.Spec.InstallStrategy
	if len(r.Name) > content.LabelValueMaxLength {
		r.faults.refuse(v0Only, "name", r.csv.in("metadata", "name"), "shorten it", "OLM makes a label of its CSV's name, which has more than %d characters", content.LabelValueMaxLength)
	}
	if install.StrategyName != v1alpha1.InstallStrategyNameDeployment {
		r.faults.refuse(v0Only, "strategy", spec.in("install", "strategy"), "write strategy: deployment", "its install strategy is %q", install.StrategyName)
	}
	for i, owned := range r.Spec.CustomResourceDefinitions.Owned {
		if a := r.api(owned.Name); a != nil && a.crd != nil && !slices.Contains(a.crd.served, owned.Version) {
			r.faults.refuse(v0Only, "served", spec.in("customresourcedefinitions", "owned").item(i), "serve that version, or take it out of the CSV",
				"its CSV owns %s of %s, which the CRD does not serve, and so stays Pending", owned.Version, owned.Name)
		}
	}
	for i, service := range r.Spec.APIServiceDefinitions.Owned {
		if !r.deploys(service.DeploymentName) {
			r.faults.refuse(both, "apiServiceDeployment", spec.in("apiservicedefinitions", "owned").item(i), "name one of the CSV's deployments",
				"APIService %s is served by Deployment %q, which it lacks", service.GetName(), service.DeploymentName)
		}
	}
	strategy := spec.in("install", "spec")
	r.checkRules(strategy.in("permissions"), install.StrategySpec.Permissions, true)
	r.checkRules(strategy.in("clusterPermissions"), install.StrategySpec.ClusterPermissions, false)
	for i, d := range r.deployments() {
		at := strategy.in("deployments").item(i)
		r.faults.invalid(both, "deployment", "Deployment "+d.Name, at, validateDeployment(d))
		r.fixed = append(r.fixed, selectorOf(d, at))
		if slices.ContainsFunc(r.deployments()[:i], func(earlier v1alpha1.StrategyDeploymentSpec) bool { return earlier.Name == d.Name }) {
			r.faults.refuse(v1Only, "deploymentTwice", at, "rename one", "it has two Deployments named %s", d.Name)
		}
		if account := d.Spec.Template.Spec.ServiceAccountName; !r.hasAccount(account) {
			r.faults.refuse(both, "account", at.in("spec", "template", "spec", "serviceAccountName"), "name the account in permissions or clusterPermissions",
				"Deployment %s never starts, as nothing creates its service account %s", d.Name, account)
		}
	}
}

func (r *reading) api(name string) *api {
	if i := slices.IndexFunc(r.apis, func(a api) bool { return a.name == name }); i >= 0 {
		return &r.apis[i]
	}
	return nil
}

func (r *reading) deployments() []v1alpha1.StrategyDeploymentSpec {
	return r.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
}

func (r *reading) deploys(name string) bool {
	return slices.ContainsFunc(r.deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == name })
}

func (r *reading) hasAccount(name string) bool {
	strategy := r.Spec.InstallStrategy.StrategySpec
	return name == "" || name == "default" ||
		slices.ContainsFunc(slices.Concat(strategy.Permissions, strategy.ClusterPermissions), func(p v1alpha1.StrategyDeploymentPermissions) bool { return p.ServiceAccountName == name }) ||
		slices.ContainsFunc(r.manifests, func(m bundle.Manifest) bool { return m.Kind == "ServiceAccount" && m.Name == name })
}

func (r *reading) checkRules(at place, permissions []v1alpha1.StrategyDeploymentPermissions, namespaced bool) {
	for i, permission := range permissions {
		for k, rule := range permission.Rules {
			refuse := func(olms []graph.OLM, fault string) {
				r.faults.refuse(olms, "rule", at.item(i).in("rules").item(k), "correct the rule", "the API server refuses a rule for %s, which %s", permission.ServiceAccountName, fault)
			}
			switch forURLs := len(rule.NonResourceURLs) > 0; {
			case len(rule.Verbs) == 0:
				refuse(both, "has no verbs")
			case forURLs && len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
				refuse(both, "names both resources and URLs")
			case forURLs && namespaced:
				refuse(v0Only, "names URLs outside clusterPermissions") // OLM v1 makes a ClusterRole of it
			case !forURLs && (len(rule.APIGroups) == 0 || len(rule.Resources) == 0):
				refuse(both, "lacks apiGroups or resources")
			}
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
	errs = append(errs, metavalidation.ValidateLabels(d.Spec.Template.Labels, spec.Child("template", "metadata", "labels"))...)
	if selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector); err != nil || selector.Empty() || !selector.Matches(labels.Set(d.Spec.Template.Labels)) {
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
			if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) && !slices.Contains(addedVolumes, mount.Name) {
				errs = append(errs, field.Invalid(path.Child("volumeMounts").Index(i), mount.Name, "there is no volume "+mount.Name))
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
