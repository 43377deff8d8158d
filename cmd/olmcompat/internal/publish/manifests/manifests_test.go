package manifests

import (
	"fmt"
	"strings"
	"testing"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

const (
	catalogImage = "registry.example.com/catalog:v1"
	stableOnly   = `support: [{istio: "1.28", operator: "1.0..1.2"}, {istio: "1.30", operator: "1.3+"}]
streams: [{name: v1.2, operator: "1.3..2.0", istio: "1.27"}]`
)

func istio(minor int) map[string]string {
	return map[string]string{"istio": fmt.Sprintf("1.%d", minor)}
}

func build(t *testing.T, projects []*catalog.Project, opts Options, want ...string) *Result {
	t.Helper()
	if opts.Catalog == "" {
		opts.Catalog = catalogImage
	}
	result, err := Build(projects, opts)
	publishtest.Must(t, err)
	for _, part := range want {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(string(result.YAML), part) == absent {
			t.Errorf("%q (absent: %v) in:\n%s", part, absent, result.YAML)
		}
	}
	return result
}

func TestTheChannelForAnIstio(t *testing.T) {
	bundles := publishtest.Bundles(t, "meshlens")
	projects := publishtest.Load(t, "meshlens", bundles, publishtest.Support+`eol: "1.28"`)
	build(
		t,
		projects,
		Options{Versions: istio(29), OLM: graph.V0},
		"channel: stable-istio-1.29\n",
		"Automatic",
		"!startingCSV",
	)
	build(
		t,
		projects,
		Options{Versions: istio(30), OLM: graph.V1},
		"- stable-istio-1.30\n",
		"pollIntervalMinutes",
		"! version:",
	)
	publishtest.WantFindings(t, build(t, projects, Options{Versions: istio(28), OLM: graph.V0}).Warnings, "end of life")
	_, err := Build(projects, Options{Catalog: catalogImage, Versions: istio(3), OLM: graph.V0})
	publishtest.WantRefusal(t, err, "Istio 1.3 ", "choose one of 1.28, 1.29, 1.30")

	projects = publishtest.Load(
		t,
		"meshlens",
		bundles,
		strings.Replace(publishtest.Support, "{name: stable}", "{name: 'fast-{istio}', prereleases: true}", 1),
	)
	build(t, projects, Options{Versions: istio(29), OLM: graph.V0}, "channel: stable-istio-1.29\n")
}

func TestWithoutAnIstioChannelTheOperatorIsHeld(t *testing.T) {
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), stableOnly)
	build(
		t,
		projects,
		Options{Versions: istio(28), OLM: graph.V0},
		"channel: stable\n",
		"installPlanApproval: Manual",
		"startingCSV: meshlens.v1.2.0",
	)
	build(t, projects, Options{Versions: istio(28), OLM: graph.V1}, "version: 1.2.0\n")
	publishtest.WantFindings(
		t,
		build(t, projects, Options{Versions: istio(27), OLM: graph.V0}, "startingCSV: meshlens.v2.0.0").Warnings,
		"sets spec.version to v1.2",
	)
}

func TestTargetsAndDigests(t *testing.T) {
	projects := publishtest.Load(
		t,
		"meshlens",
		publishtest.Bundles(t, "meshlens"),
		publishtest.Support+`targets: [{name: v4.20}, {name: v4.16, operator: "..1.3"}]`,
	)
	build(t, projects, Options{Versions: istio(30), OLM: graph.V0}, "image: "+catalogImage+"\n")
	build(t, projects, Options{Versions: istio(29), OLM: graph.V0, Target: "v4.16"}, "image: "+catalogImage+"-v4.16\n")
	build(
		t,
		projects,
		Options{Versions: istio(29), OLM: graph.V1, Catalog: "registry.example.com/catalog:{target}"},
		"catalog:v4.20\n",
	)
	_, err := Build(projects, Options{Catalog: catalogImage, Versions: istio(30), OLM: graph.V0, Target: "v4.16"})
	publishtest.WantRefusal(t, err, "choose one of 1.28, 1.29")
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		build(
			t,
			projects,
			Options{
				Versions: istio(30),
				OLM:      olm,
				Catalog:  "registry.example.com/catalog@sha256:" + strings.Repeat("0", 64),
			},
			"!nterval",
		)
	}
}

func TestAChannelThatOLMv1CannotName(t *testing.T) {
	bundles := publishtest.Bundles(t, "meshlens")
	odd := strings.Replace(publishtest.Support, "stable-istio-", "Istio_", 1)
	projects := publishtest.Load(t, "meshlens", bundles, odd)
	build(t, projects, Options{Versions: istio(29), OLM: graph.V0}, "channel: Istio_1.29\n", "Automatic")
	publishtest.WantFindings(
		t,
		build(t, projects, Options{Versions: istio(29), OLM: graph.V1}, "!channels", "version: 2.0.0\n").Warnings,
		"cannot name the channel Istio_1.29",
	)

	projects = publishtest.Load(
		t,
		"meshlens",
		bundles,
		strings.Replace(odd, `{istio}"}`, `{istio}"}, {name: "with-{istio}"}`, 1),
	)
	build(t, projects, Options{Versions: istio(29), OLM: graph.V0}, "channel: Istio_1.29\n")
	build(t, projects, Options{Versions: istio(29), OLM: graph.V1}, "- with-1.29\n", "! version:")
}

func TestOLMv1GetsAnImageInFull(t *testing.T) {
	projects := publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), publishtest.Support)
	for given, want := range map[string]string{"localhost:5000/catalog": "localhost:5000/catalog:latest", "docker.io/catalog:v1": "docker.io/library/catalog:v1"} {
		build(t, projects, Options{Versions: istio(30), OLM: graph.V1, Catalog: given}, "ref: "+want+"\n")
	}
	for given, want := range map[string]string{
		"catalog:v1": "names no registry", "mesh/catalog": "names no registry", "[::1]:5000/catalog:v1": "cannot pull", "localhost:5000/catalog:" + strings.Repeat("a", 120): "at most 127",
	} {
		build(t, projects, Options{Versions: istio(30), OLM: graph.V0, Catalog: given}, given)
		_, err := Build(projects, Options{Versions: istio(30), OLM: graph.V1, Catalog: given})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", given, err, want)
		}
	}
}

func TestScratchNeedsAnOLMThatDoesWithoutACache(t *testing.T) {
	bundles := publishtest.Bundles(t, "meshlens")
	opts := Options{
		Catalog:  catalogImage,
		Versions: istio(30),
		OLM:      graph.V0,
		Scratch:  true,
	}
	projects := publishtest.Load(t, "meshlens", bundles, publishtest.Support)
	publishtest.WantFindings(t, build(t, projects, opts).Warnings, "OpenShift 4.20")
	onOldOpenShift := opts
	onOldOpenShift.Versions = map[string]string{"istio": "1.30", "openshift": "4.18"}
	_, err := Build(projects, onOldOpenShift)
	publishtest.WantRefusal(t, err, "OpenShift 4.18 cannot serve")

	projects = publishtest.Load(t, "meshlens", bundles, publishtest.Support+"targets: [v4.18, v4.19, v4.20]")
	if got := build(t, projects, opts, "catalogDir", "!cacheDir").Warnings; len(got) > 0 {
		t.Error(got)
	}
	opts.Target = "v4.19"
	_, err = Build(projects, opts)
	publishtest.WantRefusal(t, err, "OpenShift 4.19 cannot serve", "without --base scratch")
	opts.OLM = graph.V1
	build(t, projects, opts, "ClusterCatalog")
}

func TestSeveralPackagesFitOLMsOwnTypes(t *testing.T) {
	narrow := publishtest.Bundles(t, "other")
	publishtest.Replace(t, publishtest.CSV(t, narrow, "2.1.0"), "type: AllNamespaces", "type: MultiNamespace")
	projects := append(
		publishtest.Load(t, "meshlens", publishtest.Bundles(t, "meshlens"), publishtest.Support),
		publishtest.Load(t, "other", narrow, stableOnly)...)
	result := build(
		t,
		projects,
		Options{Versions: istio(30), OLM: graph.V0, Namespace: "mesh", Scratch: true},
		"targetNamespaces:\n    - mesh",
		"catalogDir: /configs",
	)
	documents := strings.Split(string(result.YAML), "---\n")[2:]
	types := []any{
		&v1alpha1.CatalogSource{},
		&operatorsv1.OperatorGroup{},
		&v1alpha1.Subscription{},
		&v1alpha1.Subscription{},
	}
	if len(documents) != len(types) {
		t.Fatalf("got:\n%s", result.YAML)
	}
	for i, into := range types {
		publishtest.Must(t, yaml.UnmarshalStrict([]byte(documents[i]), into))
	}
	build(
		t,
		projects,
		Options{Versions: istio(30), OLM: graph.V0, Namespace: "openshift-operators"},
		"!OperatorGroup",
		"!kind: Namespace",
	)
	publishtest.WantFindings(
		t,
		build(t, projects, Options{Versions: istio(30), OLM: graph.V1}).Warnings,
		"refuses to install other.v2.1.0: it does not support AllNamespaces",
	)
}
