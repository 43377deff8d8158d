package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const (
	offlineKey  = "features.operators.openshift.io/disconnected"
	featuresKey = "operators.openshift.io/infrastructure-features"
	imageKey    = "containerImage"
)

// summaryKeys are the annotations that checkSummary is given in the csv form.
var summaryKeys = []string{offlineKey, featuresKey, imageKey, matrix.GuardTableAnnotation}

// checkSummary checks those parts of a CSV that a catalog in the csv form has too.
func (r *reading) checkSummary(ofExamples faults) {
	r.checkModes()
	r.faults = append(r.faults, ofExamples...)
	r.readMinKubernetes()
	r.offline = r.Annotations[offlineKey] == "true" ||
		strings.Contains(strings.ToLower(r.Annotations[featuresKey]), "disconnected")
	r.listed, r.table = r.Annotations[imageKey], r.Annotations[matrix.GuardTableAnnotation]
	if len(r.Spec.APIServiceDefinitions.Owned) > 0 {
		r.faults.refuse(
			v1Only,
			"apiService",
			r.csv.in("spec", "apiservicedefinitions"),
			"serve the API through a CRD",
			"it owns an APIService",
		)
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
		r.faults.refuse(
			v1Only,
			"allNamespaces",
			at,
			"support AllNamespaces; OLM v1 takes other modes only behind a feature gate",
			"it does not support AllNamespaces",
		)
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
		r.faults.refuse(
			v0Only,
			"name",
			r.csv.in("metadata", "name"),
			"shorten it",
			"OLM makes a label of its CSV's name, which has more than %d characters",
			content.LabelValueMaxLength,
		)
	}
	if install.StrategyName != v1alpha1.InstallStrategyNameDeployment {
		r.faults.refuse(
			v0Only,
			"strategy",
			spec.in("install", "strategy"),
			"write strategy: deployment",
			"its install strategy is %q",
			install.StrategyName,
		)
	}
	for i, owned := range r.Spec.CustomResourceDefinitions.Owned {
		if a := r.api(owned.Name); a != nil && a.crd != nil && !slices.Contains(a.crd.served, owned.Version) {
			r.faults.refuse(
				v0Only,
				"served",
				spec.in("customresourcedefinitions", "owned").item(i),
				"serve that version, or take it out of the CSV",
				"its CSV owns %s of %s, which the CRD does not serve, and so stays Pending",
				owned.Version,
				owned.Name,
			)
		}
	}
	for i, service := range r.Spec.APIServiceDefinitions.Owned {
		if !r.deploys(service.DeploymentName) {
			r.faults.refuse(
				both,
				"apiServiceDeployment",
				spec.in("apiservicedefinitions", "owned").item(i),
				"name one of the CSV's deployments",
				"APIService %s is served by Deployment %q, which it lacks",
				service.GetName(),
				service.DeploymentName,
			)
		}
	}
	strategy := spec.in("install", "spec")
	for i, permission := range install.StrategySpec.Permissions {
		r.checkRules(
			strategy.in("permissions").item(i),
			permission.ServiceAccountName,
			permission.Rules,
			v0Only,
		) // OLM v1 makes a ClusterRole of it
	}
	for i, permission := range install.StrategySpec.ClusterPermissions {
		r.checkRules(strategy.in("clusterPermissions").item(i), permission.ServiceAccountName, permission.Rules, nil)
	}
	for i, d := range r.deployments() {
		at := strategy.in("deployments").item(i)
		r.faults.invalid(both, "deployment", "Deployment "+d.Name, at, validateDeployment(d))
		r.fixed = append(r.fixed, selectorOf(d, at))
		if slices.ContainsFunc(
			r.deployments()[:i],
			func(earlier v1alpha1.StrategyDeploymentSpec) bool { return earlier.Name == d.Name },
		) {
			r.faults.refuse(v1Only, "deploymentTwice", at, "rename one", "it has two Deployments named %s", d.Name)
		}
		if account := cmp.Or(
			d.Spec.Template.Spec.ServiceAccountName,
			d.Spec.Template.Spec.DeprecatedServiceAccount,
		); !r.hasAccount(
			account,
		) {
			r.faults.refuse(
				both,
				"account",
				at.in("spec", "template", "spec", "serviceAccountName"),
				"name the account in permissions or clusterPermissions",
				"Deployment %s never starts, as nothing creates its service account %s",
				d.Name,
				account,
			)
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
		slices.ContainsFunc(
			slices.Concat(strategy.Permissions, strategy.ClusterPermissions),
			func(p v1alpha1.StrategyDeploymentPermissions) bool { return p.ServiceAccountName == name },
		) ||
		slices.ContainsFunc(
			r.manifests,
			func(m bundle.Manifest) bool { return m.Kind == "ServiceAccount" && m.Name == name },
		)
}
