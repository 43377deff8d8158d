package cluster

import (
	"context"
	"fmt"
	"slices"

	constraints "github.com/Masterminds/semver/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/fbc"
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
}

func (ext extension) versionRange() string { return string(ext.Spec.Source.Catalog.Version) }

// isPinnedToInstalled reports whether a ClusterExtension asks for exactly the release that is installed.
func (in *installation) isPinnedToInstalled() bool {
	return in.installed != nil && in.extension.versionRange() == in.installed.String()
}

func (c *Cluster) listExtensions(ctx context.Context, packages map[string]preparedPackage) ([]*installation, error) {
	objects, err := c.store.List(ctx, extensionKind, kube.Filter{})
	if err != nil {
		return nil, fmt.Errorf("listing ClusterExtensions: %w", err)
	}
	var found []*installation
	for _, o := range objects {
		ext, err := kube.Decode[extension](o)
		if err != nil {
			return nil, err
		}
		if p, wanted := packages[ext.Spec.Source.Catalog.PackageName]; wanted {
			in := &installation{Object: o, preparedPackage: p, olm: graph.V1}
			in.readExtension(ext)
			found = append(found, in)
		}
	}
	return found, nil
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
	} else if !in.isPinnedToInstalled() {
		const unknown = "cannot tell what OLM v1 installs next without the bundles or a catalog"
		in.addUnknown("%s", withDetails(unknown, in.noCatalogReason, ""))
	}
	if in.isPinnedToInstalled() {
		in.noUpgradeReason = "the ClusterExtension asks for exactly this version"
	}
}

// predictForExtension sets the route to the upgrades that OLM v1 makes in the catalog.
func (in *installation) predictForExtension(filter catalogFilter) {
	candidates, err := in.allowedGraph(string(filter.Version))
	if err != nil {
		in.addUnknown("cannot read the version range %q: %v", filter.Version, err)
		return
	}
	request := graph.Subscription{OLM: graph.V1, Installed: in.installed}
	if filter.UpgradeConstraintPolicy == "SelfCertified" {
		request.Installed = nil // OLM then ignores the upgrade edges, and chooses as for a first install
	}
	end := in.predict(candidates, request)
	missing := slices.IndexFunc(in.channels, func(name string) bool { return in.graph.Channel(name) == nil })
	switch {
	case missing >= 0 && len(in.route) > 0:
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

// allowedGraph returns the upgrade graph, with only the channels and versions that the extension allows.
func (in *installation) allowedGraph(versionRange string) (*graph.Package, error) {
	allows := func(graph.Release) bool { return true }
	if versionRange != "" {
		constraint, err := constraints.NewConstraint(versionRange)
		if err != nil {
			return nil, err
		}
		allows = func(r graph.Release) bool {
			v, err := constraints.NewVersion(r.String())
			return err == nil && constraint.Check(v)
		}
	}
	narrowed := *in.Catalog
	narrowed.Channels = nil
	for _, channel := range in.Catalog.Channels {
		if len(in.channels) == 0 || slices.Contains(in.channels, channel.Name) {
			channel.Entries = slices.DeleteFunc(slices.Clone(channel.Entries), func(entry fbc.Entry) bool {
				release, found := in.graph.Release(entry.Name)
				return !found || !allows(release)
			})
			narrowed.Channels = append(narrowed.Channels, channel)
		}
	}
	return graph.New(&narrowed, in.Matrix.Package)
}
