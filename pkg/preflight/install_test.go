package preflight

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

func (d demo) withSpec(line string) demo { return d.appendTo(csvFile, "  "+line+"\n") }

func (d demo) withContainer(line string) demo {
	return d.edit(csvFile, "                image:", "                "+line+"\n                image:")
}

func (d demo) withObject(apiVersion, kind, name, rest string) demo {
	const text = "apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n"
	return d.with("manifests/"+kind+".yaml", fmt.Sprintf(text, apiVersion, kind, name, rest))
}

func (d demo) withRule(rule string) demo { return d.edit(csvFile, "rules: [", "rules: ["+rule+", ") }

// expectRefusal checks that there is one refusal whose rule, OLMs and text start with want, or none if want is "".
func expectRefusal(t *testing.T, refusals []Refusal, want string) {
	t.Helper()
	var got []string
	for _, r := range refusals {
		got = append(got, fmt.Sprint(r.Rule, " ", r.OLM, " ", r))
	}
	if len(got) != min(1, len(want)) || !strings.HasPrefix(strings.Join(got, ""), want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestProblemsOfOneBundle(t *testing.T) {
	const (
		hook = "webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: a.example.com, " +
			"deploymentName: demo, sideEffects: None, admissionReviewVersions: [v1]}]"
		psp        = "nativeAPIs: [{group: policy, version: v1beta1, kind: PodSecurityPolicy}]"
		fixedUser  = "securityContext: {runAsUser: 1000}"
		useSCC     = "{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [use]"
		unserved   = "  - {name: v0, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}\n"
		conversion = unserved + "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], " +
			"clientConfig: {service: {name: hooks, namespace: system}}}}\n"
		ownsV0  = "{name: panels.example.com, kind: Panel, version: v0}"
		scc     = "install-refused [v0 v1] OpenShift's default SCC refuses the pods of Deployment demo, which ask for "
		hubs    = "hub-validator [] the hubs' validators refuse it: "
		v1Holds = "olm-v1-unsupported [v1] it holds "
	)
	d := func() demo { return newDemo("1.0.0") }
	plugin := d().withObject("console.openshift.io/v1", "ConsolePlugin", "a", "")
	policy := d().withObject("networking.k8s.io/v1", "NetworkPolicy", "a", "")
	for i, c := range []struct {
		files        demo
		target, want string
	}{
		{d(), "v4.18", ""},
		{plugin, "v4.17", "install-refused [v0] it holds ConsolePlugin a, which needs OpenShift 4.20"},
		{plugin, "v4.19", "install-refused [v0 v1] it holds ConsolePlugin a, which needs OpenShift 4.20"},
		{plugin, "v4.20", ""},
		{plugin, "", ""},
		{policy, "v4.11", "install-refused [v0] it holds NetworkPolicy a, which needs OpenShift 4.12"},
		{policy, "v4.19", v1Holds + "NetworkPolicy a, which needs OpenShift 4.20"},
		{policy, "v5.0", ""},
		{d().withSpec(hook), "v4.17", ""},
		{d().withSpec(hook), "v4.18", "olm-v1-unsupported [v1] it defines a webhook, which needs OpenShift 4.21"},
		{d().withSpec(hook), "v4.20", "olm-v1-unsupported [v1] it defines a webhook"},
		{d().withSpec(hook), "v4.21", ""},

		{d().withSpec(psp), "v4.11", ""},
		{d().withSpec(psp), "v4.18", "platform-mismatch [v0] its CSV stays Pending for the native API policy/v1beta1 Pod"},
		{d().withSpec(`nativeAPIs: [{group: "", version: v1, kind: Pod}]`), "v4.18", ""},
		{d().withSpec("nativeAPIs: [{group: core, version: v1, kind: Pod}]"), "", "install-refused [v0] its CSV stays"},
		{
			d().edit(csvFile, "    owned:", "    required: [{name: example.com, kind: Bucket, version: v1}]\n    owned:"),
			"", `install-refused [v0] it requires a CRD named "example.com"`,
		},
		{d().appendTo(crdFile, unserved).edit(csvFile, "owned: [", "owned: ["+ownsV0+", "), "", ""},
		{d().appendTo(crdFile, unserved).edit(csvFile, "v1}]", "v1}, "+ownsV0+"]"), "", "install-refused [v0] its CSV owns v0"},

		{d().withContainer(fixedUser), "", ""},
		{d().withContainer(fixedUser), "v4.18", scc + "runAsUser: 1000"},
		{d().withContainer(fixedUser).withRule(useSCC + ", resourceNames: [nonroot-v2]}"), "v4.18", ""},
		{d().withContainer("securityContext: {privileged: true}").withRule(useSCC + "}"), "v4.18", ""},
		{
			d().withContainer("securityContext: {privileged: true}").withRule(useSCC + ", resourceNames: [anyuid]}"),
			"v4.18", scc + "privileged",
		},
		{
			d().withContainer(fixedUser).withObject(rbacAPI, "RoleBinding", "a", "subjects: [{kind: ServiceAccount, name: demo}]\n"+
				`roleRef: {kind: ClusterRole, name: "system:openshift:scc:anyuid"}`),
			"v4.18", "",
		},

		{
			d().withContainer("env: [{name: HELPER, image: example.com/helper:v3}]"), "",
			"unknown-key [] its CSV has the unknown key spec.install.spec.deployments[0].spec.template.spec.containers[0].env[0].image",
		},
		{d().withSpec(`relatedImages: [{name: proxy, image: ""}]`), "", `image-unmirrored [] its related image "proxy" is empty`},
		{d().withContainer("env: [{name: RELATED_IMAGE_A}]"), "", "image-unmirrored [] RELATED_IMAGE_A is empty"},
		{d().appendTo(crdFile, conversion), "", "conversion-unserved [] CRD panels.example.com is converted by a webhook behind Service hooks"},
		{d().appendTo(crdFile, conversion).withObject("v1", "Service", "hooks", ""), "", ""},

		{
			d().withObject("example.com/v1", "Secret", "a", "").edit(csvFile, "kind: Panel", "kind: Secret").
				edit(crdFile, "kind: Panel", "kind: Secret"),
			"", "olm-v1-unsupported [v1] Secret a is a resource of its own CRD",
		},

		{d().withObject("v1", "ServiceAccount", "demo", ""), "", hubs + "invalid service account"},
		{d().withSpec("maintainers: [{name: A, email: nobody}]"), "", hubs + "csv.Spec.Maintainers email nobody"},
		{d().withObject("policy/v1", "PodDisruptionBudget", "a", "spec: {maxUnavailable: 0}"), "", hubs + "maxUnavailable"},
		{d().withSpec("minKubeVersion: '1.2'"), "", "install-refused [v0] OLM cannot read its minKubeVersion"},
		{d().withSpec("minKubeVersion: v1.25.0"), "", hubs + "csv.Spec.MinKubeVersion"},
		{d().appendTo(annotationsFile, "  com.redhat.openshift.versions: newest\n"), "", "platform-mismatch [] its com.redhat"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			source, entry := c.files.load(t)
			got := NewChecker(nil, source).CheckInstall(entry, platform.FromName(c.target))
			expectRefusal(t, slices.DeleteFunc(got, func(r Refusal) bool { return r.Check == "dependency" }), c.want)
		})
	}
}

func TestPrivilegesThatTheRunningReleaseHasAreGranted(t *testing.T) {
	const fixedUser = "securityContext: {runAsUser: 1000}"
	on, next := platform.FromName("v4.18"), newDemo("2.0.0").withContainer(fixedUser)
	checker, from, to := checkerOf(t, newDemo("1.0.0").withContainer(fixedUser), next)
	expectRefusal(t, checker.CheckInstallOver(from, to, on), "")
	checker, from, to = checkerOf(t, newDemo("1.0.0"), next)
	expectRefusal(t, checker.CheckInstallOver(from, to, on), "install-refused [v0 v1] OpenShift's default SCC")
}

func TestEachOpenShiftHasItsOwnCRDCheck(t *testing.T) {
	const (
		v2 = "  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: " +
			"{spec: {type: object, properties: {size: {type: string}}}}}}}\n"
		size      = "{type: integer}"
		oneOf     = "{type: integer, oneOf: [{minimum: 5}, {maximum: 1}]}"
		described = "{type: integer, oneOf: [{minimum: 5, description: Large.}, {maximum: 1}]}"
		refused   = "crd-incompatible [v1] panels.example.com "
	)
	for _, c := range []struct{ old, next, more, last, later, want string }{
		{size, "{type: integer, description: How many.}", "", "v4.18", "v4.19", refused + "v1 spec.size: description changed"},
		{size, size, v2, "v4.18", "v4.19", refused + "v1 -> v2 spec.size: type changed"},
		{oneOf, described, "", "v4.22", "v5.0", refused + "v1 spec.size: a change that no check knows"},
	} {
		old := newDemo("1.0.0").edit(crdFile, size, c.old).appendTo(crdFile, c.more)
		checker, from, to := checkerOf(t, old, newDemo("2.0.0").edit(crdFile, size, c.next).appendTo(crdFile, c.more))
		got := checker.CheckUpgrade(from, to, platform.FromName(c.last))
		expectRefusal(t, got, c.want)
		expectRefusal(t, checker.CheckUpgrade(from, to, platform.FromName(c.later)), "")
	}
}

func TestALimitThatOLMCannotUseBlocksEveryUpgrade(t *testing.T) {
	for value, want := range map[string]bool{`"4.20"`: false, `"4.18"`: true, `"latest"`: true, `4.20`: true} {
		entry := &fbc.Bundle{Properties: []fbc.Property{{Type: maxOpenShift, Value: []byte(value)}}}
		if _, got := BlocksOpenShiftUpgrade(entry, platform.FromName("v4.19")); got != want {
			t.Errorf("%s blocks OpenShift 4.19: %t, want %t", value, got, want)
		}
	}
}

func TestOnlyOLMV0NeedsACSVsAPIVersionAndTakesItInAnyCase(t *testing.T) {
	const line = "apiVersion: operators.coreos.com/v1alpha1\n"
	misspelt := newDemo("1.0.0").edit(csvFile, "apiVersion", "ApiVersion")
	checker, from, to := checkerOf(t, misspelt, newDemo("2.0.0").edit(csvFile, line, ""))
	expectRefusal(t, checker.CheckInstall(from, platform.Platform{}),
		"unknown-key [] its CSV has the unknown key ApiVersion, which OLM v0 reads in spite of its letter case")
	expectRefusal(
		t,
		checker.CheckInstall(to, platform.Platform{})[:1],
		"install-refused [v0] its CSV has no apiVersion",
	)
}
