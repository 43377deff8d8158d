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

// configsFolder is where a catalog image holds its file-based catalog.
const configsFolder = "/configs"

// prepareCatalogs builds each target's catalog image, and returns an upload for each of its tags.
func (p *publisher) prepareCatalogs(
	ctx context.Context,
	projects []*catalog.Project,
	tags []catalogTag,
) ([]*upload, error) {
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
		storedDigest, err := p.store.find(ctx, u)
		if err != nil {
			return nil, err
		}
		u.Existed = storedDigest == u.Digest
		uploads = append(uploads, u)
	}
	return uploads, nil
}

// catalogFiles returns the files of each target's image, by target and then by path.
func (p *publisher) catalogFiles(projects []*catalog.Project) (map[string]map[string][]byte, error) {
	files := map[string]map[string][]byte{}
	for _, project := range projects {
		outputs, err := project.Build()
		if err != nil {
			return nil, err
		}
		for _, output := range outputs {
			useBuiltImages(output.Catalog, project.Releases)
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

// useBuiltImages points the bundles that were copied from a published catalog at the images that were built for them.
func useBuiltImages(c *fbc.Catalog, releases []catalog.Release) {
	for i, b := range c.Bundles {
		k := slices.IndexFunc(releases, func(r catalog.Release) bool { return r.Name == b.Name && needsBuild(r) })
		if k < 0 {
			continue
		}
		c.Bundles[i].Image = releases[k].Image
		c.Bundles[i].RelatedImages = slices.Clone(b.RelatedImages)
		for j, related := range b.RelatedImages {
			if related.Image == b.Image {
				c.Bundles[i].RelatedImages[j].Image = releases[k].Image
			}
		}
	}
}

// catalogImage adds a catalog's files to the base image.
func (p *publisher) catalogImage(ctx context.Context, files map[string][]byte) (image artifact, err error) {
	layer, err := newLayer(files)
	if err != nil {
		return nil, err
	}
	if p.Base == Scratch {
		base, err := scratchImage(defaultArchitecture)
		if err != nil {
			return nil, err
		}
		return appendLayer(base, layer, labelCatalog)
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
		if image, err = servingImages(base, layer); err != nil {
			return err
		}
		_, err = image.Digest() // fetches whatever is still needed, while it can be retried
		return err
	})
	return image, err
}

// servingImages applies [servingImage] to a base image, or to each Linux platform of a base index.
func servingImages(base *remote.Descriptor, layer v1.Layer) (artifact, error) {
	if !base.MediaType.IsIndex() {
		image, err := base.Image()
		if err != nil {
			return nil, err
		}
		return servingImage(image, layer)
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
		if image, err = servingImage(image, layer); err != nil {
			return nil, err
		}
		descriptor := v1.Descriptor{Platform: platform.Platform}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: descriptor})
	}
	return index, nil
}

// servingImage adds the catalog's layer to an image of opm, and has it run "opm serve". It passes no
// --cache-dir, because opm would then demand a prebuilt cache, whose bytes differ from build to build.
func servingImage(base v1.Image, layer v1.Layer) (v1.Image, error) {
	file, err := base.ConfigFile()
	if err != nil {
		return nil, err
	}
	if file.Config.Labels[registry.ConfigsLabel] != "" {
		return nil, errors.New(
			"it is a catalog itself, whose packages would be served too; use an image of opm, or scratch",
		)
	}
	return appendLayer(base, layer, func(config *v1.Config) {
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
