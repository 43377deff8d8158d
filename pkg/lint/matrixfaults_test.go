package lint_test

func matrixFaults() []fault {
	const (
		kafka     = "axes: [{name: kafka, title: Apache Kafka}]\n"
		narrowing = "support: [{istio: 1.30, operator: 1.0..1.1}, {istio: 1.30.3..1.30.9, operator: 1.2}]\n"
		three     = "1.0.0\n1.1.0\n1.2.0"
		rows      = "support:\n- {istio: 1.22, operator: 1.0..1.1}\n- {istio: 1.23, operator: 1.1..1.2}\n"
		byIstio   = "channels: [{name: stable, jumps: shared}, \"stable-istio-{istio}\"]"
		chain     = "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"
	)
	generated := func(matrix string) project { return project{releases: three, matrix: matrix} }
	judged := func(matrix, catalog string) project {
		return project{releases: three, matrix: matrix, catalog: catalog}
	}
	return []fault{
		{
			"A hand-written channel for Istio 1.22 goes on to 1.2.0",
			judged(rows+byIstio, chain+"\nstable-istio-1.22: 1.1.0; 1.2.0 <1.1.0"),
			"1.22: 1.1.0; 1.2.0 <1.1.0",
			"1.22: 1.1.0",
			[]string{"istio-unsupported error 1.2.0"},
			"",
		},
		{
			"A hand-written channel for Kafka 3.9 goes on to 1.2.0",
			judged(
				kafka+"support: [{kafka: 3.9, operator: 1.0..1.1}, {kafka: 4.0, operator: 1.1..1.2}]",
				chain+"\nkafka-3.9: 1.1.0; 1.2.0 <1.1.0",
			),
			"3.9: 1.1.0; 1.2.0 <1.1.0",
			"3.9: 1.1.0",
			[]string{"operand-unsupported error 1.2.0"},
			"is for Apache Kafka 3.9",
		},
		{
			"Kafka 3.9 ends at 1.0 and Kafka 4.0 starts at 1.1",
			generated(
				kafka + "support: [{kafka: 3.9, operator: 1.0}, {kafka: 4.0, operator: 1.1..1.2}]\nchannels: [\"kafka-{kafka}\"]",
			),
			"operator: 1.0}",
			"operator: 1.0..1.1}",
			[]string{"operand-gap warning 1.0.0"},
			"3.9/4.0",
		},
		{
			"Only the backport 1.0.1 has Kafka 3.9.2",
			project{releases: "1.0.0\n1.0.1\n2.0.0", matrix: "axes: [{name: kafka, installs: true}]\nsupport:\n" +
				"- {kafka: \"3.8.0, 3.9.0\", operator: 1.0.0}\n- {kafka: \"3.8.0, 3.9.0..3.9.2\", operator: 1.0.1}\n" +
				"- {kafka: \"3.9.0, 4.0.0\", operator: 2.0.0}"},
			"3.9.0, 4.0.0",
			"3.9.0..3.9.2, 4.0.0",
			[]string{"operand-gap warning 1.0.1"},
			"3.9.1..3.9.2 on 1.0.1 has no supported upgrade",
		},
		{
			"No CRD has the field that chooses the Kafka version",
			generated("axes: [{name: kafka, installs: true}]\nselector: {field: spec.kafkaVersion}\n" +
				"support: [{kafka: 3.8..3.9, operator: 1.0..1.2}]"),
			"spec.kafkaVersion",
			"spec.version",
			[]string{"bundle-mismatch warning 1.2.0"},
			"no CRD of 1.2.0 has spec.kafkaVersion",
		},
		{
			"The release after a backport has only an older patch",
			generated(
				"support: [{istio: 1.30.4, operator: 1.0..1.1}, {istio: 1.30.2, operator: 1.2}]\nchannels: [{name: stable, jumps: none}]",
			),
			"1.30.2",
			"1.30.2..1.30.4",
			[]string{"istio-gap warning 1.1.0"},
			"Istio 1.30.4 on 1.1.0",
		},
		{
			"1.2 needs a newer Kubernetes than any target has",
			generated(
				"support: [{kubernetes: 1.29+, operator: 1.0..1.1}, {kubernetes: 1.34+, operator: 1.2}]\ntargets: [v4.20]",
			),
			"1.34+",
			"1.33+",
			[]string{"platform-mismatch warning 1.2.0"},
			"",
		},
		{
			"A hand-written catalog for OpenShift 4.20 holds a release that ends at 4.18",
			project{
				releases: three,
				matrix:   "support: [{openshift: 4.16..4.18, operator: 1.0}, {openshift: 4.18+, operator: 1.1+}]",
				catalog:  chain,
				folder:   "v4.20",
			},
			"4.16..4.18",
			"4.16+",
			[]string{"platform-mismatch error 1.0.0"},
			"",
		},
		{
			"No Kubernetes row has 1.2",
			generated("support: [{kubernetes: 1.29+, operator: 1.0..1.1}]"),
			"1.0..1.1",
			"1.0+",
			[]string{"uncovered-release warning 1.2.0"},
			"no support row for Kubernetes",
		},
		{
			"1.1.0 was built with another stream, and sync was not run",
			project{
				releases: "1.0.0 offers=a\n1.1.0 offers=a,b",
				matrix:   "follow: bundles\nstreams: [a]",
			},
			"[a]",
			"[a, {name: b, operator: 1.1+}]",
			[]string{"streams-drift error 1.1.0"},
			"does not yet say",
		},
		{
			"The operator installs Kafka 3.8, and only the stream for 3.7 is listed",
			generated(`axes: [{name: kafka, installs: true}]
support: [{kafka: "3.8", operator: 1.0+}]
streams: [{name: "3.7", kafka: "3.7"}]`),
			`kafka: "3.7"}]`,
			`kafka: "3.7"}, {name: "3.8", kafka: "3.8"}]`,
			[]string{"stream-missing error 1.2.0"},
			"an unset spec.version gets 3.7",
		},
		{
			"A row names major versions, but its axis lacks by: major",
			generated("support: [{istio: 12..18, operator: 1.0+}]"),
			"12..18",
			"1.22..1.24",
			[]string{"missing-grain warning"},
			"by: major",
		},
		{
			"The only release for Istio 1.22 is withdrawn",
			generated(
				"support: [{istio: 1.22, operator: 1.0}]\nstreams: [{name: new, operator: 1.1+, istio: 1.23}]\navoid: [{operator: 1.0}]",
			),
			"1.22, operator: 1.0}",
			"1.22, operator: 1.0..1.2}",
			[]string{"istio-unsupported error 1.0.0", "istio-gap warning"},
			"",
		},
		{
			"A hand-written channel for Istio 1.30 goes on to a release that drops some of its patches",
			judged(narrowing, chain+"\nstable-istio-1.30: 1.1.0; 1.2.0 <1.1.0"),
			"1.30.3..1.30.9",
			"1.30",
			[]string{"istio-unsupported error 1.2.0", "istio-gap warning 1.1.0"},
			"whoever runs one outside 1.30.3..1.30.9",
		},
		{
			"A release that drops some patches stays out of the channel",
			generated(narrowing + byIstio),
			"1.30.3..1.30.9",
			"1.30",
			[]string{"istio-unsupported info 1.2.0", "istio-gap warning 1.0.0,1.1.0"},
			"goes without 1.2.0",
		},
		{
			"A channel's head works with only a part of its minor",
			generated("support: [{istio: 1.30.3..1.30.9, operator: 1.0+}]\nchannels: [{name: \"istio-{istio}\"}]"),
			`{istio}"}`,
			`{istio}", istio: 1.30.3..1.30.9}`,
			[]string{"istio-unsupported warning 1.2.0"},
			"supports only 1.30.3..1.30.9",
		},
		{
			"A default stream contradicts the row",
			generated(
				"support: [{istio: 1.22..1.23, operator: 1.0+}]\nstreams: [{name: new, istio: 1.23, default: 1.2}]\n" + byIstio,
			),
			"new, istio: 1.23",
			"new, istio: 1.22..1.23",
			[]string{"istio-unsupported error 1.2.0"},
			"whose default stream",
		},
		{
			"Istio 1.22 ends at 1.0 and Istio 1.23 starts at 1.1",
			generated(
				"support:\n- {istio: 1.22, operator: 1.0}\n- {istio: 1.23, operator: 1.1..1.2}\nchannels: [\"stable-istio-{istio}\"]",
			),
			"operator: 1.0}",
			"operator: 1.0..1.1}",
			[]string{"istio-gap warning 1.0.0"},
			"1.22/1.23",
		},
		{
			"A hand-written channel does not take the head of the one before",
			judged(rows+byIstio, chain+"\nstable-istio-1.22: 1.1.0\nstable-istio-1.23: 1.2.0"),
			"1.23: 1.2.0",
			"1.23: 1.2.0 <1.1.0",
			[]string{"istio-gap error 1.1.0"},
			"",
		},
		{
			"No row has 1.2", generated("support: [{istio: 1.22, operator: 1.0..1.1}]"), "1.0..1.1", "1.0..1.2",
			[]string{"uncovered-release warning 1.2.0"}, "1 of 3 releases is in",
		},
		{
			"No row has 1.1 or 1.2, and every channel is for an Istio",
			generated("support: [{istio: 1.22, operator: 1.0}]\nchannels: [\"stable-istio-{istio}\"]"),
			"operator: 1.0}",
			"operator: 1.0..1.2}",
			[]string{"uncovered-release warning 1.1.0,1.2.0"},
			"2 of 3 releases are in no support row",
		},
		{
			"The row for Istio 1.23 and 1.24 names releases that do not exist",
			generated(
				"support: [{istio: 1.22, operator: 1.0..1.2}, {istio: 1.23..1.24, operator: 2.2}]",
			),
			"2.2}",
			"1.2}",
			[]string{"unused-row warning"},
			"Istio 1.23 and 1.24 have no release",
		},
		{
			"Istio 1.22 is in eol and its row says 1.0+",
			generated("support: [{istio: 1.22, operator: 1.0+}]\neol: ..1.22"),
			"1.0+",
			"1.0..1.2",
			[]string{"open-range warning 1.0.0,1.1.0,1.2.0"},
			"",
		},
		{
			"The head of stable no longer supports Istio 1.22",
			generated(rows + "channels: [{name: stable, jumps: shared, covers: 2}]"),
			"1.0..1.1",
			"1.0..1.2",
			[]string{"window-uncovered error 1.2.0"},
			"does not serve 1.22",
		},
		{
			"1.1.0 is in avoid, and a hand-written channel still goes through it",
			judged("avoid: [{operator: 1.1.0}]", chain),
			"1.2.0 <1.1.0",
			"1.2.0 <1.0.0 !1.1.0",
			[]string{"avoided-release error 1.1.0"},
			"",
		},
		{
			"A hand-written range lets 1.0.0 skip the migration in 1.1.0",
			judged("gates: [{to: 1.2+, from: 1.1+}]", chain+` skipRange: ">=1.0.0 <1.2.0"`),
			">=1.0.0",
			">=1.1.0",
			[]string{"gate-jumped error 1.0.0"},
			"",
		},
		{
			"A gate says to: 1.1 instead of to: 1.1+",
			generated("gates: [{to: 1.1, from: 1.0+}]"),
			"to: 1.1",
			"to: 1.1+",
			[]string{"gate-bounded warning 1.2.0"},
			`write to: "1.1+"`,
		},
		{
			"A channel is for releases that are yet to come",
			generated("channels: [stable, {name: next, operator: 2.0+}]"),
			"2.0+",
			"1.2+",
			[]string{"empty-channel info"},
			"",
		},
		{
			"Two patterns make the same name",
			generated(`channels: ["stable-{major}.0", "stable-{operator}"]`),
			"stable-{major}.0",
			"stable",
			[]string{"duplicate-channel error"},
			"",
		},
	}
}

func streamFaults() []fault {
	const pair = "stable: 2.0.0; 2.1.0 <2.0.0"
	const streams = "streams:\n- {name: v1.24, operator: 2.0, istio: 1.24}\n- {name: v1.25, operator: 2.0+, istio: 1.25}\n"
	const window = "1.0.0\n1.1.0\n1.2.0"
	return []fault{
		{
			"2.0.0 offers v1.24 and v1.25; 2.1.0 offers v1.25 and v1.26",
			project{catalog: pair, releases: "2.0.0 offers=v1.24,v1.25\n2.1.0 offers=v1.25,v1.26"},
			"=v1.25",
			"=v1.24,v1.25",
			[]string{"stream-dropped warning 2.0.0"},
			"2.1.0 drops v1.24",
		},
		{
			"One patch is dropped from a minor version that is still shipped",
			project{catalog: pair, releases: "2.0.0 offers=v1.24.1,v1.24.2\n2.1.0 offers=v1.24.2,v1.24.3"},
			"=v1.24.2",
			"=v1.24.1,v1.24.2",
			[]string{"stream-dropped error 2.0.0"},
			"ship v1.24.1 again",
		},
		{
			"The matrix plans the end",
			project{matrix: streams + "eol: ..1.24", releases: "2.0.0\n2.1.0"},
			"operator: 2.0,",
			"operator: 2.0..2.1,",
			[]string{"stream-dropped info 2.0.0"},
			"as planned",
		},
		{
			"A release that drops a value hurts no one once it is skipped",
			project{
				catalog:  "stable: 2.0.0; 2.0.1 <2.0.0; 2.0.2 <2.0.1",
				releases: "2.0.0 offers=a,b\n2.0.1 offers=b\n2.0.2 offers=a,b",
			},
			"<2.0.1",
			"<2.0.0 !2.0.1",
			[]string{"stream-dropped warning 2.0.0"},
			"",
		},
		{
			"1.0.0 supports Istio 1.22 and 1.23, and goes straight to 1.2.0, which supports 1.24 and 1.25",
			project{
				releases: window,
				matrix: "support:\n- {istio: 1.22..1.23, operator: 1.0}\n- {istio: 1.23..1.24, operator: 1.1}\n- {istio: 1.24..1.25, operator: 1.2}\n" +
					"channels: [{name: stable, jumps: any}]",
			},
			"jumps: any",
			"jumps: shared",
			[]string{"no-shared-stream warning 1.0.0"},
			"jumps: shared",
		},
		{
			"v1.24 is gone from the CRD's schema",
			project{matrix: "channels: [stable]", releases: "2.0.0 enum=v1.24,v1.25\n2.1.0 enum=v1.25,v1.26"},
			"=v1.25",
			"=v1.24,v1.25",
			[]string{"enum-shrunk error 2.0.0"},
			"Demo v1 spec.version",
		},
		{
			"A field gains an enum",
			project{matrix: "channels: [stable]", releases: "2.0.0\n2.1.0 enum=a\n2.2.0 enum=a,b"},
			"2.0.0\n",
			"2.0.0 enum=a\n",
			[]string{"crd-incompatible warning 2.0.0"},
			"bundles/2.1.0/manifests/crd.yaml:4: warning: 2.1.0 changes a CRD",
		},
		{
			"The same for someone who switches channel, where the matrix names OLM v1",
			project{matrix: "olm: v1\nchannels: [\"stable-v{major}\"]", releases: "1.0.0\n2.0.0 enum=a"},
			"1.0.0\n", "1.0.0 enum=a\n", []string{"crd-incompatible error 1.0.0"}, "",
		},
		{
			"A field gains an enum in a catalog of the object form",
			project{catalog: pair, releases: "2.0.0 form=object\n2.1.0 form=object enum=a"},
			"object\n",
			"object enum=a\n",
			[]string{"crd-incompatible warning 2.0.0"},
			"",
		},
		{
			"The same in a catalog of the object form",
			project{catalog: pair, releases: "2.0.0 form=object enum=a,b\n2.1.0 form=object enum=b"},
			"=b",
			"=a,b",
			[]string{"enum-shrunk error 2.0.0"},
			"",
		},
		{
			"The image of stream v1.24 is not in relatedImages",
			project{
				releases: "2.0.0 related=v1.25",
				matrix:   "streams: [{name: v1.24, operator: 2.0+, istio: 1.24, images: {server: \"registry.example.com/server-v1.24:1\"}}]",
			},
			"related=v1.25",
			"related=v1.24",
			[]string{"stream-image-missing warning 2.0.0"},
			"server-v1.24",
		},
		{
			"A bundle is marked for disconnected use, but has no image for its streams",
			project{
				catalog:  "stable: 2.0.0",
				releases: "2.0.0 offers=v1.24 annotation=features.operators.openshift.io/disconnected",
			},
			"offers=",
			"related=v1.24 offers=",
			[]string{"stream-image-missing error 2.0.0"},
			"",
		},
	}
}

func bundleFaults() []fault {
	const dependency = "dependencies:\n- {type: olm.package, value: {packageName: other, version: \">=1.0.0, <2.0.0\"}}\n"
	const migration = "1.0.0 crd=v1alpha1*\n1.1.0 crd=v1alpha1,v1*\n1.2.0 crd=v1*"
	withFile := func(name, text string) project {
		return project{
			matrix:   "channels: [stable]",
			releases: "1.0.0",
			files:    map[string]string{"bundles/1.0.0/" + name: text},
		}
	}
	return []fault{
		{
			"1.0.0 stores v1alpha1, 1.1.0 stores v1 and serves both, and 1.2.0 has v1 alone",
			project{matrix: "channels: [{name: stable, jumps: none}]", releases: migration},
			"channels:",
			"gates: [{to: 1.2+, from: 1.1+}]\nchannels:",
			[]string{"crd-version-removed error 1.0.0"},
			"v1alpha1 of Demo.example.com",
		},
		{
			"The same, in a catalog that has only olm.gvk properties",
			project{catalog: "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0", releases: migration},
			"crd=v1*",
			"crd=v1alpha1,v1*",
			[]string{"crd-version-removed error 1.0.0"},
			"",
		},
		{
			"The Deployment's selector gains a label",
			project{matrix: "channels: [stable]", releases: "1.0.0 selector=app\n1.1.0 selector=app,tier"},
			",tier",
			"",
			[]string{"selector-changed error 1.0.0"},
			"from {app=demo} to {app=demo,tier=demo}",
		},
		{
			"The CSV's name has the new version and spec.version the old",
			project{catalog: "stable: 1.1.0", releases: "1.1.0 version=1.0.0"},
			"=1.0.0",
			"=1.1.0",
			[]string{"bundle-mismatch warning 1.0.0"},
			"",
		},
		{
			"The CSV offers other streams than the matrix",
			project{
				matrix:   "streams: [{name: v1.24, operator: 1.0+, istio: 1.24}]",
				releases: "1.0.0 offers=v1.24,v1.25",
			},
			",v1.25",
			"",
			[]string{"bundle-mismatch warning 1.0.0"},
			"olmcompat sync",
		},
		{
			"The catalog for v4.17 has olm.bundle.object",
			project{catalog: "stable: 1.0.0", releases: "1.0.0 form=object", folder: "v4.17"},
			"v4.17",
			"v4.16",
			[]string{"metadata-format error 1.0.0"},
			"",
		},
		{
			"The catalog for v4.16 has olm.csv.metadata",
			project{matrix: "targets: [{name: v4.16, metadata: csv}, {name: v4.20}]", releases: "1.0.0"},
			", metadata: csv",
			"",
			[]string{"metadata-format warning 1.0.0"},
			"(in v4.16)",
		},
		{
			"A manifest has a bracket that is never closed",
			withFile("manifests/service.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: demo\n"),
			"demo\n",
			"demo}\n",
			[]string{"bundle-file-dropped error 1.0.0"},
			"service.yaml",
		},
		{
			"A dependency's range has a comma", withFile("metadata/dependencies.yaml", dependency), dependency, "",
			[]string{"bad-dependency error 1.0.0", "olm-v1-unsupported warning 1.0.0"}, "",
		},
		{
			"A README is among the manifests",
			withFile("manifests/README.md", "Generated files."),
			"Generated files.",
			"",
			[]string{"bundle-stray-file warning 1.0.0"},
			"",
		},
	}
}
