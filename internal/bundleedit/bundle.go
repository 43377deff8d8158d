// Package draft holds changes to a project's files until they are written together.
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
	// Name is its place in the bundle, and Path its place on disk.
	Name, Path string
	// Root is its first document, which is all that opm reads.
	Root *yaml.Node

	before []byte
	file   *yamledit.File
}

// At returns the place of one of its nodes.
func (m *Manifest) At(node *yaml.Node) diag.Position {
	return diag.Position{File: m.Path, Line: node.Line}
}

// Change returns the file before and after its nodes were edited.
func (m *Manifest) Change() (fileio.FileChange, error) {
	after, err := m.file.Bytes()
	return fileio.FileChange{Path: m.Path, Before: m.before, After: after}, err
}

// Bundle is a bundle folder's files. Dir is what messages and changes call it.
type Bundle struct {
	FS  fs.FS
	Dir string
}

// Open parses one file if it has one of the words. Otherwise it returns nil.
func (b Bundle) Open(name string, words ...string) (*Manifest, error) {
	m := &Manifest{Name: name, Path: filepath.Join(b.Dir, filepath.FromSlash(name))}
	var err error
	if m.before, err = fileio.ReadFS(b.FS, name, m.Path, fileio.MaxManifestSize); err != nil {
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

// Manifests opens those files of manifests/ that have one of the words.
func (b Bundle) Manifests(words ...string) ([]*Manifest, error) {
	entries, err := fs.ReadDir(b.FS, "manifests")
	if err != nil {
		return nil, diag.Unreadable(
			diag.Position{File: b.Dir},
			"cannot read the bundle's manifests folder",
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
	return slices.DeleteFunc(
		slices.Clone(manifests),
		func(m *Manifest) bool { return yamledit.Text(m.Root, "kind") != kind },
	)
}

// Container is one container of a CSV's deployments.
type Container struct {
	Deployment, Name string
	// Pod is the spec that holds Node.
	Node, Pod *yaml.Node
	Init      bool
}

// GuardName is that of the guard's container and related image, which are not the operator's.
const GuardName = "olmcompat-guard"

// Deployments returns those of a CSV.
func Deployments(csv *yaml.Node) []*yaml.Node {
	return yamledit.Items(csv, "spec", "install", "spec", "deployments")
}

// Containers returns those of a CSV's deployments, but for the guard's.
func Containers(csv *yaml.Node) []Container {
	var containers []Container
	for _, deployment := range Deployments(csv) {
		pod := yamledit.Get(deployment, "spec", "template", "spec")
		for _, key := range []string{"containers", "initContainers"} {
			for _, node := range yamledit.Items(pod, key) {
				if name := yamledit.Text(node, "name"); name != GuardName {
					containers = append(
						containers,
						Container{yamledit.Text(deployment, "name"), name, node, pod, key != "containers"},
					)
				}
			}
		}
	}
	return containers
}

// OperatorContainer finds the container that runs the operator. named, if set, is
// "name" or "deployment/name". It returns false unless exactly one fits.
func OperatorContainer(csv *yaml.Node, named string) (Container, bool) {
	all := slices.DeleteFunc(Containers(csv), func(c Container) bool { return c.Init })
	signs := []func(Container) bool{
		func(c Container) bool {
			return slices.ContainsFunc(yamledit.Items(c.Node, "env"), func(variable *yaml.Node) bool {
				return strings.HasPrefix(yamledit.Text(variable, "name"), "RELATED_IMAGE_")
			})
		},
		func(c Container) bool {
			return yamledit.Text(c.Node, "image") == yamledit.Text(csv, "metadata", "annotations", "containerImage")
		},
		func(c Container) bool { return c.Name == "manager" || strings.HasSuffix(c.Name, "operator") },
		func(c Container) bool { return c.Name != "kube-rbac-proxy" },
	}
	if named != "" {
		all, signs = slices.DeleteFunc(
			all,
			func(c Container) bool { return named != c.Name && named != c.Deployment+"/"+c.Name },
		), nil
	}
	for _, sign := range signs {
		if some := slices.DeleteFunc(slices.Clone(all), func(c Container) bool { return !sign(c) }); len(some) > 0 {
			all = some
		}
	}
	if len(all) != 1 {
		return Container{}, false
	}
	return all[0], true
}
