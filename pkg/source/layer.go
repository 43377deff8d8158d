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

// extraction takes layers from the top down, so that a file which a higher
// layer replaces or deletes is never written. It makes only regular files and
// folders, with modes of its own.
type extraction struct {
	content
	root *os.Root
	// covered holds the paths that higher layers decided, with all below them.
	covered       map[string]bool
	bytes         int64
	entries, kept int
}

func newExtraction(root *os.Root, wanted content) *extraction {
	return &extraction{content: wanted, root: root, covered: map[string]bool{}}
}

func (e *extraction) addLayer(layer v1.Layer) error {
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

func (e *extraction) addArchive(stream io.Reader, limit int64) error {
	limit = min(limit, e.maxBytes-e.bytes)
	tooLarge := fmt.Errorf("a layer unpacks to more than the limit of %d MiB", limit>>20)
	limited := &io.LimitedReader{R: stream, N: limit + 1}
	archive := tar.NewReader(limited)
	var covers []string
	// Sizes are added up as well as bytes read, since a sparse file has far more of the first.
	var declared int64
	header, err := archive.Next()
	for ; err == nil; header, err = archive.Next() {
		if declared += min(header.Size, limit+1); declared > limit {
			return tooLarge
		}
		var cover string
		if cover, err = e.addEntry(header, archive); err != nil {
			break
		}
		if cover != "" {
			covers = append(covers, cover)
		}
	}
	if errors.Is(err, io.EOF) {
		// The layer's digest is checked when its last byte is read.
		_, err = io.Copy(io.Discard, limited)
	}
	if limited.N == 0 {
		return tooLarge
	}
	e.bytes += max(declared, limit-limited.N)
	for _, cover := range covers {
		e.covered[cover] = true
	}
	return err
}

// addEntry returns the path that the entry hides in lower layers, if any.
func (e *extraction) addEntry(header *tar.Header, data io.Reader) (string, error) {
	if e.entries++; e.entries > e.maxEntries {
		return "", fmt.Errorf("it has more than the limit of %d files", e.maxEntries)
	}
	if len(header.Name) > maxPathLength {
		return "", fmt.Errorf("it has a path longer than the limit of %d bytes", maxPathLength)
	}
	name, err := entryName(header.Name)
	if err != nil {
		return "", err
	}
	if path.Base(name) == opaqueWhiteout {
		return path.Dir(name), nil
	}
	if deleted, ok := strings.CutPrefix(path.Base(name), whiteoutPrefix); ok {
		return path.Join(path.Dir(name), deleted), nil
	}
	inner, inside := below(e.folder, name)
	_, above := below(name, e.folder)
	switch {
	case header.Typeflag == tar.TypeDir, header.Typeflag == tar.TypeXGlobalHeader, !inside && !above, e.isCovered(name):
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

func (e *extraction) isCovered(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if e.covered[name] {
			return true
		}
	}
	return e.covered["."]
}

func (e *extraction) write(name string, data io.Reader) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q cannot be a file's name here", name)
	}
	if err := e.root.MkdirAll(filepath.Dir(local), 0o755); err != nil {
		return err
	}
	file, err := e.root.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	e.kept++
	_, err = io.Copy(file, data)
	return errors.Join(err, file.Close())
}

// below returns name's path from folder, if it is that folder or lies in it.
func below(folder, name string) (string, bool) {
	if folder == "." {
		return name, true
	}
	if name == folder {
		return ".", true
	}
	return strings.CutPrefix(name, folder+"/")
}
