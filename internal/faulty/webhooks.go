package faulty

// webhookFaults are in the webhook definitions of the new release's CSV.
func webhookFaults() []Case {
	const (
		common = "generateName: hook.PKG.example.com, deploymentName: PKG, containerPort: 443, webhookPath: /hook, " +
			"sideEffects: None, admissionReviewVersions: [v1]"
		ownGroup  = "apiGroups: [PKG.example.com]"
		admission = "{type: ValidatingAdmissionWebhook, " + common +
			", rules: [{" + ownGroup + ", apiVersions: [v1], resources: [panels], operations: [CREATE]}]}"
		conversion = "{type: ConversionWebhook, " + common + ", conversionCRDs: [panels.PKG.example.com]}"
	)
	// Each fault replaces old with bad in a CSV that has the sound webhook.
	faults := []struct {
		name              string
		v0, v1            bool
		webhook, old, bad string
	}{
		{
			name: "conversion-modes", v0: true, v1: true, webhook: conversion,
			old: "installModes: [", bad: "installModes: [{type: OwnNamespace, supported: true}, ",
		},
		{
			name: "conversion-unowned", v0: true, v1: true, webhook: conversion,
			old: "[panels.", bad: "[boards.",
		},
		{
			name: "conversion-of-nothing", v0: true, webhook: conversion,
			old: "[panels.PKG.example.com]", bad: "[]",
		},
		{
			name: "hook-without-deployment", v0: true, v1: true, webhook: admission,
			old: "deploymentName: PKG", bad: "deploymentName: other",
		},
		{
			name: "hook-twice", v0: true, v1: true, webhook: admission,
			old: "webhookdefinitions: [", bad: "webhookdefinitions: [" + admission + ", ",
		},
		{
			name: "hook-on-all-groups", v0: true, v1: true, webhook: admission,
			old: ownGroup, bad: `apiGroups: ["*"]`,
		},
		{
			name: "hook-on-olm-v0", v0: true, webhook: admission,
			old: ownGroup, bad: "apiGroups: [operators.coreos.com]",
		},
		{
			name: "hook-on-olm-v1", v1: true, webhook: admission,
			old: ownGroup, bad: "apiGroups: [olm.operatorframework.io]",
		},
		{
			name: "hook-short-name", v0: true, v1: true, webhook: admission,
			old: "hook.PKG.example.com", bad: "hook-PKG",
		},
		{
			name: "hook-side-effects", v0: true, v1: true, webhook: admission,
			old: "sideEffects: None", bad: "sideEffects: Some",
		},
		{
			name: "hook-failure-policy", v0: true, v1: true, webhook: admission,
			old: "sideEffects:", bad: "failurePolicy: fail, sideEffects:",
		},
		{
			name: "hook-path", v0: true, v1: true, webhook: admission,
			old: "webhookPath: /", bad: "webhookPath: ",
		},
		{
			name: "hook-review-versions", v0: true, v1: true, webhook: admission,
			old: "admissionReviewVersions: [v1]", bad: "admissionReviewVersions: [v2]",
		},
	}

	var cases []Case
	for _, fault := range faults {
		rule := v0Only
		if fault.v0 {
			rule = refused
		}
		cases = append(cases, Case{
			Name: fault.name, Rule: rule, At: "webhookdefinitions:", V0: fault.v0, V1: fault.v1,
			build: func(p *project) {
				// OLM allows a conversion webhook only in an operator for all namespaces.
				for _, f := range []bundleFiles{p.old, p.next} {
					f.editCSV(", {type: OwnNamespace, supported: true}", "")
				}
				p.next.addToSpec("webhookdefinitions: [" + fault.webhook + "]")
				breakCSV(fault.old, fault.bad)(p)
			},
		})
	}
	return cases
}
