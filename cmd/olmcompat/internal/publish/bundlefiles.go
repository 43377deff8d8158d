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

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// BundleFiles maps a path in a bundle, such as "manifests/crd.yaml", to its content.
type BundleFiles map[string][]byte

// testsFolder holds the scorecard's configuration, which is published but which OLM does not read.
const testsFolder = "tests"

// ReadBundleFiles reads manifests/, metadata/ and tests/ from a bundle's folder.
// It leaves out stray files, and converts text to UTF-8 with LF line ends, so
// that the result does not depend on the system that checked the files out.
func ReadBundleFiles(dir string) (BundleFiles, error) {
	files, fsys := BundleFiles{}, os.DirFS(dir)
	for _, folder := range []string{"manifests", "metadata", testsFolder} {
		err := fs.WalkDir(fsys, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case name == testsFolder && errors.Is(err, fs.ErrNotExist):
				return nil
			case err != nil || name == folder:
				return err
			case entry.IsDir() && (folder != testsFolder || isIgnored(name)):
				return fs.SkipDir
			case entry.IsDir() || isIgnored(name):
				return nil
			}
			return files.addFile(fsys, name, filepath.Join(dir, name), entry.Type().IsRegular())
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// isIgnored reports whether a file is hidden, like .DS_Store. Hidden YAML and
// JSON files in metadata/ are kept, because opm reads them.
func isIgnored(name string) bool {
	base := path.Base(name)
	isMacOSMetadata := strings.HasPrefix(base, "._")
	readByOPM := path.Dir(name) == "metadata" && fileio.IsDataFile(name)
	return isMacOSMetadata || strings.HasPrefix(base, ".") && !readByOPM
}

// addFile reads a file, and adds it if it belongs in the bundle. Errors call the file label.
func (f BundleFiles) addFile(fsys fs.FS, name, label string, isRegular bool) error {
	data, err := fileio.ReadFS(fsys, name, label, fileio.MaxManifestSize)
	if err != nil {
		return err
	}
	text, _ := fileio.Decode(data)
	switch {
	case isRegular && fileio.IsDataFile(name):
		f[name] = text
	case isRegular && strings.HasPrefix(name, testsFolder+"/"):
		f[name] = data
	case looksLikeBundleYAML(text):
		// Symbolic links and files with other extensions are judged by their
		// content, because a link may point at something private.
		f[name] = text
	}
	return nil
}

// looksLikeBundleYAML reports whether text is a Kubernetes manifest or a file of bundle metadata.
func looksLikeBundleYAML(text []byte) bool {
	documents, err := fileio.ParseYAMLDocuments(text, "")
	if err != nil || len(documents) == 0 {
		return false
	}
	return slices.ContainsFunc(yamledit.Keys(documents[0]), func(key string) bool {
		return slices.Contains([]string{"kind", "annotations", "dependencies", "properties"}, key)
	})
}

// Names returns the paths of the files, sorted.
func (f BundleFiles) Names() []string { return slices.Sorted(maps.Keys(f)) }

// FirstDifference returns the path of a file that differs between two bundles,
// or "" if there is none. It compares only the files that OLM reads.
func (f BundleFiles) FirstDifference(other BundleFiles) string {
	for _, name := range slices.Concat(f.Names(), other.Names()) {
		if !strings.HasPrefix(name, testsFolder+"/") && !bytes.Equal(f[name], other[name]) {
			return name
		}
	}
	return ""
}

// Edit returns a copy of the bundle in which change has been applied to one
// YAML file. The rest of that file keeps its comments and layout.
func (f BundleFiles) Edit(name string, change func(root *yaml.Node)) (BundleFiles, error) {
	file, err := yamledit.Parse(f[name], name)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) == 0 {
		return nil, errors.New(name + " is empty")
	}
	change(file.Roots[0])
	edited := maps.Clone(f)
	edited[name], err = file.Bytes()
	return edited, err
}
