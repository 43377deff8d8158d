package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// maxBundleSize limits the copy that is held in memory. A large real bundle is a few MiB.
const maxBundleSize = 128 << 20

// readBundleFiles copies a bundle folder into memory, without its hidden files.
func readBundleFiles(dir string) (fstest.MapFS, error) {
	fsys := os.DirFS(dir)
	if !bundle.IsBundle(fsys) {
		return nil, diag.Unreadable(
			diag.Position{File: dir},
			"this is not a bundle",
			"name a folder that has manifests/ and metadata/",
		)
	}
	files := fstest.MapFS{}
	size := 0
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		data, err := fileio.ReadFS(fsys, name, filepath.Join(dir, name), fileio.MaxManifestSize)
		size += len(data)
		if size > maxBundleSize {
			return diag.Unreadable(
				diag.Position{File: dir},
				fmt.Sprintf("the bundle is larger than the limit of %d MiB", maxBundleSize>>20),
				"check that it is the right folder",
			)
		}
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
	return files, err
}
