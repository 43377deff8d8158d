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

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Resource is a Kubernetes object found in a file.
type Resource struct {
	diag.Position
	// Kind is the resource's kind.
	Kind string `json:"kind"`
	// Name is its name.
	Name string `json:"name"`
	// Namespace is its namespace.
	Namespace string `json:"namespace"`
	// Version is the stream that it asks for, or "" if the field is unset.
	Version string `json:"version"`

	// running and installedBy are its status.stream and status.installedBy, which the selector reads.
	running, installedBy string
}

// ResourceAnswer says what a release would install for a resource, or why it would reject it.
type ResourceAnswer struct {
	Resource
	Answer
}

func (v ResourceAnswer) String() string {
	name := strings.TrimPrefix(v.Namespace+"/"+v.Name, "/")
	return fmt.Sprintf("%s: %s %s: %s", v.Position, v.Kind, name, v.Summary())
}

// ReadResources returns the objects in a file, or in the YAML and JSON files under a folder, with the value
// that each has at field. The path "-" means stdin. A List, as kubectl prints it, gives its items.
func ReadResources(field, path string, stdin io.Reader) ([]Resource, error) {
	if path == "-" {
		data, err := io.ReadAll(io.LimitReader(stdin, fileio.MaxManifestSize+1))
		if err != nil {
			return nil, err
		}
		if len(data) > fileio.MaxManifestSize {
			return nil, fmt.Errorf("standard input is larger than the limit of %d MiB", fileio.MaxManifestSize>>20)
		}
		return parseResources(data, "stdin", field)
	}
	var resources []Resource
	var errs []error
	for _, file := range filesUnder(path) {
		data, err := fileio.ReadFile(file, fileio.MaxManifestSize)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		found, err := parseResources(data, file, field)
		resources = append(resources, found...)
		errs = append(errs, err)
	}
	return resources, errors.Join(errs...)
}

// filesUnder returns the YAML and JSON files under a folder, or root itself if it is not a folder. It
// includes any path that cannot be listed, so that the caller gets the error when it reads that path.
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
		if err != nil || !hidden && fileio.IsDataFile(name) && isFileOrLink(entry) {
			files = append(files, filepath.Join(root, name))
		}
		return nil
	})
	return files
}

func isFileOrLink(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
}

func parseResources(data []byte, label, field string) ([]Resource, error) {
	file, err := yamledit.Parse(data, label)
	if err != nil {
		return nil, err
	}
	return resourcesIn(file.Roots, label, field)
}

// resourcesIn returns the resources among the nodes. Other documents are passed over, since a folder of
// manifests often has some, unless they set the field and so would have to be checked.
func resourcesIn(nodes []*yaml.Node, label, field string) (resources []Resource, err error) {
	for _, node := range nodes {
		var found []Resource
		isList := yamledit.Get(node, "items") != nil
		switch r := resourceOf(node, label, field); {
		case node.Kind == yaml.SequenceNode:
			found, err = resourcesIn(node.Content, label, field)
		case isList && (r.Kind == "" || strings.HasSuffix(r.Kind, "List")):
			found, err = resourcesIn(yamledit.Items(node, "items"), label, field)
		case r.Kind != "":
			found = []Resource{r}
		case r.Version != "":
			err = diag.Unreadable(r.Position, "this sets "+field+" but has no kind, so it cannot be checked",
				"give it its kind")
		}
		if err != nil {
			return nil, err
		}
		resources = append(resources, found...)
	}
	return resources, nil
}

func resourceOf(node *yaml.Node, label, field string) Resource {
	r := Resource{
		Position:    diag.Position{File: label, Line: node.Line},
		Kind:        yamledit.Text(node, "kind"),
		Name:        yamledit.Text(node, "metadata", "name"),
		Namespace:   yamledit.Text(node, "metadata", "namespace"),
		running:     yamledit.Text(node, "status", "stream"),
		installedBy: yamledit.Text(node, "status", "installedBy"),
	}
	if value := yamledit.Get(node, strings.Split(field, ".")...); value != nil {
		r.Line = value.Line
		r.Version = yamledit.Text(value)
		if value.Kind != yaml.ScalarNode {
			r.Version = "(a list or mapping)"
		}
	}
	return r
}

// Kinds returns the kinds that have the stream field: those that the matrix lists, or else those of the
// release's bundle and of the newest one. It returns none if no bundle has its files.
func Kinds(p *catalog.Project, release version.Version) ([]string, error) {
	if listed := p.Matrix.Selector.KindNames(); len(listed) > 0 {
		return listed, nil
	}
	var kinds []string
	isNewest := true
	for _, r := range slices.Backward(p.Releases) {
		files, hasFiles := filesOf(r)
		if !hasFiles || !isNewest && !r.Version.EQ(release) {
			continue
		}
		isNewest = false
		b, err := openBundle(files, p.Matrix)
		if err != nil {
			return nil, err
		}
		for _, k := range b.kinds {
			kinds = append(kinds, k.name)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), nil
}

// CheckResources answers for each resource of the given kinds as a release's operator would. If kinds is
// empty, it checks every resource that sets the field. with is as in [Request.With].
func CheckResources(
	m *matrix.Matrix, release version.Version, with map[string]string, kinds []string, resources []Resource,
) ([]ResourceAnswer, error) {
	r, err := newResolver(m, release, with)
	if err != nil {
		return nil, err
	}
	answers := []ResourceAnswer{} // Not nil, so that it is [] in JSON.
	for _, resource := range resources {
		relevant := slices.Contains(kinds, resource.Kind) || len(kinds) == 0 && resource.Version != ""
		if !relevant {
			continue
		}
		request := selector.Request{Version: resource.Version, Kind: resource.Kind}
		if resource.running != "" {
			request.Running = resource.running
			request.InstalledBy = resource.installedBy
		}
		answer, err := r.answer(request, r.table.Resolve)
		if err != nil {
			return nil, err
		}
		answers = append(answers, ResourceAnswer{Resource: resource, Answer: answer})
	}
	return answers, nil
}
