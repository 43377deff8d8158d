package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admission "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// webhookRefuser adds a problem with the given key of one webhook definition.
type webhookRefuser func(olms []graph.OLM, key, hint, format string, args ...any)

func (r *bundleReader) checkWebhooks() {
	hooks := r.Spec.WebhookDefinitions
	if len(hooks) > 0 {
		at := r.csvAt.child("spec", "webhookdefinitions")
		r.features = append(
			r.features,
			featureUse{v1: platform.WebhooksInV1, check: "webhooks", what: "defines a webhook", at: at},
		)
	}
	r.checkConversionServices()
	for i, hook := range hooks {
		refuse := func(olms []graph.OLM, key, hint, format string, args ...any) {
			at := r.csvAt.child("spec", "webhookdefinitions").index(i).child(key)
			r.refusals.refuse(olms, "webhook."+key, at).
				reasonf("webhook %s %s", hook.GenerateName, fmt.Sprintf(format, args...)).
				hint(hint)
		}
		r.checkWebhook(hook, hooks[:i], refuse)
	}
}

func (r *bundleReader) checkWebhook(
	hook v1alpha1.WebhookDescription,
	earlier []v1alpha1.WebhookDescription,
	refuse webhookRefuser,
) {
	if !r.hasDeployment(hook.DeploymentName) {
		refuse(both, "deploymentName", "name one of the CSV's deployments",
			"is served by Deployment %q, which it lacks", hook.DeploymentName)
	}
	for _, other := range earlier {
		if other.GenerateName == hook.GenerateName {
			refuse(olmsIf(true, other.Type == hook.Type), "generateName", "give each a name of its own",
				"is defined twice")
			break
		}
	}
	reviewVersions := hook.AdmissionReviewVersions
	if hook.SideEffects == nil || reviewVersions == nil {
		refuse(olmsIf(true, hook.Type != v1alpha1.ConversionWebhook), "sideEffects", "give both",
			"lacks sideEffects or admissionReviewVersions")
		return
	}
	if !slices.Contains(reviewVersions, "v1") && !slices.Contains(reviewVersions, "v1beta1") {
		refuse(both, "admissionReviewVersions", "add v1", "speaks no version that the API server knows")
	}
	if path := hook.WebhookPath; path != nil && *path != "" && !strings.HasPrefix(*path, "/") {
		refuse(both, "webhookPath", "start it with /", "has the path %q", *path)
	}
	switch hook.Type {
	case v1alpha1.ConversionWebhook:
		r.checkConversion(hook, earlier, refuse)
	case v1alpha1.ValidatingAdmissionWebhook, v1alpha1.MutatingAdmissionWebhook:
		checkAdmission(hook, refuse)
	default:
		refuse(v0Only, "type", "write ValidatingAdmissionWebhook, MutatingAdmissionWebhook or ConversionWebhook",
			"has the type %q", hook.Type)
	}
}

func (r *bundleReader) checkConversion(
	hook v1alpha1.WebhookDescription,
	earlier []v1alpha1.WebhookDescription,
	refuse webhookRefuser,
) {
	const key = "conversionCRDs"
	if !slices.Equal(r.supportedModes(), []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeAllNamespaces}) {
		refuse(both, "type", "support no other mode",
			"converts a CRD, which needs AllNamespaces as the only install mode")
	}
	if len(content.IsDNS1123Subdomain(hook.GenerateName)) > 0 {
		refuse(v1Only, "generateName", "name it like convert.example.com", "has a name that is no DNS name")
	}
	if len(hook.ConversionCRDs) == 0 {
		refuse(v0Only, key, "name its CRDs", "converts no CRD")
	}
	for _, name := range hook.ConversionCRDs {
		if !slices.ContainsFunc(r.Spec.CustomResourceDefinitions.Owned, describesCRD(name)) {
			refuse(both, key, "add it to the CSV's owned CRDs", "converts %s, which the CSV does not own", name)
		}
		if slices.ContainsFunc(earlier, convertsCRD(name)) {
			refuse(v1Only, key, "leave each CRD to one webhook", "is the second that converts %s", name)
		}
	}
}

// checkConversionServices finds the CRDs that name a conversion webhook of their own, which OLM does not set up,
// behind a Service that the bundle does not bring. OLM installs them, and then no request can be converted.
func (r *bundleReader) checkConversionServices() {
	for _, api := range r.apis {
		if api.crd == nil || len(api.versions) < 2 ||
			slices.ContainsFunc(r.Spec.WebhookDefinitions, convertsCRD(api.name)) {
			continue
		}
		keys := []string{"conversion", "webhook", "clientConfig", "service", "name"}
		service := textAt(api.crd.spec, keys...)
		if !api.crd.converts || service == "" || r.hasService(service) {
			continue
		}
		at := api.at.child("spec").child(keys...)
		// An operator that may create Services may create this one when it starts.
		r.refusals.flag(diag.RuleConversionUnserved, !r.mayCreateServices(), "conversionService", at).
			reasonf("CRD %s is converted by a webhook behind Service %s, which neither the bundle nor OLM creates",
				api.name, service).
			hint("add a ConversionWebhook for the CRD to the CSV's webhookdefinitions, which needs AllNamespaces " +
				"as the only install mode; or take out the CRD's conversion")
	}
}

// hasService reports whether a Service exists once the bundle is installed.
func (r *bundleReader) hasService(name string) bool {
	servedByIt := func(hook v1alpha1.WebhookDescription) bool { return hook.DomainName()+"-service" == name }
	// Every cluster has the Service "kubernetes". A CRD names it if the operator fills in the real one.
	return name == "kubernetes" || r.manifest("Service", name) != nil ||
		slices.ContainsFunc(r.Spec.WebhookDefinitions, servedByIt)
}

func (r *bundleReader) mayCreateServices() bool {
	createsServices := func(rule rbacv1.PolicyRule) bool { return ruleAllows(rule, "create", "", "services") }
	return slices.ContainsFunc(r.deployments(), func(d v1alpha1.StrategyDeploymentSpec) bool {
		rules, foreignRoles := r.rightsOf(accountOf(d.Spec.Template.Spec))
		return foreignRoles != nil || slices.ContainsFunc(rules, createsServices)
	})
}

// convertsCRD returns a test for whether a webhook converts the named CRD.
func convertsCRD(crd string) func(v1alpha1.WebhookDescription) bool {
	return func(hook v1alpha1.WebhookDescription) bool {
		return hook.Type == v1alpha1.ConversionWebhook && slices.Contains(hook.ConversionCRDs, crd)
	}
}

func checkAdmission(hook v1alpha1.WebhookDescription, refuse webhookRefuser) {
	if len(utilvalidation.IsFullyQualifiedName(nil, hook.GenerateName)) > 0 {
		refuse(both, "generateName", "name it like validate.example.com", "needs a DNS name of three parts or more")
	}
	effects := *hook.SideEffects
	if effects != admission.SideEffectClassNone && effects != admission.SideEffectClassNoneOnDryRun {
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
		if olms := olmsForbidding(rule); len(olms) > 0 {
			refuse(olms, "rules", "name only the groups that the operator needs",
				"would intercept OLM's own resources, or webhooks")
		}
	}
}

// olmsForbidding lists the OLMs that refuse a webhook with this rule. Each protects its own API group and
// the webhook configurations, but OLM v0 knows those only by their kinds, and OLM v1 also by their resources.
func olmsForbidding(rule admission.RuleWithOperations) []graph.OLM {
	hasGroup := func(group string) bool { return slices.Contains(rule.APIGroups, group) }
	hasAdmissionResource := func(resources ...string) bool {
		return hasGroup(admission.GroupName) &&
			slices.ContainsFunc(rule.Resources, func(r string) bool { return slices.Contains(resources, r) })
	}
	if hasGroup("*") || hasAdmissionResource("*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration") {
		return both
	}
	v1Refuses := hasGroup("olm.operatorframework.io") ||
		hasAdmissionResource("mutatingwebhookconfigurations", "validatingwebhookconfigurations")
	return olmsIf(hasGroup("operators.coreos.com"), v1Refuses)
}
