package faulty

// platformFaults keep a release from an OpenShift version, or keep OpenShift from upgrading.
func platformFaults() []Case {
	const (
		mismatch = "platform-mismatch"
		blocked  = "platform-upgrade-blocked"
	)
	maxOpenShift := func(value string) string {
		return `olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": ` + value + `}]'`
	}
	return []Case{
		{
			Name: "min-kube-above-target", Rule: mismatch, At: "minKubeVersion:",
			build: func(p *project) {
				p.next.addToSpec("minKubeVersion: " + p.pick("1.30.0", "1.29.0"))
				p.matrix = "targets: [v4.16]"
			},
		},
		{
			Name: "removed-api", Rule: mismatch, At: "policy/v1beta1",
			build: func(p *project) {
				p.next.addObject("policy/v1beta1", "PodDisruptionBudget", "spec: {maxUnavailable: 1}")
				p.matrix = "targets: [" + p.pick("v4.12", "v4.11") + "]"
			},
		},
		{
			Name: "console-plugin-too-early", Rule: refused, At: "kind: ConsolePlugin",
			build: func(p *project) {
				p.next.addObject("console.openshift.io/v1", "ConsolePlugin", "")
				p.matrix = "targets: [" + p.pick("v4.19", "v4.20") + "]"
			},
		},
		{
			Name: "description-changed", Rule: "crd-incompatible", At: "How many.",
			build: func(p *project) {
				p.next.editCRD("{type: integer}", "{type: integer, description: How many.}")
				p.matrix = "targets: [" + p.pick("v4.18", "v4.19") + "]"
			},
		},
		{
			Name: "fixed-user", Rule: refused, At: "serviceAccountName:",
			build: func(p *project) {
				p.next.addToContainer("securityContext: {" + p.pick("runAsUser: 1000", "runAsNonRoot: true") + "}")
				p.matrix = "targets: [v4.20]"
			},
		},
		{
			Name: "claims-other-versions", Rule: mismatch, At: "com.redhat.openshift.versions:",
			build: func(p *project) {
				p.next[annotationsFile] += "  com.redhat.openshift.versions: " + p.pick("v4.19", "v4.17") + "\n"
				p.matrix = "targets: [v4.18]"
			},
		},
		{
			Name: "max-below-target", Rule: mismatch, At: "olm.properties:",
			build: func(p *project) {
				p.next.annotate(maxOpenShift(p.pick(`"4.18"`, `"4.21"`)))
				p.matrix = "targets: [v4.21]"
			},
		},
		{
			Name: "max-as-number", Rule: mismatch, At: "olm.properties:",
			build: func(p *project) { p.next.annotate(maxOpenShift(p.pick("4.20", `"4.20"`))) },
		},
		{
			Name: "max-unreadable", Rule: blocked, At: "olm.properties:",
			build: func(p *project) { p.next.annotate(maxOpenShift(p.pick(`"4.18.3"`, `"4.18"`))) },
		},
		{
			Name: "max-blocks", Rule: blocked, At: "olm.properties:",
			build: func(p *project) {
				p.old.annotate(maxOpenShift(`"4.18"`))
				p.matrix = "targets: [{name: v4.18" + p.pick(", operator: 1.0", "") + "}, {name: v4.19, operator: 2.0}]"
			},
		},
		{
			Name: "next-target-strands", Rule: blocked, At: "targets:",
			build: func(p *project) {
				nextTarget := "{name: v4.19" + p.pick(", operator: 2.0", "") + "}"
				p.matrix = channelPerMajor + "targets: [{name: v4.18}, " + nextTarget + "]"
			},
		},
	}
}
