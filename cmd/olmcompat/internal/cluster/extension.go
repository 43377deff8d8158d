package cluster

import (
	"context"
	"fmt"
	"slices"

	constraints "github.com/Masterminds/semver/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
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
		Install struct {
			Bundle struct{ Name, Version kube.Scalar }
		}
	}
}

type catalogFilter struct {
	PackageName, UpgradeConstraintPolicy string
	Version                              kube.Scalar
	Channels                             []kube.Scalar
}

func (c *Cluster) extensions(ctx context.Context, subjects map[string]subject) ([]*installation, error) {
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
		if s, ours := subjects[ext.Spec.Source.Catalog.PackageName]; ours {
			in := &installation{Object: o, subject: s, olm: graph.V1}
			in.extend(ext)
			found = append(found, in)
		}
	}
	return found, nil
}

// extend predicts every hop: OLM v1 announces none, and waits for no approval.
func (in *installation) extend(ext extension) {
	in.extension = ext
	filter := ext.Spec.Source.Catalog
	for _, channel := range filter.Channels {
		in.channels = append(in.channels, string(channel))
	}
	if bundle := ext.Status.Install.Bundle; bundle.Name != "" || bundle.Version != "" {
		if in.installed = in.release(string(bundle.Name), string(bundle.Version)); in.installed == nil {
			return
		}
	}
	if in.installed != nil && string(filter.Version) == in.installed.String() {
		in.stop = "the ClusterExtension asks for exactly this version"
		return
	}
	if in.Catalog == nil {
		in.doubt(
			"%s",
			installed.WithNote(
				"cannot tell what OLM v1 installs next without the bundles or a catalog",
				in.uncatalogued,
			),
		)
		return
	}
	in.doubtChannels()
	candidates, err := in.candidates(string(filter.Version))
	if err != nil {
		in.doubt("cannot read the version range %q: %v", filter.Version, err)
		return
	}
	request := graph.Subscription{OLM: graph.V1, Installed: in.installed}
	if filter.UpgradeConstraintPolicy == "SelfCertified" {
		request.Installed = nil // it then chooses as for a fresh install, whatever the edges
	}
	if end := in.predict(candidates, request); end == graph.Failed && len(in.route) == 0 && filter.Version != "" {
		in.doubt("cannot tell what comes next, as the catalog has nothing within reach for version %q", filter.Version)
	}
	if len(in.route) > 0 && in.installed != nil && in.route[0].Name == in.installed.Name {
		in.route = in.route[1:]
	}
}

// candidates is the graph of the channels and versions that the extension allows.
func (in *installation) candidates(versionRange string) (*graph.Package, error) {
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
