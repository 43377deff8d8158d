package image

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const configsFolder = "/configs"

func (p *publisher) catalogs(ctx context.Context, projects []*catalog.Project, tags []catalogTag) ([]*upload, error) {
	files, err := p.catalogFiles(projects)
	if err != nil {
		return nil, err
	}
	var uploads []*upload
	built := map[string]artifact{}
	for _, tag := range tags {
		if built[tag.target] == nil {
			if built[tag.target], err = p.catalogImage(ctx, files[tag.target]); err != nil {
				return nil, err
			}
		}
		u, err := newUpload(Image{Kind: "catalog", Reference: tag.reference, Target: tag.target}, built[tag.target])
		if err != nil {
			return nil, err
		}
		there, err := p.to.find(ctx, u)
		if err != nil {
			return nil, err
		}
		u.Existed, uploads = there == u.Digest, append(uploads, u)
	}
	return uploads, nil
}

// catalogFiles returns the files of each target's image.
func (p *publisher) catalogFiles(projects []*catalog.Project) (map[string]map[string][]byte, error) {
	files := map[string]map[string][]byte{}
	for _, project := range projects {
		outputs, err := project.Build()
		if err != nil {
			return nil, err
		}
		for _, output := range outputs {
			repoint(output.Catalog, project.Releases)
			var text bytes.Buffer
			if err := fbc.Write(&text, output.Catalog, fbc.YAML); err != nil {
				return nil, err
			}
			if files[output.Target] == nil {
				files[output.Target] = map[string][]byte{}
			}
			files[output.Target][path.Join(configsFolder[1:], output.Package(), "catalog.yaml")] = text.Bytes()
			p.warnings = append(p.warnings, output.Warnings...)
		}
	}
	return files, nil
}

// repoint gives a published record's entries the images that were built for them.
func repoint(c *fbc.Catalog, releases []catalog.Release) {
	for i, b := range c.Bundles {
		k := slices.IndexFunc(releases, func(r catalog.Release) bool { return r.Name == b.Name && isUnbuilt(r) })
		if k < 0 {
			continue
		}
		c.Bundles[i].Image, c.Bundles[i].RelatedImages = releases[k].Image, slices.Clone(b.RelatedImages)
		for j, related := range b.RelatedImages {
			if related.Image == b.Image {
				c.Bundles[i].RelatedImages[j].Image = releases[k].Image
			}
		}
	}
}

func (p *publisher) catalogImage(ctx context.Context, files map[string][]byte) (image artifact, err error) {
	layer, err := pack(files)
	if err != nil {
		return nil, err
	}
	if p.Base == Scratch {
		base, err := scratchImage(usualArchitecture)
		if err != nil {
			return nil, err
		}
		return extend(base, layer, labelCatalog)
	}
	baseName := cmp.Or(p.Base, DefaultBase)
	ref, err := registry.Parse(baseName)
	if err != nil {
		return nil, err
	}
	err = p.client.Do(ctx, "read the base image "+baseName, func(access ...remote.Option) error {
		base, err := remote.Get(ref, access...)
		if err != nil {
			return err
		}
		if image, err = onEachPlatform(base, layer); err != nil {
			return err
		}
		_, err = image.Digest() // fetches whatever is still needed, while it can be retried
		return err
	})
	return image, err
}

func onEachPlatform(base *remote.Descriptor, layer v1.Layer) (artifact, error) {
	if !base.MediaType.IsIndex() {
		image, err := base.Image()
		if err != nil {
			return nil, err
		}
		return serving(image, layer)
	}
	bases, err := base.ImageIndex()
	if err != nil {
		return nil, err
	}
	platforms, err := registry.Platforms(bases)
	if err != nil {
		return nil, err
	}
	index := mutate.IndexMediaType(empty.Index, base.MediaType)
	for _, platform := range platforms {
		image, err := bases.Image(platform.Digest)
		if err != nil {
			return nil, err
		}
		if image, err = serving(image, layer); err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(
			index,
			mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform.Platform}},
		)
	}
	return index, nil
}

// serving makes base serve the catalog. There is no --cache-dir: with that flag
// opm demands a cache built beforehand, whose bytes differ from build to build.
func serving(base v1.Image, layer v1.Layer) (v1.Image, error) {
	file, err := base.ConfigFile()
	if err != nil {
		return nil, err
	}
	if file.Config.Labels[registry.ConfigsLabel] != "" {
		return nil, errors.New(
			"it is a catalog itself, whose packages would show through; use an image of opm, or scratch",
		)
	}
	return extend(base, layer, func(config *v1.Config) {
		labelCatalog(config)
		if len(config.Entrypoint) != 1 || path.Base(config.Entrypoint[0]) != "opm" {
			config.Entrypoint = []string{"/bin/opm"}
		}
		config.Cmd = []string{"serve", configsFolder}
	})
}

func labelCatalog(config *v1.Config) {
	labels := map[string]string{registry.ConfigsLabel: configsFolder}
	maps.Copy(labels, config.Labels)
	config.Labels = labels
}
