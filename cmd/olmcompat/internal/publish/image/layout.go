package image

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// nameAnnotation holds an image's full name in the index of an OCI layout.
const nameAnnotation = "org.opencontainers.image.ref.name"

// layoutStore writes images to a folder in the OCI image layout. It does not use go-containerregistry's
// writer, which changes index.json in place, so that an interrupt would leave the file broken.
type layoutStore struct {
	dir string
	// client fetches the base's layers.
	client *registry.Client
	mutex  sync.Mutex
}

func (s *layoutStore) indexPath() string { return filepath.Join(s.dir, "index.json") }

// readIndex returns index.json, parsed and as bytes. The bytes are nil if the layout does not exist yet.
func (s *layoutStore) readIndex() (*v1.IndexManifest, []byte, error) {
	if _, err := os.Lstat(s.indexPath()); os.IsNotExist(err) {
		return &v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}, nil, nil
	}
	data, err := fileio.ReadFile(s.indexPath(), fileio.MaxManifestSize)
	if err != nil {
		return nil, nil, err
	}
	var index v1.IndexManifest
	if json.Unmarshal(data, &index) != nil || index.SchemaVersion != 2 {
		return nil, nil, diag.Unreadable(
			diag.Position{File: s.indexPath()},
			"this is not the index of an OCI layout, and is left as it is",
			"choose another folder",
		)
	}
	return &index, data, nil
}

func (s *layoutStore) find(_ context.Context, u *upload) (string, error) {
	index, _, err := s.readIndex()
	if err != nil {
		return "", err
	}
	for _, entry := range index.Manifests {
		if entry.Annotations[nameAnnotation] == u.Reference {
			return entry.Digest.String(), nil
		}
	}
	return "", nil
}

// architectures returns those of an image in the layout, and reports whether the layout has it.
func (s *layoutStore) architectures(image string) ([]string, bool, error) {
	entries, _, err := s.readIndex()
	if err != nil {
		return nil, false, err
	}
	i := slices.IndexFunc(entries.Manifests, func(entry v1.Descriptor) bool {
		return isImage(image, entry.Annotations[nameAnnotation], entry.Digest.String())
	})
	if i < 0 {
		return nil, false, nil
	}
	var architectures []string
	index, err := layout.ImageIndexFromPath(s.dir)
	if err == nil {
		architectures, err = registry.MemberArchitectures(index, entries.Manifests[i])
	}
	if err != nil {
		return nil, false, diag.Unreadable(diag.Position{File: s.indexPath()},
			fmt.Sprintf("%s cannot be read: %v", image, err), "write the layout again, into an empty folder")
	}
	return architectures, true, nil
}

func (s *layoutStore) put(ctx context.Context, u *upload) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.client.Do(ctx, "store "+u.Reference, func(...remote.Option) error {
		var batch fileio.Batch
		if err := s.addBlobs(&batch, u.content); err != nil {
			return err
		}
		batch.Write(filepath.Join(s.dir, "oci-layout"), []byte(`{"imageLayoutVersion": "1.0.0"}`+"\n"))
		if err := s.addName(&batch, u); err != nil {
			return err
		}
		return batch.Commit(ctx)
	})
}

// addName adds the upload to index.json, in place of any image of the same name.
func (s *layoutStore) addName(batch *fileio.Batch, u *upload) error {
	index, before, err := s.readIndex()
	if err != nil {
		return err
	}
	entry, err := partial.Descriptor(u.content)
	if err != nil {
		return err
	}
	index.Manifests = slices.DeleteFunc(index.Manifests, func(d v1.Descriptor) bool {
		return d.Annotations[nameAnnotation] == u.Reference
	})
	index.Manifests = append(index.Manifests, v1.Descriptor{
		MediaType:   entry.MediaType,
		Size:        entry.Size,
		Digest:      entry.Digest,
		Annotations: map[string]string{nameAnnotation: u.Reference},
	})
	slices.SortStableFunc(index.Manifests, func(a, b v1.Descriptor) int {
		return cmp.Compare(a.Annotations[nameAnnotation], b.Annotations[nameAnnotation])
	})
	after, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	after = append(after, '\n')
	if before == nil {
		batch.Create(s.indexPath(), after)
	} else {
		batch.Edit(s.indexPath(), before, after)
	}
	return nil
}

// addBlobs adds the blob of an index, an image or a layer, and the blobs of everything that it refers to.
func (s *layoutStore) addBlobs(batch *fileio.Batch, part partial.Describable) error {
	children, err := childrenOf(part)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := s.addBlobs(batch, child); err != nil {
			return err
		}
	}
	digest, err := part.Digest()
	if err != nil {
		return err
	}
	path, err := fileio.JoinInside(s.dir, "blobs/"+digest.Algorithm+"/"+digest.Hex)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); os.IsNotExist(err) {
		batch.Stream(path, func(w io.Writer) error { return writeBlob(w, part) })
	}
	return nil
}

// childrenOf returns the images of an index, or the configuration and layers of an image.
func childrenOf(part partial.Describable) ([]partial.Describable, error) {
	switch part := part.(type) {
	case v1.ImageIndex:
		return partial.Manifests(part)
	case v1.Image:
		config, err := partial.ConfigLayer(part)
		if err != nil {
			return nil, err
		}
		layers, err := part.Layers()
		children := []partial.Describable{config}
		for _, layer := range layers {
			children = append(children, layer)
		}
		return children, err
	}
	return nil, nil
}

func writeBlob(w io.Writer, part partial.Describable) error {
	switch part := part.(type) {
	case artifact:
		manifest, err := part.RawManifest()
		if err != nil {
			return err
		}
		_, err = w.Write(manifest)
		return err
	case v1.Layer:
		stream, err := part.Compressed()
		if err != nil {
			return err
		}
		defer func() { _ = stream.Close() }()
		_, err = io.Copy(w, stream)
		return err
	}
	return fmt.Errorf("an image holds a part of the unknown kind %T", part)
}
