package faulty

import "strings"

func platforms() []Case {
	const mismatch, blocked = "platform-mismatch", "platform-upgrade-blocked"
	limit := func(value string) string {
		return `olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": ` + value + `}]'`
	}
	return []Case{
		{Name: "min-kube-above-target", Rule: mismatch, At: "minKubeVersion:", build: func(p *project) {
			p.next.spec("minKubeVersion: " + p.pick("1.30.0", "1.29.0"))
			p.matrix = "targets: [v4.16]"
		}},
		{Name: "removed-api", Rule: mismatch, At: "policy/v1beta1", build: func(p *project) {
			p.next.add("policy/v1beta1", "PodDisruptionBudget", "spec: {maxUnavailable: 1}")
			p.matrix = "targets: [" + p.pick("v4.12", "v4.11") + "]"
		}},
		{Name: "claims-other-versions", Rule: mismatch, At: "com.redhat.openshift.versions:", build: func(p *project) {
			p.next[annotationsFile] += "  com.redhat.openshift.versions: " + p.pick("v4.19", "v4.17") + "\n"
			p.matrix = "targets: [v4.18]"
		}},
		{Name: "max-below-target", Rule: mismatch, At: "olm.properties:", build: func(p *project) {
			p.next.note(limit(p.pick(`"4.18"`, `"4.21"`)))
			p.matrix = "targets: [v4.21]"
		}},
		{
			Name:  "max-as-number",
			Rule:  mismatch,
			At:    "olm.properties:",
			build: func(p *project) { p.next.note(limit(p.pick("4.20", `"4.20"`))) },
		},
		{
			Name:  "max-unreadable",
			Rule:  blocked,
			At:    "olm.properties:",
			build: func(p *project) { p.next.note(limit(p.pick(`"4.18.3"`, `"4.18"`))) },
		},
		{Name: "max-blocks", Rule: blocked, At: "olm.properties:", build: func(p *project) {
			p.old.note(limit(`"4.18"`))
			p.matrix = "targets: [{name: v4.18" + p.pick(", operator: 1.0", "") + "}, {name: v4.19, operator: 2.0}]"
		}},
		{Name: "next-target-strands", Rule: blocked, At: "targets:", build: func(p *project) {
			p.matrix = byMajor + "targets: [{name: v4.18}, {name: v4.19" + p.pick(", operator: 2.0", "") + "}]"
		}},
	}
}

func others() []Case {
	const unmirrored, own = "image-unmirrored", "registry.example.com/PKG:vVERSION"
	digest := func(name, digit string) string {
		return "registry.example.com/" + name + "@sha256:" + strings.Repeat(digit, 64)
	}
	offline := func(p *project, image, more string) {
		p.next.csv(own, image)
		p.next.note(`features.operators.openshift.io/disconnected: "true"`)
		p.next.spec("relatedImages: [{name: manager, image: " + image + "}" + more + "]")
	}
	return []Case{
		{
			Name:  "offline-by-tag",
			Rule:  unmirrored,
			At:    "relatedImages:",
			build: func(p *project) { offline(p, p.pick(own, digest("PKG", "a")), "") },
		},
		{Name: "image-without-tag", Rule: unmirrored, At: "relatedImages:", build: func(p *project) {
			p.next.spec("relatedImages: [{name: proxy, image: registry.example.com/proxy" + p.pick("", ":v1") + "}]")
		}},
		{Name: "image-unlisted", Rule: unmirrored, At: "RELATED_IMAGE_PROXY", build: func(p *project) {
			offline(p, digest("PKG", "a"), p.pick("", ", {name: proxy, image: "+digest("proxy", "b")+"}"))
			p.next.container("env: [{name: RELATED_IMAGE_PROXY, value: " + digest("proxy", "b") + "}]")
		}},
		{
			Name:  "image-stale",
			Rule:  "image-stale",
			At:    " image: ",
			build: inCSV(" image: "+own, " image: registry.example.com/PKG:v"+Old),
		},
		{Name: "digest-stale", Rule: "image-stale", At: " image: ", build: func(p *project) {
			p.old.csv(own, digest("PKG", "a"))
			p.next.csv(" image: "+own, " image: "+digest("PKG", p.pick("a", "b")), own, digest("PKG", "b"))
		}},
		{
			Name:  "listed-image-stale",
			Rule:  "image-stale",
			At:    "containerImage:",
			build: inCSV("containerImage: "+own, "containerImage: registry.example.com/PKG:v"+Old),
		},
		{Name: "example-refused", Rule: "bad-example", At: "alm-examples:", build: inCSV(`"size": 1`, `"size": "one"`)},
		{Name: "example-not-json", Rule: "bad-example", At: "alm-examples:", build: inCSV(`1}}]`, `1}},]`)},
		{
			Name:  "example-unserved",
			Rule:  "bad-example",
			At:    "alm-examples:",
			build: inCSV("example.com/v1", "example.com/v2"),
		},
		{Name: "example-breaks-rule", Rule: "bad-example", At: "alm-examples:", build: func(p *project) {
			for _, f := range []files{p.old, p.next} {
				f.crd("type: integer", "type: integer, x-kubernetes-validations: [{rule: self < 5}]")
			}
			p.next.csv(`"size": 1`, `"size": `+p.pick("5", "4"))
		}},
		{Name: "release-left-out", Rule: "release-left-out", At: "channels:", build: func(p *project) {
			p.matrix = "channels: [{name: stable" + p.pick(", operator: ..1.99", "") + `}, "stable-{operator}"]`
		}},
	}
}
