package cluster_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const lensMatrix = `
schema: olmcompat/v1
package: lens
bundles: absent
image: registry.example.com/lens:v{version}
support:
  - {istio: "1.20", operator: "1.0..1.1"}
  - {istio: "1.21", operator: "1.1..1.3"}
  - {istio: "1.22.2..1.22", operator: "1.3+"}
streams:
  - {name: v1.0, operator: "1.1..1.3", istio: "1.20..1.21"}
  - {name: v1.3, operator: "2.0+", istio: "1.21..1.22"}
avoid: [{operator: "1.3.1", note: Loses data.}]
gates: [{to: "2.0+", from: "1.3+"}]
channels: [{name: stable}, {name: "istio-{istio}"}]
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bare(t testing.TB, text string) cluster.Package {
	t.Helper()
	m, err := matrix.Parse([]byte(text), "matrix.yaml")
	must(t, err)
	return cluster.Package{Matrix: m}
}

// csvOf returns the manifest of a CSV that owns the kind Lens.
func csvOf(version, annotations string) string {
	return fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
  metadata: {name: lens.v%[1]s, annotations: {%[2]s}},
  spec: {version: %[1]s, displayName: Lens, installModes: [%[3]s],
    customresourcedefinitions: {owned: [{name: lenses.lens.example.com, kind: Lens, version: v1}]},
    install: {strategy: deployment, spec: {deployments: [{name: lens, spec: {selector: {matchLabels: {app: lens}},
      template: {metadata: {labels: {app: lens}}, spec: {containers: [{name: a, image: example.com/a:v1}]}}}}]}}}}
`, version, annotations, allNamespaces)
}

const (
	allNamespaces = "{type: AllNamespaces, supported: true}"
	lensCRD       = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lenses.lens.example.com}
spec:
  group: lens.example.com
  scope: Namespaced
  names: {kind: Lens, plural: lenses}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}}}
`
)

// withBundles is the lens package as LoadPackage gives it.
func withBundles(t *testing.T) cluster.Package {
	t.Helper()
	return withAnnotatedBundles(t, func(string) string { return "" })
}

// renderedBundle returns a release of the lens package as a catalog has it, with its manifests.
func renderedBundle(t *testing.T, version string, manifests ...string) string {
	t.Helper()
	var objects strings.Builder
	for _, manifest := range manifests {
		data, err := yaml.YAMLToJSON([]byte(manifest))
		must(t, err)
		fmt.Fprintf(&objects, `, {"type": "olm.bundle.object", "value": {"data": %q}}`,
			base64.StdEncoding.EncodeToString(data))
	}
	return fmt.Sprintf(`{"schema": "olm.bundle", "package": "lens", "name": "lens.v%[1]s",
		"image": "registry.example.com/lens:v%[1]s", "properties": [
		{"type": "olm.package", "value": {"packageName": "lens", "version": %[1]q}},
		{"type": "olm.gvk", "value": {"group": "lens.example.com", "kind": "Lens", "version": "v1"}}%s]}
`, version, &objects)
}

func withAnnotatedBundles(t *testing.T, annotationsOf func(version string) string) cluster.Package {
	t.Helper()
	var bundles strings.Builder
	for _, v := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.3.1", "2.0.0"} {
		bundles.WriteString(renderedBundle(t, v, csvOf(v, annotationsOf(v)), lensCRD))
	}
	m := bare(t, lensMatrix).Matrix
	m.Bundles[0].Ref = write(t, "bundles.json", bundles.String())
	p, warnings, err := cluster.LoadPackage(t.Context(), m, cluster.LoadOptions{})
	if err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	return p
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func check(t *testing.T, packages []cluster.Package, objects ...string) *cluster.Report {
	t.Helper()
	dump, err := cluster.ReadDump(strings.NewReader(strings.Join(objects, "\n---\n")), "dump.yaml")
	must(t, err)
	report, err := dump.Check(t.Context(), packages, cluster.Options{})
	must(t, err)
	return report
}

// subscribed is a Subscription with manual approval, and a waiting plan if next is set.
func subscribed(pkg, channel, installed, next string, others ...string) string {
	status := fmt.Sprintf("installedCSV: %s.v%s", pkg, installed)
	if installed == "" {
		status = "state: UpgradePending"
	}
	plan := ""
	if next != "" {
		status += fmt.Sprintf(", currentCSV: %s.v%s, installPlanRef: {name: plan}", pkg, next)
		names := append([]string{pkg + ".v" + next}, others...)
		slices.Sort(names)
		plan = fmt.Sprintf(`
---
{apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, metadata: {namespace: ops, name: plan, resourceVersion: "7"},
  spec: {approved: false, clusterServiceVersionNames: [%s]}, status: {phase: RequiresApproval}}`, strings.Join(names, ", "))
	}
	return fmt.Sprintf(
		`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {namespace: ops, name: %[1]s},
  spec: {name: %[1]s, channel: %s, installPlanApproval: Manual}, status: {%s}}`,
		pkg,
		channel,
		status,
	) + plan
}

func automatic(subscription string) string {
	return strings.Replace(subscription, "Manual", "Automatic", 1)
}

func istiod(tag string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: istio-system, name: istiod-%[1]s},
  spec: {template: {spec: {containers: [{name: discovery, image: "registry.example.com/pilot:%[1]s"}]}}}}`, tag)
}

func lens(name, spec string) string {
	return fmt.Sprintf(
		`{apiVersion: lens.example.com/v1, kind: Lens, metadata: {namespace: app, name: %s}, spec: {%s}}`,
		name,
		spec,
	)
}

func sail(kind, version string) string {
	return fmt.Sprintf(
		`{apiVersion: sailoperator.io/v1, kind: %s, metadata: {name: %s}, spec: {version: %[2]s}}`,
		kind,
		version,
	)
}

func extension(installed, filter string) string {
	return fmt.Sprintf(`{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: lens},
  spec: {source: {sourceType: Catalog, catalog: {packageName: lens, %s}}}, status: {install: {bundle: {name: lens.v%[2]s, version: %[2]s}}}}`, filter, installed)
}
