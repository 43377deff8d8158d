// Package payload holds the files of a bundle as they are published.
package publish

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// BundleFiles maps a path in a bundle, such as "manifests/crd.yaml", to its content.
type BundleFiles map[string][]byte

const testsFolder = "tests"

// ReadBundleFiles takes manifests/, metadata/ and the scorecard's tests/ from a bundle's
// folder. Litter stays behind and text becomes plain UTF-8, so the result does
// not depend on the system that checked the files out.
func ReadBundleFiles(dir string) (BundleFiles, error) {
	files, fsys := BundleFiles{}, os.DirFS(dir)
	for _, folder := range []string{"manifests", "metadata", testsFolder} {
		err := fs.WalkDir(fsys, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case name == testsFolder && errors.Is(err, fs.ErrNotExist):
				return nil
			case err != nil || name == folder:
				return err
			case entry.IsDir() && (folder != testsFolder || isLitter(name)):
				return fs.SkipDir
			case entry.IsDir() || isLitter(name):
				return nil
			}
			return files.add(fsys, name, filepath.Join(dir, name), entry.Type().IsRegular())
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// isLitter spares hidden YAML in metadata/, which opm reads.
func isLitter(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") ||
		strings.HasPrefix(base, ".") && (path.Dir(name) != "metadata" || !fileio.IsDataFile(name))
}

func (f BundleFiles) add(fsys fs.FS, name, label string, regular bool) error {
	data, err := fileio.ReadFS(fsys, name, label, fileio.MaxManifestSize)
	if err != nil {
		return err
	}
	text, _ := fileio.Decode(data)
	switch {
	case regular && fileio.IsDataFile(name):
		f[name] = text
	case regular && strings.HasPrefix(name, testsFolder+"/"):
		f[name] = data
	case meansSomething(text):
		// Of links, only those to manifests are followed: anything else may be private.
		f[name] = text
	}
	return nil
}

func meansSomething(text []byte) bool {
	documents, err := fileio.ParseYAMLDocuments(text, "")
	return err == nil && len(documents) > 0 && slices.ContainsFunc(yamledit.Keys(documents[0]), func(key string) bool {
		return slices.Contains([]string{"kind", "annotations", "dependencies", "properties"}, key)
	})
}

// Names returns the paths in order.
func (f BundleFiles) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Difference names a file that OLM reads and that is not the same in both, or returns "".
func (f BundleFiles) Difference(other BundleFiles) string {
	for _, name := range slices.Concat(f.Names(), other.Names()) {
		if !strings.HasPrefix(name, testsFolder+"/") && !bytes.Equal(f[name], other[name]) {
			return name
		}
	}
	return ""
}
