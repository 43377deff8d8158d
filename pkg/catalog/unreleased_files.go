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

// maxBundleSize bounds the copy that is held in memory. Sail's bundles are 3 MiB.
const maxBundleSize = 128 << 20

// readBundleFiles copies a bundle folder into memory, less its hidden files.
func readBundleFiles(dir string) (fstest.MapFS, error) {
	fsys, files, size := os.DirFS(dir), fstest.MapFS{}, 0
	if !bundle.IsBundle(fsys) {
		return nil, diag.Unreadable(
			diag.Position{File: dir},
			"this is not a bundle",
			"name a folder that has manifests/ and metadata/",
		)
	}
	return files, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		data, err := fileio.ReadFS(fsys, name, filepath.Join(dir, name), fileio.MaxManifestSize)
		if size += len(data); size > maxBundleSize {
			return diag.Unreadable(
				diag.Position{File: dir},
				fmt.Sprintf("the bundle is larger than the limit of %d MiB", maxBundleSize>>20),
				"check that it is the right folder",
			)
		}
		files[name] = &fstest.MapFile{Data: data}
		return err
	})
}
