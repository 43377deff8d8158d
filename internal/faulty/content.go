package faulty

import "strings"

// contentFaults are in the images, examples and channels of a release that OLM installs all the same.
func contentFaults() []Case {
	const (
		unmirrored = "image-unmirrored"
		hubRefuses = "hub-validator"
		own        = "registry.example.com/PKG:vVERSION"
	)
	digest := func(name, digit string) string {
		return "registry.example.com/" + name + "@sha256:" + strings.Repeat(digit, 64)
	}
	claimDisconnected := func(p *project, image, more string) {
		p.next.editCSV(own, image)
		p.next.annotate(`features.operators.openshift.io/disconnected: "true"`)
		p.next.addToSpec("relatedImages: [{name: manager, image: " + image + "}" + more + "]")
	}
	return []Case{
		{
			Name: "offline-by-tag", Rule: unmirrored, At: "relatedImages:",
			build: func(p *project) { claimDisconnected(p, p.pick(own, digest("PKG", "a")), "") },
		},
		{
			Name: "image-without-tag", Rule: unmirrored, At: "relatedImages:",
			build: func(p *project) {
				image := "registry.example.com/proxy" + p.pick("", ":v1")
				p.next.addToSpec("relatedImages: [{name: proxy, image: " + image + "}]")
			},
		},
		{
			Name: "image-unlisted", Rule: unmirrored, At: "RELATED_IMAGE_PROXY",
			build: func(p *project) {
				claimDisconnected(p, digest("PKG", "a"), p.pick("", ", {name: proxy, image: "+digest("proxy", "b")+"}"))
				p.next.addToContainer("env: [{name: RELATED_IMAGE_PROXY, value: " + digest("proxy", "b") + "}]")
			},
		},
		{
			Name: "image-empty", Rule: unmirrored, At: "relatedImages:", Accepted: true,
			build: func(p *project) {
				p.next.addToSpec("relatedImages: [{name: proxy, image: " + p.pick(`""`, digest("proxy", "b")) + "}]")
			},
		},
		{
			Name: "variable-empty", Rule: unmirrored, At: "RELATED_IMAGE_PROXY", Accepted: true,
			build: func(p *project) {
				image := p.pick(`""`, digest("proxy", "b"))
				p.next.addToContainer("env: [{name: RELATED_IMAGE_PROXY, value: " + image + "}]")
			},
		},
		{
			Name:     "unknown-key",
			Rule:     "unknown-key",
			At:       "HELPER",
			Accepted: true,
			build:    func(p *project) { p.next.addToContainer("env: [{name: HELPER, " + p.pick("image", "value") + ": a}]") },
		},
		{
			Name: "unknown-spec-key", Rule: "unknown-key", At: "minKubernetesVersion:", Accepted: true,
			build: func(p *project) {
				p.next.addToSpec(p.pick("minKubernetesVersion: 9.0.0", "minKubeVersion: 1.25.0"))
			},
		},
		{
			Name: "min-kube-with-v", Rule: hubRefuses, At: "apiVersion:", Accepted: true,
			build: func(p *project) { p.next.addToSpec("minKubeVersion: " + p.pick("v", "") + "1.25.0") },
		},
		{
			Name: "crd-unowned", Rule: hubRefuses, At: "apiVersion:", Accepted: true,
			build: func(p *project) {
				p.next.ownAPIOf("PKG-more")
				breakCSV("      - {name: panels.PKG-more.example.com, kind: Panel, version: v1}\n", "")(p)
			},
		},
		{
			Name: "budget-of-zero", Rule: hubRefuses, At: "apiVersion:", Accepted: true,
			build: func(p *project) {
				p.next.addObject("policy/v1", "PodDisruptionBudget", "spec: {maxUnavailable: "+p.pick("0", "1")+"}")
			},
		},
		{
			Name: "account-twice", Rule: hubRefuses, At: "apiVersion:", Accepted: true,
			build: func(p *project) {
				p.next.addObject("v1", "ServiceAccount", "")
				p.next.edit("manifests/extra.yaml", "-extra", p.pick("", "-extra"))
			},
		},
		{
			Name: "conversion-unserved", Rule: "conversion-unserved", At: "conversion:", Accepted: true,
			build: func(p *project) {
				p.next.setStoredVersion("v1", "v0, served: true")
				p.next[crdFile] += "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], " +
					"clientConfig: {service: {namespace: PKG, name: " + p.pick("hooks", "PKG-extra") + "}}}}\n"
				p.next.addObject("v1", "Service", "spec: {ports: [{port: 443}]}")
			},
		},
		{
			Name: "image-stale", Rule: "image-stale", At: " image: ",
			build: breakCSV(" image: "+own, " image: registry.example.com/PKG:v"+Old),
		},
		{
			Name: "digest-stale", Rule: "image-stale", At: " image: ",
			build: func(p *project) {
				p.old.editCSV(own, digest("PKG", "a"))
				p.next.editCSV(" image: "+own, " image: "+digest("PKG", p.pick("a", "b")), own, digest("PKG", "b"))
			},
		},
		{
			Name: "listed-image-stale", Rule: "image-stale", At: "containerImage:",
			build: breakCSV("containerImage: "+own, "containerImage: registry.example.com/PKG:v"+Old),
		},
		{
			Name: "example-refused", Rule: "bad-example", At: "alm-examples:",
			build: breakCSV(`"size": 1`, `"size": "one"`),
		},
		{
			Name: "example-not-json", Rule: "bad-example", At: "alm-examples:",
			build: breakCSV(`1}}]`, `1}},]`),
		},
		{
			Name: "example-unserved", Rule: "bad-example", At: "alm-examples:",
			build: breakCSV("example.com/v1", "example.com/v2"),
		},
		{
			Name: "example-breaks-rule", Rule: "bad-example", At: "alm-examples:",
			build: func(p *project) {
				for _, f := range []bundleFiles{p.old, p.next} {
					f.editCRD("type: integer", "type: integer, x-kubernetes-validations: [{rule: self < 5}]")
				}
				p.next.editCSV(`"size": 1`, `"size": `+p.pick("5", "4"))
			},
		},
		{
			Name: "release-left-out", Rule: "release-left-out", At: "channels:",
			build: func(p *project) {
				p.matrix = "channels: [{name: stable" + p.pick(", operator: ..1.99", "") + `}, "stable-{operator}"]`
			},
		},
	}
}
