package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
)

// defaultArchitecture is used for images that hold no program.
const defaultArchitecture = "amd64"

// epoch is the timestamp of every file and image, so that digests do not depend on when they were built.
func epoch() time.Time { return time.Unix(0, 0).UTC() }

// bundleImage builds a registry+v1 bundle image, whose labels repeat the bundle's annotations.
func bundleImage(files publish.BundleFiles) (v1.Image, error) {
	layer, err := newLayer(files)
	if err != nil {
		return nil, err
	}
	base, err := scratchImage(defaultArchitecture)
	if err != nil {
		return nil, err
	}
	return appendLayer(base, layer, func(config *v1.Config) {
		const prefix = "operators.operatorframework.io.bundle."
		config.Labels = map[string]string{
			prefix + "mediatype.v1": "registry+v1",
			prefix + "manifests.v1": "manifests/",
			prefix + "metadata.v1":  "metadata/",
		}
		maps.Copy(config.Labels, files.Annotations())
	})
}

// scratchImage returns an OCI image for Linux with no layers.
func scratchImage(architecture string) (v1.Image, error) {
	oci := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	return mutate.ConfigFile(oci, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, Created: v1.Time{Time: epoch()}, RootFS: v1.RootFS{Type: "layers"},
	})
}

// appendLayer adds a layer to base, and lets configure change the image's configuration. The
// layer gets base's kind of media type, because registries reject a mix of Docker's and OCI's.
func appendLayer(base v1.Image, layer v1.Layer, configure func(*v1.Config)) (v1.Image, error) {
	mediaType, err := base.MediaType()
	if err != nil {
		return nil, err
	}
	added := mutate.Addendum{
		Layer:     layer,
		MediaType: types.OCILayer,
		History:   v1.History{Created: v1.Time{Time: epoch()}, CreatedBy: "olmcompat"},
	}
	if mediaType == types.DockerManifestSchema2 {
		added.MediaType = types.DockerLayer
	}
	file, err := base.ConfigFile()
	if err != nil {
		return nil, err
	}
	file = file.DeepCopy()
	configure(&file.Config)
	if base, err = mutate.ConfigFile(base, file); err != nil {
		return nil, err
	}
	return mutate.Append(base, added)
}

// newLayer packs files into a reproducible layer. Any user can read them, since catalog pods do not run as root.
func newLayer(files map[string][]byte) (v1.Layer, error) {
	headers := map[string]*tar.Header{}
	for name, data := range files {
		headers[name] = &tar.Header{
			Name:     name,
			Typeflag: tar.TypeReg,
			Mode:     0o644,
			Size:     int64(len(data)),
			ModTime:  epoch(),
		}
		if name == programPath {
			headers[name].Mode = 0o755
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			headers[dir+"/"] = &tar.Header{Name: dir + "/", Typeflag: tar.TypeDir, Mode: 0o755, ModTime: epoch()}
		}
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if err := archive.WriteHeader(headers[name]); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(
		func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil },
	)
}
