package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var (
	catalogSourceKind  = kube.Kind{Group: installed.OLMGroup, Name: "CatalogSource"}
	clusterCatalogKind = kube.Kind{Group: olmV1Group, Name: "ClusterCatalog"}
)

const (
	// templateAnnotation makes OLM v0 rewrite a CatalogSource's image for the cluster's Kubernetes.
	templateAnnotation = "olm.catalogImageTemplate"
	// catalogNameLabel is put on every ClusterCatalog by catalogd, so that a selector can name one.
	catalogNameLabel = "olm.operatorframework.io/metadata.name"
)

// defaultSources names the CatalogSources whose tag OpenShift moves to its own version. Its ClusterCatalogs
// have the same names, after "openshift-".
var defaultSources = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// origin is a CatalogSource or a ClusterCatalog.
type origin struct {
	kind, namespace, name string
	image, template       string
	priority              int
	labels                labels.Set
	// missing says why the object could not be read, or is nil.
	missing error
	// isAbsent is true if it is known not to exist.
	isAbsent bool
	// named is the catalog that the user has given in its place, or "".
	named string
	// source is set once its catalogs have been opened.
	source *Source
}

func (o *origin) String() string { return kube.Describe(o.kind, o.namespace, o.name) }

// imageOn returns the image that the cluster has on an OpenShift, given the one that it runs today.
func (o *origin) imageOn(today, openShift version.Minor) (string, error) {
	isDefault := o.namespace == "openshift-marketplace" && slices.Contains(defaultSources, o.name) ||
		o.kind == clusterCatalogKind.Name && slices.ContainsFunc(defaultSources, func(name string) bool {
			return o.name == "openshift-"+name
		})
	pattern := catalogs.Pattern(o.image)
	switch {
	case o.missing != nil:
		return "", o.askForCatalog(o.missing.Error())
	case o.image != "" && openShift == today:
		return o.image, nil
	case o.template != "":
		return o.fillTemplate(openShift)
	case o.image == "":
		return "", o.askForCatalog(o.String() + " has no image")
	case pattern == o.image:
		return o.image, nil // Nothing changes it when the cluster is upgraded.
	case isDefault:
		return strings.ReplaceAll(pattern, "{target}", targetName(openShift)), nil
	}
	const format = "%s has the image %s, and nothing says which it will have then, as OpenShift leaves it alone"
	return "", o.askForCatalog(fmt.Sprintf(format, o, o.image))
}

func (o *origin) fillTemplate(openShift version.Minor) (string, error) {
	image := o.template
	if kubernetes := platform.OpenShift(openShift).Kubernetes; !kubernetes.IsZero() {
		image = strings.NewReplacer(
			"{kube_major_version}", strconv.FormatUint(kubernetes.Minor().Major, 10),
			"{kube_minor_version}", strconv.FormatUint(kubernetes.Minor().Minor, 10),
		).Replace(image)
	}
	if strings.Contains(image, "{") {
		return "", o.askForCatalog(fmt.Sprintf("the %s of %s cannot be filled in: %s", templateAnnotation, o, image))
	}
	return image, nil
}

func (o *origin) askForCatalog(why string) error {
	if o.name == "" {
		return errors.New(why + " (--catalog names a catalog)")
	}
	return fmt.Errorf("%s (--catalog %s=REF names its catalog)", why, o.name)
}

// targetName returns the name that the catalog of an OpenShift goes by, or "" for any other Kubernetes.
func targetName(openShift version.Minor) string {
	if openShift == (version.Minor{}) {
		return ""
	}
	return "v" + openShift.String()
}

// openShiftName returns an OpenShift's version, or "" for any other Kubernetes.
func openShiftName(openShift version.Minor) string {
	return strings.TrimPrefix(targetName(openShift), "v")
}

// originList holds a cluster's CatalogSources and ClusterCatalogs.
type originList struct {
	opts Options
	// isLive is false for a dump, which may have left objects out.
	isLive bool
	// sources is keyed by namespace and name. It also gets those that a Subscription names in vain.
	sources         map[[2]string]*origin
	clusterCatalogs []*origin
	// sourcesErr and clusterCatalogsErr say why either kind could not be listed.
	sourcesErr, clusterCatalogsErr error
	// usedNames holds the keys of [Options.SourceCatalogs] that name an origin.
	usedNames map[string]bool
}

// listOrigins lists only the kinds that the installations need, so that the other takes no right.
func (s *survey) listOrigins(ctx context.Context) *originList {
	list := &originList{opts: s.opts, sources: map[[2]string]*origin{}, usedNames: map[string]bool{}}
	_, list.isLive = s.store.(*kube.Client)
	read := func(olm graph.OLM, k kube.Kind) ([]*origin, error) {
		if !slices.ContainsFunc(s.installations, func(in *installation) bool { return in.olm == olm }) {
			return nil, nil
		}
		objects, err := s.store.List(ctx, k, kube.Filter{})
		if err != nil {
			return nil, fmt.Errorf("cannot list the %ss: %w", k.Name, err)
		}
		var origins []*origin
		for _, object := range objects {
			if o, isAvailable := parseOrigin(object); isAvailable {
				origins = append(origins, list.withNamedCatalog(o))
			}
		}
		return origins, nil
	}
	var sources []*origin
	sources, list.sourcesErr = read(graph.V0, catalogSourceKind)
	for _, o := range sources {
		list.sources[[2]string{o.namespace, o.name}] = o
	}
	list.clusterCatalogs, list.clusterCatalogsErr = read(graph.V1, clusterCatalogKind)
	slices.SortStableFunc(list.clusterCatalogs, func(a, b *origin) int { return cmp.Compare(b.priority, a.priority) })
	return list
}

func parseOrigin(object kube.Object) (o *origin, isAvailable bool) {
	fields, err := kube.Decode[struct {
		Spec struct {
			Image, AvailabilityMode string
			Priority                int
			Source                  struct{ Image struct{ Ref string } }
		}
	}](object)
	o = &origin{
		kind: object.Kind, namespace: object.Metadata.Namespace, name: object.Metadata.Name,
		image: cmp.Or(fields.Spec.Image, fields.Spec.Source.Image.Ref), priority: fields.Spec.Priority,
		labels: labels.Set{catalogNameLabel: object.Metadata.Name},
	}
	if err != nil {
		o.missing = errors.New(OneLine(err))
	}
	if o.kind == catalogSourceKind.Name {
		o.template = string(object.Metadata.Annotations[templateAnnotation])
	}
	for key, value := range object.Metadata.Labels {
		o.labels[key] = string(value)
	}
	return o, fields.Spec.AvailabilityMode != "Unavailable"
}

// withNamedCatalog gives an origin the catalog that the user has named for it, or else for all.
func (l *originList) withNamedCatalog(o *origin) *origin {
	o.named = l.opts.Catalog
	for _, name := range []string{o.name, o.namespace + "/" + o.name} {
		if ref, isNamed := l.opts.SourceCatalogs[name]; isNamed {
			o.named, l.usedNames[name] = ref, true
		}
	}
	return o
}

// refuseUnusedCatalogs fails if the user has named a catalog for an origin that the cluster does not have.
func (l *originList) refuseUnusedCatalogs() error {
	for _, name := range slices.Sorted(maps.Keys(l.opts.SourceCatalogs)) {
		if !l.usedNames[name] {
			return fmt.Errorf("--catalog names %q, which is no CatalogSource or ClusterCatalog that is in use", name)
		}
	}
	return nil
}

// originChoice holds the origins in which OLM looks for an installation's package, highest priority first.
// There is at least one.
type originChoice struct {
	candidates []*origin
	// key is the same only for the same choice.
	key string
}

func (l *originList) choiceOf(in *installation) originChoice {
	if in.olm == graph.V1 {
		return l.selectedBy(in.extension.Spec.Source.Catalog.Selector)
	}
	spec := in.subscription.Spec
	key := [2]string{cmp.Or(string(spec.SourceNamespace), in.Metadata.Namespace), string(spec.Source)}
	if l.sources[key] == nil {
		o := &origin{kind: catalogSourceKind.Name, namespace: key[0], name: key[1]}
		o.missing = cmp.Or(l.sourcesErr, fmt.Errorf("found no %s", o))
		o.isAbsent = l.isLive && l.sourcesErr == nil
		if o.name == "" {
			o.missing = errors.New("the Subscription names no CatalogSource")
		}
		l.sources[key] = l.withNamedCatalog(o)
	}
	o := l.sources[key]
	if o.missing != nil && o.named != "" && o.named == l.opts.Catalog {
		// Nothing tells these origins apart, so their subscribers can share their work.
		return originChoice{[]*origin{o}, ""}
	}
	return originChoice{[]*origin{o}, o.String()}
}

func (l *originList) selectedBy(selector *metav1.LabelSelector) originChoice {
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		invalid := &origin{missing: fmt.Errorf("the ClusterExtension's selector is invalid: %w", err)}
		return originChoice{[]*origin{invalid}, invalid.missing.Error()}
	}
	choice := originChoice{key: "selector " + parsed.String()}
	for _, o := range l.clusterCatalogs {
		if parsed.Matches(o.labels) {
			choice.candidates = append(choice.candidates, o)
		}
	}
	if len(choice.candidates) == 0 {
		missing := cmp.Or(l.clusterCatalogsErr, errors.New("found no ClusterCatalog that the ClusterExtension selects"))
		choice.candidates = []*origin{{missing: missing, named: l.opts.Catalog}}
	}
	return choice
}

// isUnknown reports whether neither the cluster nor the user says where the package comes from.
func (c originChoice) isUnknown() bool {
	return c.candidates[0].missing != nil && c.candidates[0].named == ""
}

// find returns the origin that OLM takes a package from on an OpenShift, its catalog, and the package's objects.
// If no candidate has the package, the objects are nil, and the rest is about the first.
func (c originChoice) find(name string, openShift version.Minor) (*origin, *catalogs.Catalog, *fbc.Catalog, error) {
	var chosen *origin
	var whole *catalogs.Catalog
	var objects *fbc.Catalog
	for _, o := range c.candidates {
		if objects != nil && o.priority < chosen.priority {
			break
		}
		catalog, err := o.source.On(openShift)
		if err != nil {
			return o, nil, nil, err
		}
		found, err := catalog.Package(name)
		switch {
		case err != nil:
			return o, nil, nil, err
		case found != nil && objects != nil && catalog != whole:
			const format = "%s and %s both have %s, at the same priority; give the ClusterExtension a selector"
			return o, nil, nil, fmt.Errorf(format, chosen, o, name)
		case chosen == nil || found != nil && objects == nil:
			chosen, whole, objects = o, catalog, found
		}
	}
	return chosen, whole, objects, nil
}
