package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admission "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmcompat/olmcompat/pkg/graph"
)

func (r *reading) checkWebhooks() {
	hooks := r.Spec.WebhookDefinitions
	for i, hook := range hooks {
		refuse := func(olms []graph.OLM, key, hint, format string, args ...any) {
			r.faults.refuse(
				olms,
				"webhook."+key,
				r.csv.in("spec", "webhookdefinitions").item(i).in(key),
				hint,
				"webhook %s %s",
				hook.GenerateName,
				fmt.Sprintf(format, args...),
			)
		}
		if !r.deploys(hook.DeploymentName) {
			refuse(
				both,
				"deploymentName",
				"name one of the CSV's deployments",
				"is served by Deployment %q, which it lacks",
				hook.DeploymentName,
			)
		}
		if k := slices.IndexFunc(
			hooks[:i],
			func(earlier v1alpha1.WebhookDescription) bool { return earlier.GenerateName == hook.GenerateName },
		); k >= 0 {
			refuse(
				and(true, hooks[k].Type == hook.Type),
				"generateName",
				"give each a name of its own",
				"is defined twice",
			)
		}
		if hook.SideEffects == nil || hook.AdmissionReviewVersions == nil {
			refuse(
				and(true, hook.Type != v1alpha1.ConversionWebhook),
				"sideEffects",
				"give both",
				"lacks sideEffects or admissionReviewVersions",
			)
			continue
		}
		if !slices.Contains(hook.AdmissionReviewVersions, "v1") &&
			!slices.Contains(hook.AdmissionReviewVersions, "v1beta1") {
			refuse(both, "admissionReviewVersions", "add v1", "speaks no version that the API server knows")
		}
		if path := hook.WebhookPath; path != nil && *path != "" && !strings.HasPrefix(*path, "/") {
			refuse(both, "webhookPath", "start it with /", "has the path %q", *path)
		}
		switch hook.Type {
		case v1alpha1.ConversionWebhook:
			r.checkConversion(hook, hooks[:i], refuse)
		case v1alpha1.ValidatingAdmissionWebhook, v1alpha1.MutatingAdmissionWebhook:
			checkAdmission(hook, refuse)
		default:
			refuse(
				v0Only,
				"type",
				"write ValidatingAdmissionWebhook, MutatingAdmissionWebhook or ConversionWebhook",
				"has the type %q",
				hook.Type,
			)
		}
	}
}

type refuseHook func(olms []graph.OLM, key, hint, format string, args ...any)

// and returns the OLMs of which something is true.
func and(v0, v1 bool) []graph.OLM {
	return slices.DeleteFunc(
		slices.Clone(both),
		func(olm graph.OLM) bool { return olm == graph.V0 && !v0 || olm == graph.V1 && !v1 },
	)
}

func (r *reading) checkConversion(
	hook v1alpha1.WebhookDescription,
	earlier []v1alpha1.WebhookDescription,
	refuse refuseHook,
) {
	const key = "conversionCRDs"
	if !slices.Equal(r.supportedModes(), []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeAllNamespaces}) {
		refuse(
			both,
			"type",
			"support no other mode",
			"converts a CRD, which needs AllNamespaces as the only install mode",
		)
	}
	if len(content.IsDNS1123Subdomain(hook.GenerateName)) > 0 {
		refuse(v1Only, "generateName", "name it like convert.example.com", "has a name that is no DNS name")
	}
	if len(hook.ConversionCRDs) == 0 {
		refuse(v0Only, key, "name its CRDs", "converts no CRD")
	}
	for _, name := range hook.ConversionCRDs {
		if !slices.ContainsFunc(
			r.Spec.CustomResourceDefinitions.Owned,
			func(owned v1alpha1.CRDDescription) bool { return owned.Name == name },
		) {
			refuse(both, key, "add it to the CSV's owned CRDs", "converts %s, which the CSV does not own", name)
		}
		if slices.ContainsFunc(earlier, converting(name)) {
			refuse(v1Only, key, "leave each CRD to one webhook", "is the second that converts %s", name)
		}
	}
}

func converting(crd string) func(v1alpha1.WebhookDescription) bool {
	return func(hook v1alpha1.WebhookDescription) bool {
		return hook.Type == v1alpha1.ConversionWebhook && slices.Contains(hook.ConversionCRDs, crd)
	}
}

func checkAdmission(hook v1alpha1.WebhookDescription, refuse refuseHook) {
	if len(utilvalidation.IsFullyQualifiedName(nil, hook.GenerateName)) > 0 {
		refuse(both, "generateName", "name it like validate.example.com", "needs a DNS name of three parts or more")
	}
	if effects := *hook.SideEffects; effects != admission.SideEffectClassNone &&
		effects != admission.SideEffectClassNoneOnDryRun {
		refuse(both, "sideEffects", "write None or NoneOnDryRun", "has the sideEffects %s", effects)
	}
	if policy := hook.FailurePolicy; policy != nil && *policy != admission.Fail && *policy != admission.Ignore {
		refuse(both, "failurePolicy", "write Fail or Ignore", "has the failurePolicy %s", *policy)
	}
	if policy := hook.MatchPolicy; policy != nil && *policy != admission.Exact && *policy != admission.Equivalent {
		refuse(both, "matchPolicy", "write Exact or Equivalent", "has the matchPolicy %s", *policy)
	}
	if seconds := hook.TimeoutSeconds; seconds != nil && (*seconds < 1 || *seconds > 30) {
		refuse(both, "timeoutSeconds", "write 1 to 30", "waits %d seconds", *seconds)
	}
	for _, rule := range hook.Rules {
		names := func(group string, resources ...string) bool {
			return slices.Contains(rule.APIGroups, group) &&
				(resources == nil || slices.ContainsFunc(rule.Resources, func(r string) bool { return slices.Contains(resources, r) }))
		}
		// Each OLM protects its own API and the webhooks, which the two spell differently.
		always := names("*") ||
			names(admission.GroupName, "*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
		olms := and(
			always || names("operators.coreos.com"),
			always || names("olm.operatorframework.io") ||
				names(admission.GroupName, "mutatingwebhookconfigurations", "validatingwebhookconfigurations"),
		)
		if len(olms) > 0 {
			refuse(
				olms,
				"rules",
				"name only the groups that the operator needs",
				"would intercept OLM's own resources, or webhooks",
			)
		}
	}
}
