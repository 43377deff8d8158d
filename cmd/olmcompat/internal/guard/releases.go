package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// release is a CSV in the guarded operator's namespace.
type release struct {
	installed.CSV
	object kube.Object
}

func (r *release) table() string { return string(r.Metadata.Annotations[matrix.GuardTableAnnotation]) }

// parse returns the release's version, and its guard table as a matrix.
func (r *release) parse() (version.Version, *matrix.Matrix, error) {
	v, err := version.Parse(string(r.Spec.Version))
	if err != nil {
		return v, nil, fmt.Errorf("%s: %w", r.object, err)
	}
	m, err := matrix.ParseGuardTable(r.table(), v)
	if err != nil {
		return v, nil, fmt.Errorf("release %s %w", v, err)
	}
	return v, m, nil
}

// isInstalling reports whether OLM has taken the CSV past the point where it reads the Upgradeable condition.
func (r *release) isInstalling() bool {
	phase := r.Status.Phase
	return phase != "" && phase != "Pending" && phase != "Failed"
}

// releases holds the CSVs that concern a guard.
type releases struct {
	// own is the one that runs, and waiting holds those that are to replace it.
	own     *release
	waiting []*release
	// all also holds the markers, and the releases of any guarded package.
	all []*release
}

// installing returns the waiting release that OLM has started to install, or nil.
func (csvs releases) installing() *release {
	if i := slices.IndexFunc(csvs.waiting, (*release).isInstalling); i >= 0 {
		return csvs.waiting[i]
	}
	return nil
}

func (g *guard) listReleases(ctx context.Context) (csvs releases, err error) {
	concernsGuard := func(o kube.Object) bool {
		replaces, _ := o.Field("spec.replaces") // the API server has checked that it is a string
		_, hasTable := o.Metadata.Annotations[matrix.GuardTableAnnotation]
		_, isCopy := o.Metadata.Labels["olm.copiedFrom"]
		isMarker := strings.HasSuffix(o.Metadata.Name, olmobject.MarkerName(""))
		return !isCopy && (o.Metadata.Name == g.CSV || replaces == g.CSV || hasTable || isMarker)
	}
	objects, err := g.cache.List(ctx, installed.CSVKind, kube.Filter{Namespace: g.Namespace, Keep: concernsGuard})
	if err != nil {
		return csvs, fmt.Errorf("cannot list the CSVs: %w", err)
	}
	for _, o := range objects {
		csv, err := kube.Decode[installed.CSV](o)
		if err != nil {
			return csvs, err
		}
		r := &release{csv, o}
		csvs.all = append(csvs.all, r)
		if o.Metadata.Name == g.CSV {
			csvs.own = r
		} else if csv.Spec.Replaces == g.CSV && o.Metadata.DeletionTimestamp == "" {
			csvs.waiting = append(csvs.waiting, r)
		}
	}
	if csvs.own == nil {
		return csvs, fmt.Errorf("there is no CSV %s", g.CSV)
	}
	return csvs, nil
}

// subscriptionOf returns the Subscription of a package, or the zero value if there is none.
func (g *guard) subscriptionOf(ctx context.Context, pkg string) (kube.Object, error) {
	subscriptions, err := g.cache.List(ctx, installed.SubscriptionKind, kube.Filter{Namespace: g.Namespace})
	if err != nil {
		return kube.Object{}, fmt.Errorf("cannot list the Subscriptions: %w", err)
	}
	for _, o := range subscriptions {
		if name, _ := o.Field("spec.name"); name == pkg { // The API server has checked that it is a string.
			return o, nil
		}
	}
	return kube.Object{}, nil
}
