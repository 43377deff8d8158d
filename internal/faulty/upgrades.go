package faulty

const channelPerMajor = "channels: [{name: stable-v2, operator: 2.0+}, {name: stable-v1, operator: ..1.99}]\n"

// immutableChange is an object of which the new release changes a field that cannot be changed.
type immutableChange struct {
	apiVersion, kind string
	// These are the object's keys in the old release, the faulty new one and its sound twin.
	old, bad, sound string
}

func immutableFault(name, at string, change immutableChange) Case {
	return Case{
		Name: name, Rule: "immutable-changed", At: at, V0: true, V1: true,
		build: func(p *project) {
			p.old.addObject(change.apiVersion, change.kind, change.old)
			p.next.addObject(change.apiVersion, change.kind, p.pick(change.bad, change.sound))
		},
	}
}

// upgradeFaults are differences between two releases, each of which could be installed by itself.
func upgradeFaults() []Case {
	const (
		binding = "subjects: [{kind: ServiceAccount, name: PKG, namespace: default}]\n" +
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "
		ports = "spec:\n  ports: [{port: 80}]\n"
	)
	removeStored := func(p *project) {
		p.old.setStoredVersion("v1beta1")
		if !p.bad {
			p.next.setStoredVersion("v1", "v1beta1, served: true")
		}
	}
	changeSelector := func(p *project) {
		p.next.editCSV("{labels: {app: PKG", "{labels: {tier: control, app: PKG")
		if p.bad {
			p.next.editCSV("{matchLabels: {app: PKG", "{matchLabels: {tier: control, app: PKG")
		}
	}
	return []Case{
		{
			Name: "stored-version-removed", Rule: "crd-version-removed", At: "- name: v1", V0: true, V1: true,
			build: removeStored,
		},
		{
			Name: "switch-removes-version", Rule: "crd-version-removed", At: "- name: v1",
			build: func(p *project) {
				removeStored(p)
				p.matrix = channelPerMajor
			},
		},
		{
			Name: "selector-changed", Rule: "selector-changed", At: "selector:", V0: true, V1: true,
			build: changeSelector,
		},
		{
			Name: "target-changes-selector", Rule: "selector-changed", At: "selector:",
			build: func(p *project) {
				changeSelector(p)
				p.matrix = "targets: [{name: v4.18, operator: 1.0}, {name: v4.19, operator: 2.0}]"
			},
		},
		{
			Name: "field-required", Rule: "crd-incompatible", At: "required:", V1: true,
			build: func(p *project) {
				p.next.addField("owner: {type: string}")
				p.next.editCSV(`"size": 1`, `"owner": "me"`)
				p.next[crdFile] += p.pick("              required: [owner]\n", "")
			},
		},
		{
			Name: "field-removed", Rule: "crd-incompatible", At: "type: object", V1: true,
			build: func(p *project) {
				// The sound twin adds the field instead.
				withField := p.next
				if p.bad {
					withField = p.old
				}
				withField.addField("color: {type: string}")
			},
		},
		{
			Name: "default-changed", Rule: "crd-incompatible", At: "theme:", V1: true,
			build: func(p *project) {
				p.next.editCRD("default: light", p.pick("default: dark", "default: light, description: The colors."))
			},
		},
		{
			Name: "limit-tightened", Rule: "crd-incompatible", At: "size:", V1: true,
			build: func(p *project) {
				p.old.editCRD("type: integer", "type: integer, maximum: 5")
				p.next.editCRD("type: integer", "type: integer, maximum: "+p.pick("4", "6"))
			},
		},
		{
			Name: "enum-shrunk", Rule: "enum-shrunk", At: "theme:", V1: true,
			build: func(p *project) {
				p.old.editCRD("default: light", "default: light, enum: [light, dark]")
				p.next.editCRD("default: light", "default: light, enum: [light"+p.pick("]", ", dark, dim]"))
			},
		},
		{
			Name: "enum-dropped", Rule: "crd-incompatible", At: "theme:", V1: true,
			build: func(p *project) {
				p.old.editCRD("default: light", "default: light, enum: [light]")
				p.next.editCRD("default: light", "default: light"+p.pick("", ", enum: [light]"))
			},
		},
		{
			// The CRD check ignores a description everywhere but in the values of a map.
			Name: "map-values-described", Rule: "crd-incompatible", At: "tags:", V1: true,
			build: func(p *project) {
				const field = "tags: {type: object, additionalProperties: {type: string"
				p.old.addField(field + "}}")
				p.next.addField(field + p.pick(", description: A tag.}}", "}, description: Tags.}"))
			},
		},
		{
			Name: "scope-changed", Rule: "crd-incompatible", At: "scope:", V0: true, V1: true,
			build: func(p *project) {
				p.next.editCRD("Namespaced", p.pick("Cluster", "Namespaced"))
			},
		},
		{
			Name: "kind-renamed", Rule: "immutable-changed", At: "names:", V0: true, V1: true,
			build: func(p *project) {
				p.next.editCRD("kind: Panel", p.pick("kind: Board", "shortNames: [pn], kind: Panel"))
				p.next.editCSV("Panel", p.pick("Board", "Panel"))
			},
		},
		{
			Name: "install-mode-dropped", Rule: "install-mode-dropped", At: "installModes:",
			V0: true, OwnNamespace: true,
			build: func(p *project) {
				modes := p.pick("false}", "true}, {type: SingleNamespace, supported: true}")
				p.next.editCSV("OwnNamespace, supported: true}", "OwnNamespace, supported: "+modes)
			},
		},
		immutableFault("role-ref-changed", "roleRef:", immutableChange{
			apiVersion: "rbac.authorization.k8s.io/v1",
			kind:       "ClusterRoleBinding",
			old:        binding + "view}",
			bad:        binding + "edit}",
			sound:      binding + "view}",
		}),
		immutableFault("service-made-headless", "clusterIP:", immutableChange{
			apiVersion: "v1",
			kind:       "Service",
			old:        ports,
			bad:        ports + "  clusterIP: None",
			sound:      ports + "  selector: {app: PKG}",
		}),
		immutableFault("frozen-data-changed", "data:", immutableChange{
			apiVersion: "v1",
			kind:       "ConfigMap",
			old:        "immutable: true\ndata: {a: b}",
			bad:        "immutable: true\ndata: {a: c}",
			sound:      "immutable: true\ndata: {a: b}",
		}),
		immutableFault("secret-type-changed", "type:", immutableChange{
			apiVersion: "v1",
			kind:       "Secret",
			old:        "data: {a: Yg==}",
			bad:        "type: example.com/token\ndata: {a: Yg==}",
			sound:      "type: Opaque\ndata: {a: Yw==}",
		}),
		immutableFault("frozen-secret-changed", "data:", immutableChange{
			apiVersion: "v1",
			kind:       "Secret",
			old:        "immutable: true\nstringData: {a: b}",
			bad:        "immutable: true\ndata: {a: Yw==}",
			sound:      "immutable: true\ndata: {a: Yg==}",
		}),
		{
			Name: "withdrawn-selector", Rule: "selector-changed", At: "selector:",
			build: func(p *project) {
				changeSelector(p)
				p.matrix = "avoid: [" + Old + "]"
			},
		},
		immutableFault("priority-changed", "value:", immutableChange{
			apiVersion: "scheduling.k8s.io/v1",
			kind:       "PriorityClass",
			old:        "value: 10",
			bad:        "value: 20",
			sound:      "value: 10\ndescription: First.",
		}),
	}
}
