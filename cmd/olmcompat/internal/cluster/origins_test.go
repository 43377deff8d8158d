package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// catalogImages starts a registry. In its images for OpenShift 4.19, the package demo has lost the channel stable.
func catalogImages(t *testing.T) (host string, opts cluster.Options) {
	server := registrytest.Start(t)
	whole, renamed := demo("stable: 1.0.0"), demo("fast: 1.0.0")
	for path, text := range map[string]string{
		"index:v4.18": whole, "index:v4.19": renamed, "index:k1.31": whole, "index:k1.32": renamed,
		"index:latest": whole, "renamed:latest": renamed, "other:latest": rendered("other", "stable: 1.0.0"),
	} {
		layer := registrytest.Layer(t, registrytest.Entry{Name: "configs/catalog.json", Text: text})
		server.Push(path, registrytest.Image(t, map[string]string{registry.ConfigsLabel: "/configs"}, layer))
	}
	pull := source.Options{Registry: source.Registry{Transport: server}}
	return server.Host, cluster.Options{OpenShift: openShift4(19), Pull: pull}
}

func TestEachSubscriptionIsJudgedInItsOwnCatalog(t *testing.T) {
	host, opts := catalogImages(t)
	const gone = "unsafe channel-gone/v4.19/4.19"
	cases := []struct{ source, image, template, want, inReason string }{
		{"community-operators", host + "/index:v4.18", "", gone, ""},
		{"fixed", host + "/index:latest", "", "safe", ""},
		{"templated", host + "/index:k1.31", host + "/index:k{kube_major_version}.{kube_minor_version}", gone, ""},
		{"by-patch", host + "/index:k1.31", host + "/index:k{kube_patch_version}", "unknown", "--catalog by-patch=REF"},
		{"by-hand", host + "/index:v4.18", "", "unknown", "--catalog by-hand=REF"},
		{"named", host + "/index:v4.18", "", "unsafe package-gone/v4.19/4.18", ""},
		{"not-pushed", host + "/absent:latest", "", "unknown", "CatalogSource openshift-marketplace/not-pushed"},
		{"address", "", "", "unknown", "has no image"},
	}
	var objects []string
	for i, c := range cases {
		objects = append(objects,
			fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, spec: {image: %q},
  metadata: {namespace: openshift-marketplace, name: %s, annotations: {olm.catalogImageTemplate: %q}}}`,
				c.image, c.source, c.template),
			strings.NewReplacer(
				"namespace: ops",
				fmt.Sprintf("namespace: n%d", i),
				"channel:",
				"sourceNamespace: openshift-marketplace, source: "+c.source+", channel:",
			).Replace(onFirstRelease))
	}
	opts.SourceCatalogs = map[string]string{"named": shop(t, demo("stable: 1.0.0"), "")}
	for i, s := range checkAll(t, opts, objects...).Subscriptions {
		expectEntry(t, s, cases[i].want, cases[i].inReason)
	}
}

func TestAClusterExtensionIsJudgedInTheCatalogThatItSelects(t *testing.T) {
	host, opts := catalogImages(t)
	catalog := func(name, image, spec string) string {
		return fmt.Sprintf(`{apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: %s},
  spec: {source: {image: {ref: "%s/%s"}}, %s}}`, name, host, image, spec)
	}
	whole := catalog("whole", "index:latest", "")
	const selectsWhole = "selector: {matchLabels: {olm.operatorframework.io/metadata.name: whole}}"
	for _, c := range []struct{ other, filter, want, inReason string }{
		{catalog("b", "other:latest", "priority: 9"), "", "safe", ""},
		{catalog("b", "renamed:latest", "priority: -9"), "", "safe", ""},
		{catalog("b", "renamed:latest", "priority: 9, availabilityMode: Unavailable"), "", "safe", ""},
		{catalog("b", "renamed:latest", "priority: 9"), selectsWhole, "safe", ""},
		{catalog("b", "renamed:latest", ""), "", "unknown", "at the same priority"},
		{catalog("b", "absent:latest", ""), "", "unknown", "ClusterCatalog b"},
		{catalog("openshift-community-operators", "index:v4.18", "priority: 9"), "", "unsafe channel-gone/v4.19/4.19", ""},
	} {
		object := strings.ReplaceAll(extension("1.0.0", "channels: [stable], "+c.filter), "lens", "demo")
		expectEntry(t, checkAll(t, opts, object, whole, c.other).Subscriptions[0], c.want, c.inReason)
	}
}

func TestALiveClusterWithoutAMatrix(t *testing.T) {
	s := safeServer()
	s.answers[olmAPI] = strings.Replace(s.answers[olmAPI], "[", "[{name: catalogsources, kind: CatalogSource}, ", 1)
	s.answers[olmAPI+"/subscriptions"] = strings.Replace(
		s.answers[olmAPI+"/subscriptions"],
		"channel:",
		"source: s, channel:",
		1,
	)
	s.answers[olmAPI+"/catalogsources"] = "403"
	s.answers[olmAPI+"/clusterserviceversions"] = `{apiVersion: operators.coreos.com/v1alpha1,
		kind: ClusterServiceVersionList}`
	s.answers["/version"] = "{gitVersion: v1.33.0}"
	live := s.connect(t)
	check := func(packages []cluster.Package, opts cluster.Options) *cluster.Report {
		report, err := live.Check(t.Context(), packages, opts)
		must(t, err)
		return report
	}
	// A check by a matrix needs no right to the CatalogSources.
	expectEntry(t, check([]cluster.Package{bare(t, lensMatrix)}, cluster.Options{}).Subscriptions[0], "safe", "")
	expectEntry(t, check(nil, cluster.Options{All: true}).Subscriptions[0], "unknown", "cannot list the CatalogSources")

	report := check(
		nil,
		cluster.Options{All: true, Catalog: write(t, "c.json", rendered("lens", "stable: 1.1.0 1.3.0"))},
	)
	expectEntry(t, report.Subscriptions[0], "safe", "")
	if must(t, live.Approve(t.Context(), report)); len(s.writes) > 0 {
		t.Errorf("a plan that no matrix vouches for was approved: %q", s.writes)
	}

	s.answers[olmAPI+"/catalogsources"] = "{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSourceList}"
	expectEntry(
		t,
		check(nil, cluster.Options{All: true}).Subscriptions[0],
		"unsafe stuck//",
		"CatalogSource ops/s does not exist",
	)
}
