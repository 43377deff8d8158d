// Package image builds bundle and catalog images and pushes them, with no container tool.
//
// A bundle image holds one release's manifests and nothing that runs. A catalog
// image holds the file-based catalog under /configs, and names each bundle
// image by digest, so what a cluster installs cannot change behind it. OLM v0
// runs the catalog image, which therefore has opm as its base; OLM v1 only
// reads it.
//
// The same input gives the same digests, so [Publish] can be run again after
// any failure. It pushes the catalog last: no catalog ever names a missing image.
package image

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"golang.org/x/sync/errgroup"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// Bases of the catalog image.
const (
	// DefaultBase is opm's image, at a fixed version so that digests stay the same.
	DefaultBase = "quay.io/operator-framework/opm:v1.73.0"
	// Scratch is no base at all.
	Scratch = "scratch"
)

// Options says what is published where.
type Options struct {
	// Catalog is the catalog image's name. With targets there is one image
	// for each: see [CatalogName].
	Catalog string
	// Base is the catalog image's base; "" is [DefaultBase].
	Base string
	// BundleImage, if set, replaces each matrix's image pattern.
	BundleImage string
	// Target, if set, is the only target to publish.
	Target string
	// GuardPrograms, if any, are builds of olmcompat for Linux, one for each
	// architecture. The image that a matrix's guard names is made from them.
	GuardPrograms []string
	// TrustGuardImage turns the errors about a guard's image that is missing or incomplete into warnings.
	TrustGuardImage bool
	// Layout, if set, is a folder that takes the images, as an OCI layout, instead of the registry.
	Layout string
	// DryRun looks at what is there and changes nothing.
	DryRun bool
	// Source says how registries are reached.
	Source source.Options
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int)
}

// Report says what was published.
type Report struct {
	// Images holds any guards first, then the bundles, and then the catalogs.
	Images   []Image        `json:"images"`
	Warnings []diag.Finding `json:"-"`
}

// Image is one published image.
type Image struct {
	// Kind is "guard", "bundle" or "catalog".
	Kind string `json:"kind"`
	// Reference is the image's name, with its tag.
	Reference string `json:"reference"`
	// Digest is the image's digest.
	Digest string `json:"digest"`
	// Target is the target that a catalog is for.
	Target string `json:"target,omitempty"`
	// Existed is true if the image was there already, and so was not sent.
	Existed bool `json:"existed"`
}

// artifact is an image, or an index with one for each platform.
type artifact interface {
	partial.Describable
	RawManifest() ([]byte, error)
}

// upload is a built image and the tag to store it under.
type upload struct {
	Image
	tag     name.Reference
	content artifact
}

// imageStore is where images are published: their registries, or an OCI layout.
type imageStore interface {
	// find returns the digest that the upload's tag has in the store, or "" if the tag does not exist.
	find(ctx context.Context, u *upload) (string, error)
	put(ctx context.Context, u *upload) error
}

// publisher is the state of one call of [Publish].
type publisher struct {
	Options
	client   *registry.Client
	store    imageStore
	warnings []diag.Finding
	// alreadyListed holds the bundles that are built although a catalog among the sources lists them.
	alreadyListed map[*bundle.Bundle]bool
}

// Publish puts the projects' bundle images in place, and then one catalog
// image that holds all of their packages. If a bundle's tag holds other
// content it returns a [diag.RefusedError], before anything is published.
func Publish(ctx context.Context, projects []*catalog.Project, opts Options) (*Report, error) {
	p := &publisher{
		Options:       opts,
		client:        registry.New(registry.Options(opts.Source.Registry)),
		alreadyListed: map[*bundle.Bundle]bool{},
	}
	p.store = &remoteStore{client: p.client, readOnly: opts.DryRun}
	if opts.Layout != "" {
		p.store = &layoutStore{dir: opts.Layout, client: p.client}
	}
	projects, tags, err := p.selectProjects(projects)
	if err != nil {
		return nil, err
	}
	guards, err := p.prepareGuards(ctx, projects)
	if err != nil {
		return nil, err
	}
	if err := p.checkGuardImages(ctx, projects, guards); err != nil {
		return nil, err
	}
	bundles, err := p.prepareBundles(ctx, projects)
	if err != nil {
		return nil, err
	}
	bundles = append(guards, bundles...)
	catalogs, err := p.prepareCatalogs(ctx, projects, tags)
	if err != nil {
		return nil, err
	}
	if err := p.send(ctx, bundles, catalogs); err != nil {
		return nil, err
	}
	report := &Report{Warnings: p.warnings}
	if store, ok := p.store.(*remoteStore); ok {
		report.Warnings = append(report.Warnings, store.warnings()...)
	}
	for _, u := range slices.Concat(bundles, catalogs) {
		report.Images = append(report.Images, u.Image)
	}
	return report, nil
}

// send stores the images that do not exist yet. The catalogs go last, so that they never name a missing image.
func (p *publisher) send(ctx context.Context, bundles, catalogs []*upload) error {
	var done atomic.Int64
	sendOne := func(ctx context.Context, u *upload) error {
		if !u.Existed && !p.DryRun {
			if err := p.store.put(ctx, u); err != nil {
				return err
			}
		}
		if p.Progress != nil {
			p.Progress(int(done.Add(1)), len(bundles)+len(catalogs))
		}
		return nil
	}
	if err := inParallel(ctx, bundles, sendOne); err != nil {
		return err
	}
	// One at a time, so that the base's layers are sent once.
	for _, u := range catalogs {
		if err := sendOne(ctx, u); err != nil {
			return err
		}
	}
	return nil
}

// inParallel calls work on a few items at a time, and stops at the first error.
func inParallel[T any](ctx context.Context, items []T, work func(context.Context, T) error) error {
	const transfers = 4
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for _, item := range items {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return work(inner, item)
		})
	}
	return group.Wait()
}

func newUpload(image Image, content artifact) (*upload, error) {
	tag, err := registry.Parse(image.Reference)
	if err != nil {
		return nil, err
	}
	var digest v1.Hash
	if digest, err = content.Digest(); err != nil {
		return nil, err
	}
	image.Digest = digest.String()
	return &upload{Image: image, tag: tag, content: content}, nil
}
