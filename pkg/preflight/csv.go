package preflight

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// checkCSV checks the parts of a CSV that olm.csv.metadata leaves out.
func (r *bundleReader) checkCSV() {
	spec, install := r.csvAt.child("spec"), r.Spec.InstallStrategy
	if len(r.Name) > content.LabelValueMaxLength {
		r.refusals.refuse(v0Only, "name", r.csvAt.child("metadata", "name")).
			reasonf("OLM makes a label of its CSV's name, which has more than %d characters",
				content.LabelValueMaxLength).
			hint("shorten it")
	}
	if install.StrategyName != v1alpha1.InstallStrategyNameDeployment {
		r.refusals.refuse(v0Only, "strategy", spec.child("install", "strategy")).
			reasonf("its install strategy is %q", install.StrategyName).
			hint("write strategy: deployment")
	}
	allOwned := r.Spec.CustomResourceDefinitions.Owned
	for i, owned := range allOwned {
		if slices.ContainsFunc(allOwned[i+1:], describesCRD(owned.Name)) {
			continue // OLM looks only at the last entry for each CRD.
		}
		if a := r.apiNamed(owned.Name); a != nil && a.crd != nil && !slices.Contains(a.crd.served, owned.Version) {
			r.refusals.refuse(v0Only, "served", spec.child("customresourcedefinitions", "owned").index(i)).
				reasonf("its CSV owns %s of %s, which the CRD does not serve, and so stays Pending",
					owned.Version, owned.Name).
				hint("serve that version, or take it out of the CSV")
		}
	}
	for i, service := range r.Spec.APIServiceDefinitions.Owned {
		if !r.hasDeployment(service.DeploymentName) {
			r.refusals.refuse(both, "apiServiceDeployment", spec.child("apiservicedefinitions", "owned").index(i)).
				reasonf("APIService %s is served by Deployment %q, which it lacks",
					service.GetName(), service.DeploymentName).
				hint("name one of the CSV's deployments")
		}
	}
	r.checkPermissions()
	r.checkDeployments()
}

// flagUnknownKeys reports the keys that strict decoding has found no field for.
func (r *bundleReader) flagUnknownKeys(errs []error) {
	if len(errs) == 0 {
		return
	}
	// Marshal cannot fail on what has been decoded from JSON.
	asV0ReadsIt, _ := json.Marshal(&r.ClusterServiceVersion)
	for _, err := range errs {
		unknown, ok := errors.AsType[kjson.FieldError](err)
		if !ok || strings.HasPrefix(unknown.FieldPath(), "status.") {
			continue
		}
		path := unknown.FieldPath()
		keys, effect := splitFieldPath(path), "OLM drops"
		if getInAnyCase(asV0ReadsIt, keys...) != nil {
			effect = "OLM v0 reads in spite of its letter case, and OLM v1 drops"
		}
		r.refusals.flag(diag.RuleUnknownKey, false, "csvKey", r.csvAt.child(keys...)).
			reasonf("its CSV has the unknown key %s, which %s", path, effect).
			hint("correct its spelling or indentation, or delete it")
	}
}

// getInAnyCase follows keys and list indexes into JSON, and ignores letter case. It returns nil if one is missing.
func getInAnyCase(data []byte, keys ...string) []byte {
	for _, wanted := range keys {
		items, object := slices.Collect(yamljson.Items(data)), data
		data = nil
		if i, err := strconv.Atoi(wanted); err == nil && i >= 0 && i < len(items) {
			data = items[i]
		}
		for key, value := range yamljson.Fields(object) {
			if strings.EqualFold(string(key), wanted) {
				data = value
			}
		}
	}
	return data
}

func describesCRD(name string) func(v1alpha1.CRDDescription) bool {
	return func(d v1alpha1.CRDDescription) bool { return d.Name == name }
}

// checkRequiredCRDs finds the required CRDs that cannot exist. A CRD's name is its plural and a group with a dot.
func (r *bundleReader) checkRequiredCRDs() {
	for i, required := range r.Spec.CustomResourceDefinitions.Required {
		at := r.csvAt.child("spec", "customresourcedefinitions", "required").index(i)
		switch {
		case len(utilvalidation.IsFullyQualifiedName(nil, required.Name)) > 0:
			r.refusals.refuse(v0Only, "requiredCRD", at.child("name")).
				reasonf("it requires a CRD named %q, which no CRD can be", required.Name).
				hint("write the plural and the group, like widgets.example.com; list a built-in API in nativeAPIs")
		case required.Kind == "" || required.Version == "":
			r.refusals.refuse(v0Only, "requiredCRD", at).
				reasonf("it requires CRD %s without a kind or a version, which nothing provides", required.Name).
				hint("give both")
		}
	}
}

func (r *bundleReader) checkPermissions() {
	at := r.csvAt.child("spec", "install", "spec")
	strategy := r.Spec.InstallStrategy.StrategySpec
	for i, p := range strategy.Permissions {
		// OLM v0 puts these rules in a Role, and OLM v1 puts them in a ClusterRole.
		r.checkPolicyRules(at.child("permissions").index(i), p.ServiceAccountName, p.Rules, v0Only)
	}
	for i, p := range strategy.ClusterPermissions {
		r.checkPolicyRules(at.child("clusterPermissions").index(i), p.ServiceAccountName, p.Rules, nil)
	}
}

func (r *bundleReader) checkDeployments() {
	seen := map[string]bool{}
	for i, d := range r.deployments() {
		at := r.csvAt.child("spec", "install", "spec", "deployments").index(i)
		r.refusals.addFieldErrors(both, "deployment", "Deployment "+d.Name, at, validateDeployment(d))
		r.immutable = append(r.immutable, selectorOf(d, at))
		if seen[d.Name] {
			r.refusals.refuse(v1Only, "deploymentTwice", at).
				reasonf("it has two Deployments named %s", d.Name).
				hint("rename one")
		}
		seen[d.Name] = true
		pod := d.Spec.Template.Spec
		r.readPrivileges(d.Name, pod, at.child("spec", "template", "spec"))
		account := accountOf(pod)
		if !r.hasServiceAccount(account) {
			r.refusals.refuse(both, "account", at.child("spec", "template", "spec", "serviceAccountName")).
				reasonf("Deployment %s never starts, as nothing creates its service account %s", d.Name, account).
				hint("name the account in permissions or clusterPermissions")
		}
	}
}

func (r *bundleReader) deployments() []v1alpha1.StrategyDeploymentSpec {
	return r.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
}

func (r *bundleReader) hasDeployment(name string) bool {
	return slices.ContainsFunc(r.deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == name })
}

// hasServiceAccount reports whether a service account exists once the bundle is installed.
func (r *bundleReader) hasServiceAccount(name string) bool {
	if name == "default" {
		return true
	}
	strategy := r.Spec.InstallStrategy.StrategySpec
	for _, p := range slices.Concat(strategy.Permissions, strategy.ClusterPermissions) {
		if p.ServiceAccountName == name {
			return true
		}
	}
	return r.manifest("ServiceAccount", name) != nil
}

func accountOf(pod corev1.PodSpec) string {
	return cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, "default")
}
