package resolver

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned/fake"
	v1listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1"
	listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	olmresolver "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	olmcache "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/projection"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorlister"
	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

const (
	namespace  = "operators"
	sourceName = "catalog"
)

// These are the ways in which an upgradePath ends, in the words of testdata/olm-answers.
const (
	endSettled  = "settled"
	endError    = "error"
	endLoop     = "loop"
	endRejected = "catalog-rejected"
)

// subscriber is a Subscription and what it has installed, if anything.
type subscriber struct {
	Package, Channel, StartingCSV string
	Installed                     installedCSV
}

type installedCSV struct{ Name, Version string }

// upgradePath is every CSV that OLM installs for a subscriber, and why it stops.
type upgradePath struct {
	Names    []string `json:"names"`
	Versions []string `json:"sequence"`
	End      string   `json:"end"`
}

// resolver is OLM v0's real resolver, wired up as the catalog operator does it, but with in-memory
// listers in place of a cluster.
type resolver struct {
	t                   *testing.T
	log                 *logrus.Logger
	lister              operatorlister.OperatorLister
	entries             olmcache.OperatorCacheProvider
	client              *fake.Clientset
	subscriptions, csvs cache.Indexer
}

// startResolver serves a catalog to a new resolver. It returns an error if opm refuses the catalog.
func startResolver(t *testing.T, catalog fs.FS) (*resolver, error) {
	t.Helper()
	served, err := serve(t, catalog)
	if err != nil {
		return nil, err
	}
	r := &resolver{
		t: t, log: logrus.New(), lister: operatorlister.NewLister(), client: fake.NewSimpleClientset(),
		subscriptions: newIndexer(), csvs: newIndexer(),
	}
	r.log.SetOutput(io.Discard)

	sources, groups := newIndexer(), newIndexer()
	must(t, sources.Add(&v1alpha1.CatalogSource{ObjectMeta: objectMeta(sourceName)}))
	must(t, groups.Add(&operatorsv1.OperatorGroup{ObjectMeta: objectMeta("group")}))
	r.lister.OperatorsV1().RegisterOperatorGroupLister(metav1.NamespaceAll, v1listers.NewOperatorGroupLister(groups))
	alpha := r.lister.OperatorsV1alpha1()
	alpha.RegisterCatalogSourceLister(metav1.NamespaceAll, listers.NewCatalogSourceLister(sources))
	alpha.RegisterSubscriptionLister(metav1.NamespaceAll, listers.NewSubscriptionLister(r.subscriptions))
	alpha.RegisterClusterServiceVersionLister(metav1.NamespaceAll, listers.NewClusterServiceVersionLister(r.csvs))

	provider := olmresolver.SourceProviderFromRegistryClientProvider(served, alpha.CatalogSourceLister(), r.log)
	r.entries = olmresolver.NewOperatorCacheProvider(r.lister, r.client, provider, r.log)
	return r, nil
}

func newIndexer() cache.Indexer {
	indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	return cache.NewIndexer(cache.MetaNamespaceKeyFunc, indexers)
}

func objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace}
}

// follow resolves, installs the answer and resolves again until nothing moves.
func (r *resolver) follow(s subscriber) upgradePath {
	r.t.Helper()
	result := upgradePath{Names: []string{}, Versions: []string{}, End: endSettled}
	visited := []string{s.Installed.Name}
	for {
		next, err := r.resolve(s)
		if err != nil {
			r.t.Logf("%+v: %v", s, err)
			result.End = endError
		}
		if next.Name == "" {
			return result
		}
		result.Names = append(result.Names, next.Name)
		result.Versions = append(result.Versions, next.Version)
		if slices.Contains(visited, next.Name) {
			result.End = endLoop
			return result
		}
		visited = append(visited, next.Name)
		s.Installed = next
	}
}

// resolve runs one resolution, and returns what OLM would install. The name is empty if that is nothing.
func (r *resolver) resolve(s subscriber) (installedCSV, error) {
	r.t.Helper()
	subscription := r.resetNamespace(s)
	subscriptions := r.client.OperatorsV1alpha1().Subscriptions(namespace)
	_, err := subscriptions.Create(r.t.Context(), subscription, metav1.CreateOptions{})
	must(r.t, err)
	defer func() { must(r.t, subscriptions.Delete(r.t.Context(), subscription.Name, metav1.DeleteOptions{})) }()

	steps := olmresolver.NewOperatorStepResolver(r.lister, r.client, "global", r.entries, r.log)
	_, lookups, updated, err := steps.ResolveSteps(namespace)
	if err != nil || len(updated) == 0 {
		return installedCSV{}, err
	}
	name := updated[0].Status.CurrentCSV
	i := slices.IndexFunc(lookups, func(l v1alpha1.BundleLookup) bool { return l.Identifier == name })
	if i < 0 {
		r.t.Fatalf("OLM chose %s but does not unpack it", name)
	}
	return installedCSV{Name: name, Version: r.versionIn(lookups[i].Properties)}, nil
}

// resetNamespace makes the subscriber the only thing in the namespace.
func (r *resolver) resetNamespace(s subscriber) *v1alpha1.Subscription {
	subscription := &v1alpha1.Subscription{
		ObjectMeta: objectMeta("sub"),
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: sourceName, CatalogSourceNamespace: namespace,
			Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
		},
		Status: v1alpha1.SubscriptionStatus{InstalledCSV: s.Installed.Name, CurrentCSV: s.Installed.Name},
	}
	must(r.t, r.subscriptions.Update(subscription))
	must(r.t, r.csvs.Replace(nil, ""))
	if s.Installed.Name == "" {
		return subscription
	}
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: objectMeta(s.Installed.Name)}
	csv.Spec.Version.Version = semver.MustParse(s.Installed.Version)
	csv.Status.Phase = v1alpha1.CSVPhaseSucceeded
	const properties = `{"properties":[{"type":"olm.package","value":{"packageName":%q,"version":%q}}]}`
	csv.Annotations = map[string]string{
		projection.PropertiesAnnotationKey: fmt.Sprintf(properties, s.Package, s.Installed.Version),
	}
	must(r.t, r.csvs.Add(csv))
	return subscription
}

// versionIn returns the version in a bundle's annotation of properties.
func (r *resolver) versionIn(annotation string) string {
	properties, err := projection.PropertyListFromPropertiesAnnotation(annotation)
	must(r.t, err)
	var release struct{ Version string }
	for _, property := range properties {
		if property.Type == "olm.package" {
			must(r.t, json.Unmarshal([]byte(property.Value), &release))
		}
	}
	return release.Version
}
