package faulty

const byMajor = "channels: [{name: stable-v2, operator: 2.0+}, {name: stable-v1, operator: ..1.99}]\n"

func hops() []Case {
	changed := func(name, at, apiVersion, kind, old, bad, sound string) Case {
		return Case{Name: name, Rule: "immutable-changed", At: at, V0: true, V1: true, build: func(p *project) {
			p.old.add(apiVersion, kind, old)
			p.next.add(apiVersion, kind, p.pick(bad, sound))
		}}
	}
	const (
		binding = "subjects: [{kind: ServiceAccount, name: PKG, namespace: default}]\nroleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "
		ports   = "spec:\n  ports: [{port: 80}]\n"
	)
	removeStored := func(p *project) {
		p.old.stores("v1beta1")
		if !p.bad {
			p.next.stores("v1", "v1beta1, served: true")
		}
	}
	changeSelector := func(p *project) {
		p.next.csv(
			p.pick("abels: {app: PKG", "{labels: {app: PKG"),
			p.pick("abels: ", "{labels: ")+"{tier: control, app: PKG",
		)
	}
	return []Case{
		{
			Name:  "stored-version-removed",
			Rule:  "crd-version-removed",
			At:    "- name: v1",
			V0:    true,
			V1:    true,
			build: removeStored,
		},
		{Name: "switch-removes-version", Rule: "crd-version-removed", At: "- name: v1", build: func(p *project) {
			removeStored(p)
			p.matrix = byMajor
		}},
		{
			Name:  "selector-changed",
			Rule:  "selector-changed",
			At:    "selector:",
			V0:    true,
			V1:    true,
			build: changeSelector,
		},
		{Name: "target-changes-selector", Rule: "selector-changed", At: "selector:", build: func(p *project) {
			changeSelector(p)
			p.matrix = "targets: [{name: v4.18, operator: 1.0}, {name: v4.19, operator: 2.0}]"
		}},
		{Name: "field-required", Rule: "crd-incompatible", At: "required:", V1: true, build: func(p *project) {
			p.next.field("owner: {type: string}")
			p.next.csv(`"size": 1`, `"owner": "me"`)
			p.next[crdFile] += p.pick("              required: [owner]\n", "")
		}},
		{Name: "field-removed", Rule: "crd-incompatible", At: "type: object", V1: true, build: func(p *project) {
			map[bool]files{true: p.old, false: p.next}[p.bad].field("color: {type: string}")
		}},
		{Name: "default-changed", Rule: "crd-incompatible", At: "theme:", V1: true, build: func(p *project) {
			p.next.crd("default: light", p.pick("default: dark", "default: light, description: The colors."))
		}},
		{Name: "limit-tightened", Rule: "crd-incompatible", At: "size:", V1: true, build: func(p *project) {
			p.old.crd("type: integer", "type: integer, maximum: 5")
			p.next.crd("type: integer", "type: integer, maximum: "+p.pick("4", "6"))
		}},
		{Name: "enum-shrunk", Rule: "enum-shrunk", At: "theme:", V1: true, build: func(p *project) {
			p.old.crd("default: light", "default: light, enum: [light, dark]")
			p.next.crd("default: light", "default: light, enum: [light"+p.pick("]", ", dark, dim]"))
		}},
		{Name: "scope-changed", Rule: "crd-incompatible", At: "scope:", V0: true, V1: true, build: func(p *project) {
			p.next.crd("Namespaced", p.pick("Cluster", "Namespaced"))
		}},
		{Name: "kind-renamed", Rule: "immutable-changed", At: "names:", V0: true, V1: true, build: func(p *project) {
			p.next.crd("kind: Panel", p.pick("kind: Board", "shortNames: [pn], kind: Panel"))
			p.next.csv("Panel", p.pick("Board", "Panel"))
		}},
		{
			Name:         "install-mode-dropped",
			Rule:         "install-mode-dropped",
			At:           "installModes:",
			V0:           true,
			OwnNamespace: true,
			build: func(p *project) {
				p.next.csv(
					"OwnNamespace, supported: true}",
					"OwnNamespace, supported: "+p.pick("false}", "true}, {type: SingleNamespace, supported: true}"),
				)
			},
		},
		changed(
			"role-ref-changed",
			"roleRef:",
			"rbac.authorization.k8s.io/v1",
			"ClusterRoleBinding",
			binding+"view}",
			binding+"edit}",
			binding+"view}",
		),
		changed(
			"service-made-headless",
			"clusterIP:",
			"v1",
			"Service",
			ports,
			ports+"  clusterIP: None",
			ports+"  selector: {app: PKG}",
		),
		changed(
			"frozen-data-changed",
			"data:",
			"v1",
			"ConfigMap",
			"immutable: true\ndata: {a: b}",
			"immutable: true\ndata: {a: c}",
			"immutable: true\ndata: {a: b}",
		),
		changed(
			"secret-type-changed",
			"type:",
			"v1",
			"Secret",
			"data: {a: Yg==}",
			"type: example.com/token\ndata: {a: Yg==}",
			"type: Opaque\ndata: {a: Yw==}",
		),
		changed(
			"frozen-secret-changed",
			"data:",
			"v1",
			"Secret",
			"immutable: true\nstringData: {a: b}",
			"immutable: true\ndata: {a: Yw==}",
			"immutable: true\ndata: {a: Yg==}",
		),
		{Name: "withdrawn-selector", Rule: "selector-changed", At: "selector:", build: func(p *project) {
			changeSelector(p)
			p.matrix = "avoid: [" + Old + "]"
		}},
		changed(
			"priority-changed",
			"value:",
			"scheduling.k8s.io/v1",
			"PriorityClass",
			"value: 10",
			"value: 20",
			"value: 10\ndescription: First.",
		),
	}
}
