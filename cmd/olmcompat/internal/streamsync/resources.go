package streamsync

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Resource is a Kubernetes object found in a file.
type Resource struct {
	diag.Position
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Version is the field that picks its stream, or "" if that is unset.
	Version string `json:"version"`

	// running and installedBy are what its status holds for the selector.
	running, installedBy string
}

// Verdict is what a release makes of a resource.
type Verdict struct {
	Resource
	Answer
}

func (v Verdict) String() string {
	name := strings.TrimPrefix(v.Namespace+"/"+v.Name, "/")
	return fmt.Sprintf("%s: %s %s: %s", v.Position, v.Kind, name, v.Summary())
}

// ReadResources returns the objects in a file, or in the YAML and JSON files
// under a folder. The path "-" means stdin. Lists, as kubectl prints them, are opened.
func ReadResources(path string, stdin io.Reader) ([]Resource, error) {
	return ReadResourcesAt(matrix.DefaultField, path, stdin)
}

// ReadResourcesAt is [ReadResources] for a matrix whose [matrix.Matrix.Field] may be another.
func ReadResourcesAt(field, path string, stdin io.Reader) ([]Resource, error) {
	if path == "-" {
		data, err := io.ReadAll(io.LimitReader(stdin, fileio.MaxManifestSize+1))
		if err == nil && len(data) > fileio.MaxManifestSize {
			err = fmt.Errorf("standard input is larger than the limit of %d MiB", fileio.MaxManifestSize>>20)
		}
		if err != nil {
			return nil, err
		}
		return parseResources(data, "stdin", field)
	}
	var resources []Resource
	var problems []error
	for _, file := range filesUnder(path) {
		data, err := fileio.ReadFile(file, fileio.MaxManifestSize)
		if err == nil {
			var found []Resource
			found, err = parseResources(data, file, field)
			resources = append(resources, found...)
		}
		problems = append(problems, err)
	}
	return resources, errors.Join(problems...)
}

// filesUnder includes what cannot be listed, so that reading it says why.
func filesUnder(root string) []string {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || fileio.IsDataFile(name) && !hidden && entry.Type()&^fs.ModeSymlink == 0 {
			files = append(files, filepath.Join(root, name))
		}
		return nil
	})
	return files
}

func parseResources(data []byte, label, field string) ([]Resource, error) {
	file, err := yamledit.Parse(data, label)
	if err != nil {
		return nil, err
	}
	return resourcesIn(file.Roots, label, field), nil
}

func resourcesIn(nodes []*yaml.Node, label, field string) []Resource {
	var resources []Resource
	for _, node := range nodes {
		switch kind := yamledit.Text(node, "kind"); {
		case node.Kind == yaml.SequenceNode:
			resources = append(resources, resourcesIn(node.Content, label, field)...)
		case strings.HasSuffix(kind, "List") && yamledit.Get(node, "items") != nil:
			resources = append(resources, resourcesIn(yamledit.Items(node, "items"), label, field)...)
		case kind != "":
			resources = append(resources, resourceOf(node, label, field))
		}
	}
	return resources
}

func resourceOf(node *yaml.Node, label, field string) Resource {
	r := Resource{
		Position: diag.Position{File: label, Line: node.Line}, Kind: yamledit.Text(node, "kind"),
		Name: yamledit.Text(node, "metadata", "name"), Namespace: yamledit.Text(node, "metadata", "namespace"),
		running: yamledit.Text(node, "status", "stream"), installedBy: yamledit.Text(node, "status", "installedBy"),
	}
	if value := yamledit.Get(node, strings.Split(field, ".")...); value != nil {
		r.Line, r.Version = value.Line, yamledit.Text(value)
		if value.Kind != yaml.ScalarNode {
			r.Version = "(a list or mapping)"
		}
	}
	return r
}

// Kinds returns the kinds that have the field: those that the matrix
// lists, or else those of the newest bundle folder. It is empty if neither tells.
func Kinds(p *catalog.Project) ([]string, error) {
	kinds := p.Matrix.Selector.KindNames()
	for _, release := range slices.Backward(p.Releases) {
		if len(kinds) > 0 || release.Dir == "" {
			continue
		}
		b, err := openBundle(bundleedit.Bundle{FS: os.DirFS(release.Dir), Dir: release.Dir}, p.Matrix)
		if err != nil {
			return nil, err
		}
		for _, k := range b.kinds {
			kinds = append(kinds, k.name)
		}
		break
	}
	return kinds, nil
}

// Check is [CheckWith] for a version of Istio, which may be "".
func Check(
	m *matrix.Matrix,
	release version.Version,
	istio string,
	kinds []string,
	resources []Resource,
) ([]Verdict, error) {
	return CheckWith(m, release, Request{Istio: istio}, kinds, resources)
}

// CheckWith says what a release makes of each resource of the given kinds, with
// the versions in the request. With no kinds, it takes every resource that sets the field.
func CheckWith(
	m *matrix.Matrix,
	release version.Version,
	r Request,
	kinds []string,
	resources []Resource,
) ([]Verdict, error) {
	s, err := newSelecting(m, release, r)
	if err != nil {
		return nil, err
	}
	verdicts := []Verdict{}
	for _, resource := range resources {
		if !slices.Contains(kinds, resource.Kind) && (len(kinds) > 0 || resource.Version == "") {
			continue
		}
		asked := r
		asked.Version, asked.Kind = resource.Version, resource.Kind
		if resource.running != "" {
			asked.Running, asked.InstalledBy = resource.running, resource.installedBy
		}
		a, err := s.answer(asked, s.table.Resolve)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, Verdict{resource, a})
	}
	return verdicts, nil
}
