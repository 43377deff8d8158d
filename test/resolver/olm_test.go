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

// How a walk ends, in the words of testdata/olm-answers.
const (
	endSettled  = "settled"
	endError    = "error"
	endLoop     = "loop"
	endRejected = "catalog-rejected"
)

// subscriber is a Subscription and what it has installed, if anything.
type subscriber struct {
	Package, Channel, StartingCSV string
	Installed                     installed
}

type installed struct{ Name, Version string }

// walk is every CSV that OLM installs for a subscriber, and why it stops.
type walk struct {
	Names    []string `json:"names"`
	Versions []string `json:"sequence"`
	End      string   `json:"end"`
}

// olm is the real resolver, wired as the catalog operator wires it.
type olm struct {
	t                   *testing.T
	log                 *logrus.Logger
	lister              operatorlister.OperatorLister
	entries             olmcache.OperatorCacheProvider
	client              *fake.Clientset
	subscriptions, csvs cache.Indexer
}

func startOLM(t *testing.T, catalog fs.FS) (*olm, error) {
	t.Helper()
	served, err := serve(t, catalog)
	if err != nil {
		return nil, err
	}
	o := &olm{
		t: t, log: logrus.New(), lister: operatorlister.NewLister(), client: fake.NewSimpleClientset(),
		subscriptions: newIndexer(), csvs: newIndexer(),
	}
	o.log.SetOutput(io.Discard)

	sources, groups := newIndexer(), newIndexer()
	must(t, sources.Add(&v1alpha1.CatalogSource{ObjectMeta: named(sourceName)}))
	must(t, groups.Add(&operatorsv1.OperatorGroup{ObjectMeta: named("group")}))
	o.lister.OperatorsV1().RegisterOperatorGroupLister(metav1.NamespaceAll, v1listers.NewOperatorGroupLister(groups))
	alpha := o.lister.OperatorsV1alpha1()
	alpha.RegisterCatalogSourceLister(metav1.NamespaceAll, listers.NewCatalogSourceLister(sources))
	alpha.RegisterSubscriptionLister(metav1.NamespaceAll, listers.NewSubscriptionLister(o.subscriptions))
	alpha.RegisterClusterServiceVersionLister(metav1.NamespaceAll, listers.NewClusterServiceVersionLister(o.csvs))

	provider := olmresolver.SourceProviderFromRegistryClientProvider(served, alpha.CatalogSourceLister(), o.log)
	o.entries = olmresolver.NewOperatorCacheProvider(o.lister, o.client, provider, o.log)
	return o, nil
}

func newIndexer() cache.Indexer {
	return cache.NewIndexer(
		cache.MetaNamespaceKeyFunc,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
	)
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: namespace} }

// walk resolves, installs the answer and resolves again until nothing moves.
func (o *olm) walk(s subscriber) walk {
	o.t.Helper()
	result := walk{Names: []string{}, Versions: []string{}, End: endSettled}
	visited := []string{s.Installed.Name}
	for {
		next, err := o.next(s)
		if err != nil {
			o.t.Logf("%+v: %v", s, err)
			result.End = endError
		}
		if next.Name == "" {
			return result
		}
		result.Names, result.Versions = append(result.Names, next.Name), append(result.Versions, next.Version)
		if slices.Contains(visited, next.Name) {
			result.End = endLoop
			return result
		}
		visited, s.Installed = append(visited, next.Name), next
	}
}

// next is one resolution. It returns no name if OLM would install nothing.
func (o *olm) next(s subscriber) (installed, error) {
	o.t.Helper()
	subscription := o.enter(s)
	subscriptions := o.client.OperatorsV1alpha1().Subscriptions(namespace)
	_, err := subscriptions.Create(o.t.Context(), subscription, metav1.CreateOptions{})
	must(o.t, err)
	defer func() { must(o.t, subscriptions.Delete(o.t.Context(), subscription.Name, metav1.DeleteOptions{})) }()

	_, lookups, updated, err := olmresolver.NewOperatorStepResolver(o.lister, o.client, "global", o.entries, o.log).
		ResolveSteps(namespace)
	if err != nil || len(updated) == 0 {
		return installed{}, err
	}
	name := updated[0].Status.CurrentCSV
	i := slices.IndexFunc(lookups, func(l v1alpha1.BundleLookup) bool { return l.Identifier == name })
	if i < 0 {
		o.t.Fatalf("OLM chose %s but does not unpack it", name)
	}
	return installed{Name: name, Version: o.versionIn(lookups[i].Properties)}, nil
}

// enter makes the subscriber the only thing in the namespace.
func (o *olm) enter(s subscriber) *v1alpha1.Subscription {
	subscription := &v1alpha1.Subscription{
		ObjectMeta: named("sub"),
		Spec: &v1alpha1.SubscriptionSpec{
			CatalogSource: sourceName, CatalogSourceNamespace: namespace,
			Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV,
		},
		Status: v1alpha1.SubscriptionStatus{InstalledCSV: s.Installed.Name, CurrentCSV: s.Installed.Name},
	}
	must(o.t, o.subscriptions.Update(subscription))
	must(o.t, o.csvs.Replace(nil, ""))
	if s.Installed.Name == "" {
		return subscription
	}
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: named(s.Installed.Name)}
	csv.Spec.Version.Version = semver.MustParse(s.Installed.Version)
	csv.Status.Phase = v1alpha1.CSVPhaseSucceeded
	csv.Annotations = map[string]string{projection.PropertiesAnnotationKey: fmt.Sprintf(
		`{"properties":[{"type":"olm.package","value":{"packageName":%q,"version":%q}}]}`,
		s.Package,
		s.Installed.Version,
	)}
	must(o.t, o.csvs.Add(csv))
	return subscription
}

func (o *olm) versionIn(annotation string) string {
	properties, err := projection.PropertyListFromPropertiesAnnotation(annotation)
	must(o.t, err)
	var release struct{ Version string }
	for _, property := range properties {
		if property.Type == "olm.package" {
			must(o.t, json.Unmarshal([]byte(property.Value), &release))
		}
	}
	return release.Version
}
