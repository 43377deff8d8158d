package source

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
	maxPathLength  = 1024
)

// extractor unpacks an image's layers from the top down, so that a file that a higher layer replaces or
// deletes is never written. It creates only regular files and folders, and ignores the archive's permissions.
type extractor struct {
	unpackSpec
	root *os.Root
	// shadowed holds the paths that higher layers have written or deleted. They hide everything below them.
	shadowed map[string]bool
	// These count across all layers.
	bytesRead             int64
	entries, filesWritten int
}

func newExtractor(root *os.Root, wanted unpackSpec) *extractor {
	return &extractor{unpackSpec: wanted, root: root, shadowed: map[string]bool{}}
}

func (e *extractor) addLayer(layer v1.Layer) error {
	size, err := layer.Size()
	if err != nil {
		return err
	}
	stream, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	return e.addArchive(stream, max(ratioAllowance, min(size, e.maxBytes)*maxRatio))
}

// addArchive extracts one layer's tar archive, which may unpack to at most limit bytes.
func (e *extractor) addArchive(stream io.Reader, limit int64) error {
	limit = min(limit, e.maxBytes-e.bytesRead)
	tooLarge := fmt.Errorf("a layer unpacks to more than the limit of %d MiB", limit>>20)
	limited := &io.LimitedReader{R: stream, N: limit + 1}
	archive := tar.NewReader(limited)
	var hiddenPaths []string
	// The declared sizes are limited as well as the bytes read, since a sparse file is far larger than its data.
	var declared int64
	header, err := archive.Next()
	for ; err == nil; header, err = archive.Next() {
		declared += min(header.Size, limit+1)
		if declared > limit {
			return tooLarge
		}
		var hidden string
		hidden, err = e.addEntry(header, archive)
		if err != nil {
			break
		}
		if hidden != "" {
			hiddenPaths = append(hiddenPaths, hidden)
		}
	}
	if errors.Is(err, io.EOF) {
		// The layer's digest is checked when its last byte is read.
		_, err = io.Copy(io.Discard, limited)
	}
	if limited.N == 0 {
		return tooLarge
	}
	e.bytesRead += max(declared, limit-limited.N)
	for _, hidden := range hiddenPaths {
		e.shadowed[hidden] = true
	}
	return err
}

// addEntry writes one entry of an archive if it is wanted. It returns the path that the entry hides in lower
// layers, or "".
func (e *extractor) addEntry(header *tar.Header, data io.Reader) (string, error) {
	e.entries++
	if e.entries > e.maxEntries {
		return "", fmt.Errorf("it has more than the limit of %d files", e.maxEntries)
	}
	if len(header.Name) > maxPathLength {
		return "", fmt.Errorf("it has a path longer than the limit of %d bytes", maxPathLength)
	}
	name, err := cleanEntryName(header.Name)
	if err != nil {
		return "", err
	}
	if path.Base(name) == opaqueWhiteout {
		return path.Dir(name), nil
	}
	if deleted, ok := strings.CutPrefix(path.Base(name), whiteoutPrefix); ok {
		return path.Join(path.Dir(name), deleted), nil
	}
	inner, inside := relativeTo(e.folder, name)
	_, above := relativeTo(name, e.folder)
	hasNoContent := header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader
	switch {
	case hasNoContent, !inside && !above, e.isShadowed(name):
		return "", nil
	case header.Typeflag == tar.TypeSymlink, header.Typeflag == tar.TypeLink:
		return "", fmt.Errorf("%q is a link, and only regular files are accepted", header.Name)
	case header.Typeflag != tar.TypeReg:
		return "", fmt.Errorf("%q is not a regular file", header.Name)
	case above:
		return "", fmt.Errorf("%q should be a folder", header.Name)
	case header.Size > e.maxFile:
		return "", fmt.Errorf("%q is larger than the limit of %d MiB", header.Name, e.maxFile>>20)
	}
	return name, e.write(inner, data)
}

func (e *extractor) isShadowed(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if e.shadowed[name] {
			return true
		}
	}
	return e.shadowed["."]
}

func (e *extractor) write(name string, data io.Reader) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q is not a valid file name on this system", name)
	}
	if err := e.root.MkdirAll(filepath.Dir(local), 0o755); err != nil {
		return err
	}
	file, err := e.root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	e.filesWritten++
	_, err = io.Copy(file, data)
	return errors.Join(err, file.Close())
}

// relativeTo returns name relative to folder, and whether name is that folder or inside it.
func relativeTo(folder, name string) (string, bool) {
	if folder == "." {
		return name, true
	}
	if name == folder {
		return ".", true
	}
	return strings.CutPrefix(name, folder+"/")
}
