package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	istioRows = "support: [{istio: 1.28..1.30, operator: 1.0..2.0}]\n"
	nextCRD   = "bundles/2.0.0/manifests/crd.yaml"
	nextCSV   = "bundles/2.0.0/manifests/lens.clusterserviceversion.yaml"
)

// lensProject has sound bundles of 1.0.0, 1.1.0 and 2.0.0, in folders.
func lensProject(t *testing.T, rows string) projecttest.Project {
	p := projecttest.New(t, "lens", rows)
	for _, v := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		p.Write("bundles/"+v+"/manifests/crd.yaml", lensCRD)
		p.Write("bundles/"+v+"/manifests/lens.clusterserviceversion.yaml", csvOf(v, ""))
		p.Write("bundles/"+v+"/metadata/annotations.yaml", `annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.manifests.v1: manifests/
  operators.operatorframework.io.bundle.metadata.v1: metadata/
  operators.operatorframework.io.bundle.package.v1: lens
  operators.operatorframework.io.bundle.channels.v1: stable
`)
	}
	return p
}

func requireSize(p projecttest.Project) {
	p.Replace(nextCRD, "spec: {type: object,", "spec: {type: object, required: [size],")
}

// tryCheck does what the command does, and returns any error on the way.
func tryCheck(p projecttest.Project, opts cluster.LoadOptions, objects ...string) (*cluster.Report, error) {
	m, err := matrix.Load(p.Path(projecttest.MatrixFile))
	if err != nil {
		return nil, err
	}
	loaded, _, err := cluster.LoadPackage(p.T.Context(), m, opts)
	if err != nil {
		return nil, err
	}
	dump, err := cluster.ReadDump(strings.NewReader(strings.Join(objects, "\n---\n")), "dump.yaml")
	if err != nil {
		return nil, err
	}
	return dump.Check(p.T.Context(), []cluster.Package{loaded}, cluster.Options{})
}

// expectAnswer also looks for each fragment in the report's text.
func expectAnswer(t *testing.T, report *cluster.Report, want upgrade.Answer, fragments ...string) {
	t.Helper()
	got := report.Subscriptions[0]
	if got.Answer != want || got.Safe != (want == upgrade.Safe) {
		t.Errorf("the answer is %s, want %s:\n%s", got.Answer, want, report)
	}
	for _, fragment := range fragments {
		if !strings.Contains(report.String(), fragment) {
			t.Errorf("want %q in\n%s", fragment, report)
		}
	}
}

func mustCheck(p projecttest.Project, opts cluster.LoadOptions, objects ...string) *cluster.Report {
	p.T.Helper()
	report, err := tryCheck(p, opts, objects...)
	p.Must(err)
	return report
}

// following is a Subscription with automatic approval, for which OLM has planned nothing.
func following(channel, installed, status string) string {
	return fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
  metadata: {namespace: ops, name: lens}, spec: {name: lens, channel: %s},
  status: {installedCSV: lens.v%s, currentCSV: lens.v%[2]s, %s}}`, channel, installed, status)
}

func csvStatus(release, status string) string {
	return fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
  metadata: {namespace: ops, name: lens.v%s}, spec: {version: %[1]s}, status: {%s}}`, release, status)
}

func operatorGroup(name, fields string) string {
	const format = "{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {namespace: ops, name: %s}, %s}"
	return fmt.Sprintf(format, name, fields)
}

func crdStoring(versions string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: lenses.lens.example.com}, spec: {group: lens.example.com, names: {kind: Lens}},
  status: {storedVersions: [` + versions + `]}}`
}

func openShift(release string) string {
	return `{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version},
  status: {desired: {version: ` + release + `}}}`
}

func withConditions(extension, conditions string) string {
	return strings.NewReplacer("status: {", "status: {conditions: ["+conditions+"], ",
		"{name: lens}", "{name: lens, generation: 2}").Replace(extension)
}

const failedPlan = `{apiVersion: operators.coreos.com/v1alpha1, kind: InstallPlan, metadata: {namespace: ops, name: plan},
  spec: {approved: true, clusterServiceVersionNames: [lens.v1.1.0]},
  status: {phase: Failed, conditions: [{type: Installed, status: "False", message: "no\n room"}]}}`

func TestCheckBelievesTheCluster(t *testing.T) {
	atFirst, atHead := following("stable", "1.0.0", ""), following("stable", "2.0.0", "")
	condition := func(fields string) string { return following("stable", "1.0.0", "conditions: [{"+fields+"}]") }
	const gateway = `{apiVersion: apps/v1, kind: Deployment,
  metadata: {namespace: openshift-ingress, name: istiod-openshift-gateway},
  spec: {template: {spec: {containers: [{name: discovery, image: "example.com/pilot:1.26.8"}]}}}}`
	const sailGateway = `{apiVersion: sailoperator.io/v1, kind: Istio, metadata: {name: openshift-gateway},
  spec: {namespace: openshift-ingress, version: v1.26.8}}`
	for name, c := range map[string]struct {
		objects []string
		want    upgrade.Answer
		says    string
	}{
		"nothing wrong":          {objects(atFirst, lens("a", "size: 1"), crdStoring("v1")), upgrade.Safe, "2.0.0, safe"},
		"a resource":             {objects(atFirst, lens("a", "")), upgrade.Unsafe, "Lens app/a does not fit"},
		"a stored version":       {objects(atFirst, crdStoring("v1beta1, v1")), upgrade.Unsafe, "migrate what is stored as v1beta1"},
		"a damaged CRD":          {objects(atFirst, crdStoring("[v1]")), upgrade.Unknown, "cannot read the CRD of Lens"},
		"failed resolution":      {objects(condition("type: ResolutionFailed, status: 'True', message: no way")), upgrade.Unsafe, "no way"},
		"mended resolution":      {objects(condition("type: ResolutionFailed, status: 'False'")), upgrade.Safe, ""},
		"failed unpacking":       {objects(condition("type: BundleUnpackFailed, status: 'True'")), upgrade.Unsafe, "BundleUnpackFailed"},
		"a plan's condition":     {objects(condition("type: InstallPlanFailed, status: 'True'")), upgrade.Unsafe, "InstallPlanFailed"},
		"a failed CSV":           {objects(atHead, csvStatus("2.0.0", "phase: Failed, reason: OwnerConflict")), upgrade.Unsafe, "OwnerConflict"},
		"a pending CSV":          {objects(atHead, csvStatus("2.0.0", "phase: Pending, reason: RequirementsNotMet")), upgrade.Unknown, "will start"},
		"a failed next CSV":      {objects(subscribed("lens", "stable", "1.0.0", "2.0.0"), csvStatus("2.0.0", "phase: Failed")), upgrade.Unsafe, "lens.v2.0.0 has failed"},
		"a failed plan":          {objects(following("stable", "1.0.0", "installPlanRef: {name: plan}"), failedPlan), upgrade.Unsafe, "plan has failed: no room"},
		"without a reference":    {objects(atFirst, failedPlan), upgrade.Unsafe, "delete InstallPlan plan"},
		"an old failed plan":     {objects(atHead, failedPlan), upgrade.Safe, ""},
		"a missing channel":      {objects(following("alpha", "1.0.0", "")), upgrade.Unsafe, "switch to channel stable"},
		"an OperatorGroup":       {objects(atFirst, operatorGroup("a", "spec: {}")), upgrade.Safe, ""},
		"of another kind":        {objects(atFirst, operatorGroup("a", "spec: {targetNamespaces: [ops]}")), upgrade.Unsafe, "does not support OwnNamespace"},
		"with a selector":        {objects(atFirst, operatorGroup("a", "spec: {selector: {}}, status: {namespaces: [a, b]}")), upgrade.Unsafe, "MultiNamespace"},
		"two of them":            {objects(atHead, operatorGroup("a", "spec: {}"), operatorGroup("b", "spec: {}")), upgrade.Unsafe, "2 OperatorGroups"},
		"OpenShift's istiod":     {objects(atFirst, gateway, sailGateway), upgrade.Safe, "works with Istio 1.29.1;"},
		"the user's look-alike":  {objects(atFirst, strings.Replace(gateway, "openshift-ingress", "mine", 1)), upgrade.Unsafe, "Istio 1.26.8"},
		"v1 retries":             {objects(withConditions(extension("2.0.0", ""), "{type: Progressing, reason: Retrying, message: no rights}")), upgrade.Unsafe, "no rights"},
		"v1 did so before":       {objects(withConditions(extension("2.0.0", ""), "{type: Progressing, reason: Retrying, observedGeneration: 1}")), upgrade.Safe, ""},
		"v1, pinned, no channel": {objects(extension("2.0.0", "version: 2.0.0, channels: [alpha]")), upgrade.Unsafe, `no channel "alpha"`},
	} {
		t.Run(name, func(t *testing.T) {
			p := lensProject(t, istioRows)
			requireSize(p)
			expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, append(c.objects, istiod("1.29.1"))...), c.want, c.says)
		})
	}
}

func TestAStrandedReleaseIsNotSafe(t *testing.T) {
	p := lensProject(t, istioRows+"channels: [{name: stable, operator: 1.1+, jumps: none}, {name: all}]\n")
	report := mustCheck(p, cluster.LoadOptions{}, following("stable", "1.0.0", ""), istiod("1.29.1"))
	expectAnswer(t, report, upgrade.Unsafe, "1.0.0, supported", "ranges over 1.0.0", "switch to channel all")
}

func TestAnUnreadableBundleIsNotSafe(t *testing.T) {
	p := lensProject(t, istioRows)
	requireSize(p)
	dump := objects(extension("1.0.0", "channels: [stable]"), istiod("1.29.1"))
	expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, dump...), upgrade.Unsafe, "OLM v1 refuses")

	p.Replace(nextCRD, "          properties:", "          description: a slip: of the pen\n          properties:")
	report, err := tryCheck(p, cluster.LoadOptions{}, dump...)
	if err == nil && report.Safe() || !strings.Contains(fmt.Sprint(report, err), "crd.yaml") {
		t.Errorf("want the file named and nothing safe, got %v and\n%s", err, report)
	}
}

func TestBundlesThatAreAllUnreadableAreNotJustAbsent(t *testing.T) {
	p := lensProject(t, istioRows)
	for _, v := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		p.Write("bundles/"+v+"/metadata/annotations.yaml", "x: [")
	}
	dump := objects(subscribed("lens", "stable", "1.0.0", "2.0.0"), istiod("1.29.1"), lens("a", ""))
	if _, err := tryCheck(p, cluster.LoadOptions{}, dump...); !strings.Contains(fmt.Sprint(err), "annotations.yaml") {
		t.Errorf("got %v, want an error that names the file", err)
	}
	p.Must(os.RemoveAll(p.Path("bundles")))
	expectAnswer(
		t,
		mustCheck(p, cluster.LoadOptions{}, dump...),
		upgrade.Unknown,
		"whether Lens app/a fits",
		"--releases",
	)
	byMatrixAlone := cluster.LoadOptions{Releases: version.All()}
	expectAnswer(t, mustCheck(p, byMatrixAlone, dump...), upgrade.Safe, "unchecked  the manifests of 2.0.0")
}

// writeCatalogs writes each target's catalog in the csv form, and returns the options to use only those.
func writeCatalogs(p projecttest.Project, targets ...string) cluster.LoadOptions {
	for _, target := range targets {
		built, err := p.Load().BuildTarget(target)
		p.Must(err)
		var text strings.Builder
		p.Must(fbc.Write(&text, built.Catalog, fbc.YAML))
		p.Write(filepath.Join("catalogs", target, "lens", "catalog.yaml"), text.String())
	}
	return cluster.LoadOptions{Catalog: p.Path("catalogs"), Releases: version.All()}
}

func TestTheCatalogIsTheClustersOwn(t *testing.T) {
	p := lensProject(t, istioRows+"targets: [{name: v4.18, operator: 1.0..1.1}, {name: v4.19}]\n")
	dump := objects(following("stable", "1.0.0", ""), istiod("1.29.1"))
	for _, opts := range []cluster.LoadOptions{{}, writeCatalogs(p, "v4.18", "v4.19")} {
		expectAnswer(t, mustCheck(p, opts, dump...), upgrade.Safe, "2.0.0, safe")
		expectAnswer(t, mustCheck(p, opts, append(dump, openShift("4.18.7"))...), upgrade.Safe, "1.1.0, safe")
		expectAnswer(t, mustCheck(p, opts, append(dump, openShift("4.17.1"))...), upgrade.Unknown, "for OpenShift 4.17")
		opts.Target = "v4.19"
		expectAnswer(t, mustCheck(p, opts, append(dump, openShift("4.18.7"))...), upgrade.Safe, "2.0.0, safe")
	}
}

func TestAChannelEntryWithoutAReadableBundleIsNotPassedOver(t *testing.T) {
	p := lensProject(t, "support: [{istio: 1.28..1.30, operator: 1.0..1.1}, {istio: '1.30', operator: '2.0'}]\n"+
		"targets: [v4.19]\n")
	opts, dump := writeCatalogs(p, "v4.19"), objects(following("stable", "1.1.0", ""), istiod("1.29.1"))
	expectAnswer(t, mustCheck(p, opts, dump...), upgrade.Unsafe, "2.0.0 does not support")
	p.Replace("catalogs/v4.19/lens/catalog.yaml", "version: 2.0.0", "version: two")
	report, err := tryCheck(p, opts, dump...)
	if err == nil && report.Safe() || !strings.Contains(fmt.Sprint(report, err), "lens.v2.0.0") {
		t.Errorf("want the bundle named and nothing safe, got %v and\n%s", err, report)
	}
}

func TestTheClustersKubernetesCountsWithoutRowsForIt(t *testing.T) {
	p := lensProject(t, istioRows)
	p.Replace(nextCSV, "displayName:", "minKubeVersion: 1.32.0, displayName:")
	dump := objects(following("stable", "1.0.0", ""), istiod("1.29.1"))
	const node = "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.31.2}}}"
	expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, append(dump, openShift("4.19.0"))...), upgrade.Safe)
	for _, older := range []string{node, openShift("4.18.7")} {
		expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, append(dump, older)...), upgrade.Unsafe, "minKubeVersion")
	}
}

func TestMissingManifestsMatterWhereOLMWillCheckThem(t *testing.T) {
	p := lensProject(t, istioRows+"targets: [v4.19]\n")
	opts, istio := writeCatalogs(p, "v4.19"), istiod("1.29.1")
	expectAnswer(t, mustCheck(p, opts, following("stable", "1.0.0", ""), istio), upgrade.Safe, "unchecked")
	expectAnswer(
		t,
		mustCheck(p, opts, following("stable", "1.0.0", ""), istio, lens("a", "")),
		upgrade.Unknown,
		"Lens app/a fits",
	)
	expectAnswer(t, mustCheck(p, opts, extension("1.0.0", ""), istio), upgrade.Unknown, "check with the bundles")
}

func TestAMatrixWithoutRowsAsksNothingOfIstio(t *testing.T) {
	p := lensProject(t, "")
	for _, other := range []string{lens("a", ""), istiod("latest")} {
		report := mustCheck(p, cluster.LoadOptions{}, following("stable", "1.0.0", ""), other)
		expectAnswer(t, report, upgrade.Safe)
		if strings.Contains(report.String(), "Istio") || report.Istio != nil {
			t.Errorf("it speaks of Istio:\n%s", report)
		}
	}
}
