package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// extension is a ClusterExtension, OLM v1's request for a package.
type extension struct {
	Spec struct {
		Source  struct{ Catalog catalogFilter }
		Install struct {
			Preflight struct{ CRDUpgradeSafety struct{ Enforcement string } }
		}
	}
	Status struct {
		Conditions []condition
		Install    struct {
			Bundle struct{ Name, Version kube.Scalar }
		}
	}
}

type catalogFilter struct {
	PackageName, UpgradeConstraintPolicy string
	Version                              kube.Scalar
	Channels                             []kube.Scalar
	Selector                             *metav1.LabelSelector
}

// ignoresEdges reports whether OLM chooses as for a first install, whatever is installed.
func (f catalogFilter) ignoresEdges() bool { return f.UpgradeConstraintPolicy == "SelfCertified" }

func (ext extension) versionRange() string { return string(ext.Spec.Source.Catalog.Version) }

// isPinnedToInstalled reports whether a ClusterExtension asks for exactly the release that is installed.
func (in *installation) isPinnedToInstalled() bool {
	return in.installed != nil && in.extension.versionRange() == in.installed.String()
}

// readExtension fills in an installation from a ClusterExtension. The whole route is a prediction,
// because OLM v1 announces no upgrade and waits for no approval.
func (in *installation) readExtension(ext extension) {
	in.extension = ext
	filter := ext.Spec.Source.Catalog
	for _, channel := range filter.Channels {
		in.channels = append(in.channels, string(channel))
	}
	if bundle := ext.Status.Install.Bundle; bundle.Name != "" || bundle.Version != "" {
		in.installed = in.resolveRelease(string(bundle.Name), string(bundle.Version))
		if in.installed == nil {
			return
		}
	}
	in.noteExtension(ext)
	if in.Catalog != nil {
		in.predictForExtension(filter)
	} else if !in.isPinnedToInstalled() && in.catalogs == nil {
		const unknown = "cannot tell what OLM v1 installs next without the bundles or a catalog"
		in.addUnknown("%s", withDetails(unknown, in.noCatalogReason, ""))
	}
	if in.isPinnedToInstalled() {
		in.noUpgradeReason = "the ClusterExtension asks for exactly this version"
	}
}

// predictForExtension sets the route to the upgrades that OLM v1 makes in the catalog.
func (in *installation) predictForExtension(filter catalogFilter) {
	candidates, err := in.graph.Only(in.channels, string(filter.Version))
	if err != nil {
		in.addUnknown("cannot read the version range %q: %v", filter.Version, err)
		return
	}
	request := graph.Subscription{OLM: graph.V1, Installed: in.installed}
	if filter.ignoresEdges() {
		request.Installed = nil
	}
	end := in.predict(candidates, request)
	missing := slices.IndexFunc(in.channels, func(name string) bool { return in.graph.Channel(name) == nil })
	switch {
	case missing >= 0 && len(in.route) > 0 && in.catalogs == nil:
		// Unlike the cluster's own catalog, the one that a matrix generates may lack a channel that is published.
		const format = "cannot tell what comes next, as the catalog has no channel %q (--catalog names another)"
		in.addUnknown(format, in.channels[missing])
	case missing < 0 && end == graph.Failed && len(in.route) == 0 && filter.Version != "":
		const format = "cannot tell what comes next, as the catalog has nothing within reach for version %q"
		in.addUnknown(format, filter.Version)
		in.offered = nil // the cluster's own catalog may well have that version
	}
	if len(in.route) > 0 && in.installed != nil && in.route[0].Name == in.installed.Name {
		in.route = in.route[1:]
	}
}
