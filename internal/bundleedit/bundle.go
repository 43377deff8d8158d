// Package bundleedit opens a bundle's manifests for edits that keep their comments and layout, and finds the
// deployments and containers in a ClusterServiceVersion. It writes nothing: an edit becomes a [fileio.FileChange].
package bundleedit

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// The kinds of manifest that are edited.
const (
	KindCSV = "ClusterServiceVersion"
	KindCRD = "CustomResourceDefinition"
)

// Manifest is a file of a bundle, open for editing.
type Manifest struct {
	// Name is the file's path inside the bundle, and Path is its path on disk.
	Name, Path string
	// Root is its first document, which is all that opm reads.
	Root *yaml.Node

	before []byte
	file   *yamledit.File
}

// At returns the file and line of one of the manifest's nodes.
func (m *Manifest) At(node *yaml.Node) diag.Position {
	return diag.Position{File: m.Path, Line: node.Line}
}

// Change returns the file before and after its nodes were edited.
func (m *Manifest) Change() (fileio.FileChange, error) {
	after, err := m.file.Bytes()
	return fileio.FileChange{Path: m.Path, Before: m.before, After: after}, err
}

// Bundle gives access to the files of a bundle folder. Dir is the folder's path, for messages and changes.
type Bundle struct {
	FS  fs.FS
	Dir string
}

// Open parses a file if it contains one of the words, and otherwise returns nil. The words save parsing large
// manifests that are of no interest; "" matches every file.
func (b Bundle) Open(name string, words ...string) (*Manifest, error) {
	m := &Manifest{Name: name, Path: filepath.Join(b.Dir, filepath.FromSlash(name))}
	var err error
	m.before, err = fileio.ReadFS(b.FS, name, m.Path, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	text, _ := fileio.Decode(m.before)
	if !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
		return nil, nil
	}
	m.file, err = yamledit.Parse(m.before, m.Path)
	if err == nil && len(m.file.Roots) > 0 {
		m.Root = m.file.Roots[0]
		return m, nil
	}
	if !fileio.IsDataFile(name) {
		err = nil // a README or the like
	}
	return nil, err
}

// Manifests opens the files in manifests/ that contain one of the words.
func (b Bundle) Manifests(words ...string) ([]*Manifest, error) {
	entries, err := fs.ReadDir(b.FS, "manifests")
	if err != nil {
		return nil, diag.Unreadable(
			diag.Position{File: b.Dir},
			"cannot read the bundle's manifests folder: "+err.Error(),
			"name a folder that has manifests/ and metadata/",
		)
	}
	var manifests []*Manifest
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		m, err := b.Open("manifests/"+entry.Name(), words...)
		if err != nil {
			return nil, err
		}
		if m != nil {
			manifests = append(manifests, m)
		}
	}
	return manifests, nil
}

// OpenCSV opens the ClusterServiceVersion alone.
func (b Bundle) OpenCSV() (*Manifest, error) {
	manifests, err := b.Manifests(KindCSV)
	if err != nil {
		return nil, err
	}
	return b.CSV(manifests)
}

// CSV picks the ClusterServiceVersion out of the bundle's manifests.
func (b Bundle) CSV(manifests []*Manifest) (*Manifest, error) {
	csvs := OfKind(manifests, KindCSV)
	if len(csvs) != 1 || len(yamledit.Keys(yamledit.Get(csvs[0].Root, "spec"))) == 0 {
		return nil, diag.Unreadable(
			diag.Position{File: b.Dir},
			"the bundle must have exactly one ClusterServiceVersion, with a spec",
			"check its manifests folder",
		)
	}
	return csvs[0], nil
}

// OfKind returns the manifests of one kind.
func OfKind(manifests []*Manifest, kind string) []*Manifest {
	return slices.DeleteFunc(slices.Clone(manifests), func(m *Manifest) bool {
		return yamledit.Text(m.Root, "kind") != kind
	})
}
