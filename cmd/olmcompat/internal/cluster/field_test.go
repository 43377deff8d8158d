package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
)

func TestAFieldThatMayNotExistIsNotUnset(t *testing.T) {
	const rows = `{schema: olmcompat/v1, package: lens, bundles: absent, image: "registry.example.com/lens:v{version}",
  selector: {defaultFrom: selector%s}, axes: [{name: pg, by: major, installs: true}],
  support: [{pg: "14..15", operator: "1.0"}, {pg: "15", operator: "1.1"}, {pg: "16", operator: "1.2"}]}`
	crd := func(spec string) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: lenses.lens.example.com}, spec: {group: lens.example.com, names: {kind: Lens},
  versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {properties: {spec: {` + spec + `}}}}}]}}`
	}
	has, lacks := crd("properties: {version: {type: string}}"), crd("properties: {image: {type: string}}")
	open := crd("x-kubernetes-preserve-unknown-fields: true")
	to11, unset := subscribed("lens", "stable", "1.0.0", "1.1.0"), lens("a", "")
	const unknown = "cannot tell which pg runs: no resource sets spec.version"
	expect(t, map[string]scenario{
		"no CRD":           {objects(to11, unset), "1.1.0", unknown, "--with pg"},
		"the CRD lacks it": {objects(to11, unset, lacks), "1.1.0", unknown, "--with pg"},
		"an open CRD":      {objects(to11, unset, open), "1.1.0", unknown, "--with pg"},
		"the CRD has it":   {objects(to11, unset, has), "1.1.0", "", ""},
		"another sets it":  {objects(to11, unset, lens("b", "version: 15")), "1.1.0", "", ""},
		"no choice":        {objects(subscribed("lens", "stable", "1.1.0", "1.2.0"), unset, lacks), "1.2.0", "", ""},
	}, bare(t, fmt.Sprintf(rows, "")))
	expect(t, map[string]scenario{
		"the matrix names the kind": {objects(to11, unset, open), "1.1.0", "", ""},
		"the matrix is wrong":       {objects(to11, unset, lacks), "1.1.0", unknown, "--with pg"},
	}, bare(t, fmt.Sprintf(rows, ", kinds: [Lens]")))

	declared := strings.Replace(
		to11,
		"metadata: {",
		"metadata: {annotations: {"+installed.WithAnnotation+": pg=14}, ",
		1,
	)
	expect(t, map[string]scenario{
		"the version is given": {objects(declared, unset, lacks), "1.1.0", "does not support pg 14", ""},
	}, bare(t, fmt.Sprintf(rows, "")))

	dump, err := cluster.ReadDump(strings.NewReader(strings.Join(objects(declared, unset, lacks), "\n---\n")), "dump")
	must(t, err)
	inventory, err := dump.Inventory(t.Context(), []cluster.Package{bare(t, fmt.Sprintf(rows, ""))}, cluster.Options{})
	must(t, err)
	if got := inventory.Operators[0].State.Resources; len(got) != 1 || got[0].Stream != "14" {
		t.Errorf("a plan starts from %#v, want the version that was given", got)
	}
}

func TestAnotherKindsFieldDoesNotCount(t *testing.T) {
	const rows = `{schema: olmcompat/v1, package: lens, bundles: %q, image: "registry.example.com/lens:v{version}",
  selector: {defaultFrom: selector}, axes: [{name: pg, by: major, installs: true}],
  support: [{pg: "14..15", operator: "1.0"}, {pg: "15", operator: "1.1"}]}`
	backups := strings.NewReplacer("lenses", "backups", "Lens", "Backup", "size", "version").Replace(lensCRD)
	owner := strings.Replace(csvOf("1.0.0", ""), "owned: [",
		"owned: [{name: backups.lens.example.com, kind: Backup, version: v1}, ", 1)
	owner = strings.Replace(owner, "metadata: {", "status: {phase: Succeeded}, metadata: {namespace: ops, ", 1)
	to11, unset := subscribed("lens", "stable", "1.0.0", "1.1.0"), lens("a", "")
	const unknown = "cannot tell which pg runs: no resource sets spec.version"
	expect(t, map[string]scenario{
		"in the cluster's CRDs": {objects(to11, owner, unset, lensCRD, backups), "1.1.0", unknown, "--with pg"},
	}, bare(t, fmt.Sprintf(rows, "absent")))

	bundles := write(t, "bundles.json",
		renderedBundle(t, "1.0.0", owner, lensCRD, backups)+
			renderedBundle(t, "1.1.0", strings.ReplaceAll(owner, "1.0.0", "1.1.0"), lensCRD, backups))
	p, _, err := cluster.LoadPackage(t.Context(), bare(t, fmt.Sprintf(rows, bundles)).Matrix, cluster.LoadOptions{})
	must(t, err)
	expect(t, map[string]scenario{
		"in the bundle's CRDs": {objects(to11, owner, unset), "1.1.0", unknown, "--with pg"},
	}, p)
}
