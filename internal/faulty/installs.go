package faulty

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

const refused, v0Only = "install-refused", "olm-v1-unsupported"

// when makes an edit to the new release that the sound twin goes without.
func when(edit func(files)) func(*project) {
	return func(p *project) {
		if p.bad {
			edit(p.next)
		}
	}
}

func inCSV(pairs ...string) func(*project) { return when(func(f files) { f.csv(pairs...) }) }
func inCRD(pairs ...string) func(*project) { return when(func(f files) { f.crd(pairs...) }) }

func installs() []Case {
	return []Case{
		{Name: "owned-version-unserved", Rule: refused, At: "version: v0}", V0: true, build: func(p *project) {
			p.next.stores("v1", "v0, served: "+p.pick("false", "true"))
			p.next.csv("  install:\n", "      - {name: panels.PKG.example.com, kind: Panel, version: v0}\n  install:\n")
		}},
		{Name: "unsupported-kind", Rule: refused, At: "kind: Ingress", V0: true, V1: true, build: func(p *project) {
			p.next.add(
				p.pick("networking.k8s.io/v1", "v1"),
				p.pick("Ingress", "ConfigMap"),
				p.pick("spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}", ""),
			)
		}},
		{
			Name: "removed-api-anywhere",
			Rule: refused,
			At:   "policy/v1beta1",
			V0:   true,
			V1:   true,
			build: func(p *project) {
				p.next.add(p.pick("policy/v1beta1", "policy/v1"), "PodDisruptionBudget", "spec: {maxUnavailable: 1}")
			},
		},
		{
			Name:  "crd-v1beta1",
			Rule:  refused,
			At:    "k8s.io/v1beta1",
			V0:    true,
			V1:    true,
			build: inCRD("k8s.io/v1", "k8s.io/v1beta1"),
		},
		{Name: "crd-not-structural", Rule: refused, At: "color:", V0: true, V1: true, build: func(p *project) {
			p.next.field("color: {" + p.pick("description: No type.", "type: string") + "}")
		}},
		{Name: "crd-bad-rule", Rule: refused, At: "color:", V0: true, V1: true, build: func(p *project) {
			p.next.field(
				"color: {type: string, x-kubernetes-validations: [{rule: self != " + p.pick("1", "'red'") + "}]}",
			)
		}},
		{
			Name:  "crd-twice",
			Rule:  v0Only,
			At:    "name: panels",
			V1:    true,
			build: when(func(f files) { f["manifests/second.yaml"] = soundCRD }),
		},
		{Name: "bad-object-name", Rule: refused, At: "_extra", V0: true, V1: true, build: func(p *project) {
			p.next.add("v1", "ConfigMap", "")
			p.next.edit("manifests/extra.yaml", "-extra", p.pick("_extra", "-extra"))
		}},
		{
			Name:  "bad-csv-name",
			Rule:  refused,
			At:    "Final",
			V0:    true,
			build: inCSV("PKG.vVERSION", "PKG.vVERSION.Final"),
		},
		{
			Name: "annotations-too-long",
			Rule: refused,
			At:   "containerImage:",
			V0:   true,
			V1:   true,
			build: when(func(f files) {
				f.note("description: " + strings.Repeat("long ", 60_000))
			}),
		},
		{
			Name:  "mode-twice",
			Rule:  refused,
			At:    "installModes:",
			V0:    true,
			build: inCSV("installModes: [", "installModes: [{type: AllNamespaces, supported: true}, "),
		},
		{
			Name:  "no-mode",
			Rule:  refused,
			At:    "installModes:",
			V0:    true,
			V1:    true,
			build: inCSV("supported: true", "supported: false"),
		},
		{Name: "bad-min-kube", Rule: refused, At: "minKubeVersion:", V0: true, build: func(p *project) {
			p.next.spec("minKubeVersion: " + p.pick(`"1.25"`, "v1.25.0"))
		}},
		{
			Name:  "unknown-strategy",
			Rule:  refused,
			At:    "strategy:",
			V0:    true,
			build: inCSV("strategy: deployment", "strategy: helm"),
		},
		{
			Name:  "selector-misses-pods",
			Rule:  refused,
			At:    "selector:",
			V0:    true,
			V1:    true,
			build: inCSV("{labels: {app: PKG", "{labels: {app: other"),
		},
		{
			Name:  "bad-deployment-name",
			Rule:  refused,
			At:    "_manager",
			V0:    true,
			V1:    true,
			build: inCSV("- name: PKG\n", "- name: PKG_manager\n"),
		},
		{Name: "mount-without-volume", Rule: refused, At: "volumeMounts:", V0: true, V1: true, build: func(p *project) {
			p.next.container("volumeMounts: [{name: cache, mountPath: /cache}]")
			p.next[csvFile] += p.pick("", "                volumes: [{name: cache, emptyDir: {}}]\n")
		}},
		{
			Name:  "rule-without-verbs",
			Rule:  refused,
			At:    "verbs: []",
			V0:    true,
			V1:    true,
			build: inCSV("verbs: [get]", "verbs: []"),
		},
		{Name: "role-without-verbs", Rule: refused, At: "verbs:", V0: true, V1: true, build: func(p *project) {
			p.next.add(
				"rbac.authorization.k8s.io/v1",
				"ClusterRole",
				`rules: [{apiGroups: [""], resources: [pods], verbs: [`+p.pick("", "get")+"]}]",
			)
		}},
		{
			Name:  "bad-deployment-label",
			Rule:  refused,
			At:    "label:",
			V0:    true,
			V1:    true,
			build: inCSV("        - name: PKG\n", "        - name: PKG\n          label: {version: 1.0+x}\n"),
		},
		{
			Name:  "number-for-text",
			Rule:  refused,
			At:    "data:",
			V0:    true,
			V1:    true,
			build: func(p *project) { p.next.add("v1", "ConfigMap", "data: {a: "+p.pick("1", "b")+"}") },
		},
		{
			Name:  "unknown-api-version",
			Rule:  v0Only,
			At:    "v2",
			V1:    true,
			build: func(p *project) { p.next.add(p.pick("v2", "v1"), "ConfigMap", "") },
		},
		{
			Name:      "account-missing",
			Rule:      refused,
			At:        "serviceAccountName: other",
			V0:        true,
			V1:        true,
			NeedsPods: true,
			build:     inCSV("  serviceAccountName: PKG", "  serviceAccountName: other"),
		},
		{
			Name:      "annotations-yml",
			Rule:      refused,
			At:        "annotations:",
			V0:        true,
			V1:        true,
			NeedsPods: true,
			build: when(func(f files) {
				f["metadata/annotations.yml"] = f[annotationsFile]
				delete(f, annotationsFile)
			}),
		},
		{
			Name:      "manifests-elsewhere",
			Rule:      refused,
			At:        "deploy/",
			V0:        true,
			NeedsPods: true,
			build: when(func(f files) {
				f.edit(annotationsFile, "manifests/", "deploy/")
			}),
		},
		{Name: "too-large", Rule: refused, At: "apiVersion:", V0: true, NeedsPods: true, build: func(p *project) {
			noise := make([]byte, 450_000)
			_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
			for n := range 3 {
				blob := p.pick(base64.StdEncoding.EncodeToString(noise), strings.Repeat("x", len(noise)))
				p.next[fmt.Sprintf("manifests/part-%d.yaml", n)] = fmt.Sprintf(
					"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: PKG-%d}\ndata: {blob: %s}\n",
					n,
					blob,
				)
			}
		}},
		{
			Name:  "api-service-unserved",
			Rule:  refused,
			At:    "deploymentName: other",
			V0:    true,
			V1:    true,
			build: when(func(f files) { f.spec(apiService("other")) }),
		},
		{
			Name:      "api-service",
			Rule:      v0Only,
			At:        "apiservicedefinitions:",
			V1:        true,
			NeedsPods: true,
			build:     when(func(f files) { f.spec(apiService("PKG")) }),
		},
		{
			Name:         "own-namespace-only",
			Rule:         v0Only,
			At:           "installModes:",
			V1:           true,
			OwnNamespace: true,
			build: func(p *project) {
				p.next.csv("AllNamespaces, supported: true", "AllNamespaces, supported: "+p.pick("false", "true"))
			},
		},
		{Name: "dependency", Rule: v0Only, At: "olm.gvk", V1: true, build: when(func(f files) {
			f["metadata/dependencies.yaml"] = "dependencies:\n  - {type: olm.gvk, value: {group: PKG.example.com, version: v1, kind: Panel}}\n"
		})},
	}
}

func apiService(deployment string) string {
	return "apiservicedefinitions: {owned: [{name: meters, group: api.PKG.example.com, version: v1, kind: Meter, deploymentName: " + deployment + "}]}"
}

func webhooks() []Case {
	const (
		common = "generateName: hook.PKG.example.com, deploymentName: PKG, containerPort: 443, webhookPath: /hook, sideEffects: None, admissionReviewVersions: [v1]"
		admits = "{type: ValidatingAdmissionWebhook, " + common +
			", rules: [{apiGroups: [PKG.example.com], apiVersions: [v1], resources: [panels], operations: [CREATE]}]}"
		converts = "{type: ConversionWebhook, " + common + ", conversionCRDs: [panels.PKG.example.com]}"
	)
	hook := func(name string, v0, v1 bool, sound, old, bad string) Case {
		rule := map[bool]string{true: refused, false: v0Only}[v0]
		return Case{Name: name, Rule: rule, At: "webhookdefinitions:", V0: v0, V1: v1, build: func(p *project) {
			for _, f := range []files{p.old, p.next} {
				f.csv(", {type: OwnNamespace, supported: true}", "")
			}
			p.next.spec("webhookdefinitions: [" + sound + "]")
			inCSV(old, bad)(p)
		}}
	}
	return []Case{
		hook(
			"conversion-modes",
			true,
			true,
			converts,
			"installModes: [",
			"installModes: [{type: OwnNamespace, supported: true}, ",
		),
		hook("conversion-unowned", true, true, converts, "[panels.", "[boards."),
		hook("conversion-of-nothing", true, false, converts, "[panels.PKG.example.com]", "[]"),
		hook("hook-without-deployment", true, true, admits, "deploymentName: PKG", "deploymentName: other"),
		hook("hook-twice", true, true, admits, "webhookdefinitions: [", "webhookdefinitions: ["+admits+", "),
		hook("hook-on-all-groups", true, true, admits, "apiGroups: [PKG.example.com]", `apiGroups: ["*"]`),
		hook(
			"hook-on-olm-v0",
			true,
			false,
			admits,
			"apiGroups: [PKG.example.com]",
			"apiGroups: [operators.coreos.com]",
		),
		hook(
			"hook-on-olm-v1",
			false,
			true,
			admits,
			"apiGroups: [PKG.example.com]",
			"apiGroups: [olm.operatorframework.io]",
		),
		hook("hook-short-name", true, true, admits, "hook.PKG.example.com", "hook-PKG"),
		hook("hook-side-effects", true, true, admits, "sideEffects: None", "sideEffects: Some"),
		hook("hook-failure-policy", true, true, admits, "sideEffects:", "failurePolicy: fail, sideEffects:"),
		hook("hook-path", true, true, admits, "webhookPath: /", "webhookPath: "),
		hook(
			"hook-review-versions",
			true,
			true,
			admits,
			"admissionReviewVersions: [v1]",
			"admissionReviewVersions: [v2]",
		),
	}
}
