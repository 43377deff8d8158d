package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// A PackageManifest cannot be watched. It is read this often, and at most once in minManifestAge.
const (
	manifestPoll   = 30 * time.Second
	minManifestAge = 5 * time.Second
	// manifestTimeout is short, because the marker must not wait for a package server that is down.
	manifestTimeout = 3 * time.Second
)

var packageManifestKind = kube.Kind{Group: "packages.operators.coreos.com", Name: "PackageManifest"}

// packageManifest is what OLM's package server shows of a package in one catalog.
type packageManifest struct {
	Status struct {
		CatalogSource, CatalogSourceNamespace, DefaultChannel string
		Channels                                              []manifestChannel
	}
}

type manifestChannel struct {
	Name, CurrentCSV string
	CurrentCSVDesc   struct {
		Version     string
		Annotations map[string]string
	}
	Entries []struct{ Version string }
}

// manifestCache holds the last answer of the package server.
type manifestCache struct {
	read    time.Time
	objects []kube.Object
	err     error
}

// channelHead is the newest release of the channel that a Subscription follows. OLM shows nothing of a release
// that it passes over, so this is how the guard learns that one waits.
type channelHead struct {
	graph.Release
	// members holds the channel's releases, lowest first. An older OLM lists none.
	members []version.Version
	// kinds holds those of the head's made-up APIs.
	kinds []string
	// table is nil if tableErr is set, or if the head is not known.
	table    *matrix.Matrix
	tableErr error
}

func (g *guard) channelHead(ctx context.Context, pkg string, subscription kube.Object) (channelHead, error) {
	if time.Since(g.manifests.read) > minManifestAge {
		ctx, cancel := context.WithTimeout(ctx, manifestTimeout)
		defer cancel()
		objects, err := g.cache.ListNamed(ctx, packageManifestKind, g.Namespace, pkg)
		g.manifests = manifestCache{time.Now(), objects, err}
	}
	if g.manifests.err != nil {
		return channelHead{}, fmt.Errorf("cannot read the PackageManifest %s: %w", pkg, g.manifests.err)
	}
	sub, err := kube.Decode[struct {
		Spec struct{ Source, SourceNamespace, Channel string }
	}](subscription)
	if err != nil {
		return channelHead{}, err
	}
	for _, o := range g.manifests.objects {
		manifest, err := kube.Decode[packageManifest](o)
		if err != nil {
			return channelHead{}, err
		}
		status := manifest.Status
		followed := func(c manifestChannel) bool { return c.Name == cmp.Or(sub.Spec.Channel, status.DefaultChannel) }
		isSource := status.CatalogSource == sub.Spec.Source && status.CatalogSourceNamespace == sub.Spec.SourceNamespace
		if i := slices.IndexFunc(status.Channels, followed); isSource && i >= 0 {
			return status.Channels[i].head(pkg)
		}
	}
	return channelHead{}, fmt.Errorf("no PackageManifest %s has the Subscription's catalog and channel", pkg)
}

func (c manifestChannel) head(pkg string) (channelHead, error) {
	v, err := version.Parse(c.CurrentCSVDesc.Version)
	if err != nil {
		return channelHead{}, fmt.Errorf("the head of channel %s: %w", c.Name, err)
	}
	head := channelHead{Release: graph.Release{Name: c.CurrentCSV, Version: v}}
	for _, entry := range c.Entries {
		if member, err := version.Parse(entry.Version); err == nil && member.LTE(v) {
			head.members = append(head.members, member)
		}
	}
	slices.SortFunc(head.members, version.Compare)
	annotations := c.CurrentCSVDesc.Annotations
	var properties []fbc.Property
	if err := json.Unmarshal([]byte(cmp.Or(annotations[declaredProperties], "[]")), &properties); err != nil {
		return channelHead{}, fmt.Errorf("the properties of %s cannot be read: %w", c.CurrentCSV, err)
	}
	head.kinds = markerKinds(pkg, properties...)
	if head.table, err = matrix.ParseGuardTable(annotations[matrix.GuardTableAnnotation], v); err != nil {
		head.tableErr = fmt.Errorf("release %s %w", v, err)
	}
	return head, nil
}
