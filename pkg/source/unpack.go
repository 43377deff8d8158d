package source

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
)

const (
	maxConfigSize = 4 << 20
	maxLayers     = 256
	// A layer may unpack to maxRatio times its size, or to ratioAllowance if that is more.
	maxRatio       = 200
	ratioAllowance = 32 << 20

	sqliteLabel = "operators.operatorframework.io.index.database.v1"
)

// unpackSpec says which part of an image is unpacked, and within which limits.
type unpackSpec struct {
	// folder is the part of the image that is kept; "." is all of it.
	folder     string
	maxFile    int64
	maxBytes   int64
	maxEntries int
}

func bundleSpec() unpackSpec {
	return unpackSpec{folder: ".", maxFile: fileio.MaxManifestSize, maxBytes: 128 << 20, maxEntries: 10_000}
}

// catalogSpec has limits that leave room for a base image and opm's cache beside the catalog.
func catalogSpec(folder string) unpackSpec {
	return unpackSpec{folder: folder, maxFile: fileio.MaxCatalogSize, maxBytes: 4 << 30, maxEntries: 500_000}
}

// unpackSpecFor tells from an image's labels whether it is a bundle or a catalog. It refuses any other image.
func unpackSpecFor(image v1.Image) (unpackSpec, error) {
	manifest, err := image.Manifest()
	switch {
	case err != nil:
		return unpackSpec{}, err
	case manifest.Config.Size < 0 || manifest.Config.Size > maxConfigSize:
		return unpackSpec{}, fmt.Errorf("its configuration is larger than the limit of %d MiB", maxConfigSize>>20)
	case len(manifest.Layers) > maxLayers:
		return unpackSpec{}, fmt.Errorf("it has more than the limit of %d layers", maxLayers)
	case slices.ContainsFunc(manifest.Layers, func(layer v1.Descriptor) bool { return len(layer.URLs) > 0 }):
		return unpackSpec{}, errors.New("it has a layer that is stored outside its registry")
	}
	config, err := image.ConfigFile()
	if err != nil {
		return unpackSpec{}, err
	}
	switch labels := config.Config.Labels; {
	case labels[registry.ConfigsLabel] != "":
		folder, err := cleanEntryName(labels[registry.ConfigsLabel])
		return catalogSpec(folder), err
	case labels[registry.PackageLabel] != "":
		return bundleSpec(), nil
	case labels[sqliteLabel] != "":
		return unpackSpec{}, errors.New("it is an SQLite index; turn it into a file-based catalog with opm migrate")
	}
	return unpackSpec{}, fmt.Errorf(
		"it is neither a bundle nor a catalog: it has no label %s or %s",
		registry.PackageLabel,
		registry.ConfigsLabel,
	)
}

// unpack writes the bundle or catalog that an image holds into an empty folder.
func unpack(image v1.Image, folder string) error {
	wanted, err := unpackSpecFor(image)
	if err != nil {
		return err
	}
	layers, err := image.Layers()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	files := newExtractor(root, wanted)
	for _, layer := range slices.Backward(layers) {
		if err := files.addLayer(layer); err != nil {
			return err
		}
	}
	if files.filesWritten == 0 {
		return fmt.Errorf("it has no file in %s", path.Join("/", wanted.folder))
	}
	return nil
}

// cleanEntryName makes a path in an image relative to the image's root. It refuses a path that contains "..".
func cleanEntryName(raw string) (string, error) {
	if slices.Contains(strings.FieldsFunc(raw, func(r rune) bool { return r == '/' || r == '\\' }), "..") {
		return "", fmt.Errorf("the path %q leads out of the image", raw)
	}
	return path.Clean(strings.TrimLeft(raw, "/")), nil
}
