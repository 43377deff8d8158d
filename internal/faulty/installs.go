package faulty

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// These are the lint rules for a bundle that OLM v0 refuses, and for one that only OLM v1 refuses.
const (
	refused = "install-refused"
	v0Only  = "olm-v1-unsupported"
)

// installFaults are in one bundle, which OLM refuses whatever is installed.
func installFaults() []Case {
	return []Case{
		{
			Name: "owned-version-unserved", Rule: refused, At: "version: v0}", V0: true,
			build: func(p *project) {
				p.next.setStoredVersion("v1", "v0, served: "+p.pick("false", "true"))
				const owned = "      - {name: panels.PKG.example.com, kind: Panel, version: v0}\n"
				p.next.editCSV("  install:\n", owned+"  install:\n")
			},
		},
		{
			Name: "unsupported-kind", Rule: refused, At: "kind: Ingress", V0: true, V1: true,
			build: func(p *project) {
				if p.bad {
					const spec = "spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}"
					p.next.addObject("networking.k8s.io/v1", "Ingress", spec)
				} else {
					p.next.addObject("v1", "ConfigMap", "")
				}
			},
		},
		{
			Name: "removed-api-anywhere", Rule: refused, At: "policy/v1beta1", V0: true, V1: true,
			build: func(p *project) {
				apiVersion := p.pick("policy/v1beta1", "policy/v1")
				p.next.addObject(apiVersion, "PodDisruptionBudget", "spec: {maxUnavailable: 1}")
			},
		},
		{
			Name: "crd-v1beta1", Rule: refused, At: "k8s.io/v1beta1", V0: true, V1: true,
			build: breakCRD("k8s.io/v1", "k8s.io/v1beta1"),
		},
		{
			Name: "crd-not-structural", Rule: refused, At: "color:", V0: true, V1: true,
			build: func(p *project) {
				p.next.addField("color: {" + p.pick("description: No type.", "type: string") + "}")
			},
		},
		{
			Name: "crd-bad-rule", Rule: refused, At: "color:", V0: true, V1: true,
			build: func(p *project) {
				rule := "self != " + p.pick("1", "'red'")
				p.next.addField("color: {type: string, x-kubernetes-validations: [{rule: " + rule + "}]}")
			},
		},
		{
			Name: "crd-twice", Rule: v0Only, At: "name: panels", V1: true,
			build: ifFaulty(func(f bundleFiles) { f["manifests/second.yaml"] = soundCRD }),
		},
		{
			Name: "bad-object-name", Rule: refused, At: "_extra", V0: true, V1: true,
			build: func(p *project) {
				p.next.addObject("v1", "ConfigMap", "")
				p.next.edit("manifests/extra.yaml", "-extra", p.pick("_extra", "-extra"))
			},
		},
		{
			Name: "bad-csv-name", Rule: refused, At: "Final", V0: true,
			build: breakCSV("PKG.vVERSION", "PKG.vVERSION.Final"),
		},
		{
			Name: "annotations-too-long", Rule: refused, At: "containerImage:", V0: true, V1: true,
			build: ifFaulty(func(f bundleFiles) {
				f.annotate("description: " + strings.Repeat("long ", 60_000))
			}),
		},
		{
			Name: "mode-twice", Rule: refused, At: "installModes:", V0: true,
			build: breakCSV("installModes: [", "installModes: [{type: AllNamespaces, supported: true}, "),
		},
		{
			Name: "no-mode", Rule: refused, At: "installModes:", V0: true, V1: true,
			build: breakCSV("supported: true", "supported: false"),
		},
		{
			Name: "bad-min-kube", Rule: refused, At: "minKubeVersion:", V0: true,
			build: func(p *project) {
				p.next.addToSpec("minKubeVersion: " + p.pick(`"1.25"`, "1.25.0"))
			},
		},
		{
			Name: "unknown-strategy", Rule: refused, At: "strategy:", V0: true,
			build: breakCSV("strategy: deployment", "strategy: helm"),
		},
		{
			Name: "selector-misses-pods", Rule: refused, At: "selector:", V0: true, V1: true,
			build: breakCSV("{labels: {app: PKG", "{labels: {app: other"),
		},
		{
			Name: "bad-deployment-name", Rule: refused, At: "_manager", V0: true, V1: true,
			build: breakCSV("- name: PKG\n", "- name: PKG_manager\n"),
		},
		{
			Name: "mount-without-volume", Rule: refused, At: "volumeMounts:", V0: true, V1: true,
			build: func(p *project) {
				p.next.addToContainer("volumeMounts: [{name: cache, mountPath: /cache}]")
				p.next[csvFile] += p.pick("", "                volumes: [{name: cache, emptyDir: {}}]\n")
			},
		},
		{
			Name: "rule-without-verbs", Rule: refused, At: "verbs: []", V0: true, V1: true,
			build: breakCSV("verbs: [get]", "verbs: []"),
		},
		{
			Name: "role-without-verbs", Rule: refused, At: "verbs:", V0: true, V1: true,
			build: func(p *project) {
				rules := `rules: [{apiGroups: [""], resources: [pods], verbs: [` + p.pick("", "get") + "]}]"
				p.next.addObject("rbac.authorization.k8s.io/v1", "ClusterRole", rules)
			},
		},
		{
			Name: "bad-deployment-label", Rule: refused, At: "label:", V0: true, V1: true,
			build: breakCSV("        - name: PKG\n", "        - name: PKG\n          label: {version: 1.0+x}\n"),
		},
		{
			Name: "number-for-text", Rule: refused, At: "data:", V0: true, V1: true,
			build: func(p *project) { p.next.addObject("v1", "ConfigMap", "data: {a: "+p.pick("1", "b")+"}") },
		},
		{
			Name: "unknown-api-version", Rule: v0Only, At: "v2", V1: true,
			build: func(p *project) { p.next.addObject(p.pick("v2", "v1"), "ConfigMap", "") },
		},
		{
			Name: "account-missing", Rule: refused, At: "serviceAccountName: other",
			V0: true, V1: true, NeedsPods: true,
			build: breakCSV("  serviceAccountName: PKG", "  serviceAccountName: other"),
		},
		{
			Name: "annotations-yml", Rule: refused, At: "annotations:", V0: true, V1: true, NeedsPods: true,
			build: ifFaulty(func(f bundleFiles) {
				f["metadata/annotations.yml"] = f[annotationsFile]
				delete(f, annotationsFile)
			}),
		},
		{
			Name: "manifests-elsewhere", Rule: refused, At: "deploy/", V0: true, NeedsPods: true,
			build: ifFaulty(func(f bundleFiles) {
				f.edit(annotationsFile, "manifests/", "deploy/")
			}),
		},
		{
			Name: "too-large", Rule: refused, At: "apiVersion:", V0: true, NeedsPods: true,
			build: func(p *project) {
				noise := make([]byte, 450_000)
				_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
				for n := range 3 {
					blob := p.pick(base64.StdEncoding.EncodeToString(noise), strings.Repeat("x", len(noise)))
					const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: PKG-%d}\ndata: {blob: %s}\n"
					p.next[fmt.Sprintf("manifests/part-%d.yaml", n)] = fmt.Sprintf(manifest, n, blob)
				}
			},
		},
		{
			Name: "api-service-unserved", Rule: refused, At: "deploymentName: other", V0: true, V1: true,
			build: ifFaulty(func(f bundleFiles) { f.addToSpec(apiService("other")) }),
		},
		{
			Name: "api-service", Rule: v0Only, At: "apiservicedefinitions:", V1: true, NeedsPods: true,
			build: ifFaulty(func(f bundleFiles) { f.addToSpec(apiService("PKG")) }),
		},
		{
			Name: "own-namespace-only", Rule: v0Only, At: "installModes:", V1: true, OwnNamespace: true,
			build: func(p *project) {
				p.next.editCSV("AllNamespaces, supported: true", "AllNamespaces, supported: "+p.pick("false", "true"))
			},
		},
		{
			Name: "unserved-listed-last", Rule: refused, At: "version: v0}", V0: true,
			build: func(p *project) {
				p.next.setStoredVersion("v1", "v0, served: false")
				const owned = "      - {name: panels.PKG.example.com, kind: Panel, version: v0}\n"
				if p.bad {
					p.next.editCSV("  install:\n", owned+"  install:\n")
				} else {
					p.next.editCSV("    owned:\n", "    owned:\n"+owned)
				}
			},
		},
		{
			Name: "native-api-removed", Rule: refused, At: "nativeAPIs:", V0: true,
			build: func(p *project) {
				api := p.pick("version: v1beta1, kind: PodSecurityPolicy", "version: v1, kind: PodDisruptionBudget")
				p.next.addToSpec("nativeAPIs: [{group: policy, " + api + "}]")
			},
		},
		{
			Name: "native-api-group", Rule: refused, At: "nativeAPIs:", V0: true,
			build: func(p *project) {
				p.next.addToSpec("nativeAPIs: [{group: " + p.pick("core", `""`) + ", version: v1, kind: Pod}]")
			},
		},
		{
			Name: "no-image", Rule: refused, At: "image:", V0: true, V1: true,
			build: breakCSV(" image: registry.example.com/PKG:vVERSION", ` image: ""`),
		},
		{
			Name: "long-csv-name", Rule: refused, At: "-long", V0: true,
			build: breakCSV("PKG.vVERSION", "PKG.vVERSION"+strings.Repeat("-long", 11)),
		},
		{
			Name: "csv-without-api-version", Rule: refused, At: "kind:", V0: true,
			build: breakCSV("apiVersion: operators.coreos.com/v1alpha1\n", ""),
		},
		{
			Name: "object-without-api-version", Rule: v0Only, At: "kind:", V1: true,
			build: func(p *project) {
				p.next.addObject("v1", "Service", "spec: {ports: [{port: 443}]}")
				ifFaulty(func(f bundleFiles) { f.edit("manifests/extra.yaml", "apiVersion: v1\n", "") })(p)
			},
		},
		{
			Name: "dependency", Rule: v0Only, At: "olm.gvk", V1: true,
			build: ifFaulty(func(f bundleFiles) {
				f[dependenciesFile] = "dependencies:\n" +
					"  - {type: olm.gvk, value: {group: PKG.example.com, version: v1, kind: Panel}}\n"
			}),
		},
	}
}

func apiService(deployment string) string {
	return "apiservicedefinitions: {owned: [{name: meters, group: api.PKG.example.com, version: v1, kind: Meter, " +
		"deploymentName: " + deployment + "}]}"
}
