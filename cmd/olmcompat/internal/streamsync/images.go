package streamsync

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const usualRelatedImages = "{component}_{stream}"

// entries are the named images that a list in the CSV must have.
type entries struct {
	names  []string
	images map[string]string
	// stale knows the names that were once written for a stream and now are not.
	stale func(name string) bool
}

// syncImages writes relatedImages, which tells a mirror what to copy, and the
// variables through which the operator learns where the copies are.
func (s *syncer) syncImages() error {
	if len(componentsOf(s.m)) == 0 {
		return nil
	}
	if naming := s.m.Selector.RelatedImages; !naming.Off {
		if err := s.syncRelatedImages(cmp.Or(naming.Pattern, usualRelatedImages)); err != nil {
			return err
		}
	}
	if naming := s.m.Selector.Variables; !naming.Off {
		return s.syncVariables(cmp.Or(naming.Pattern, selector.DefaultVariables))
	}
	return nil
}

func (s *syncer) syncRelatedImages(pattern string) error {
	e, err := s.entriesFor(pattern)
	if err != nil {
		return err
	}
	spec := yamledit.Get(s.bundle.csv.Root, "spec")
	// An image that is listed under a name of the maintainer's needs no second entry.
	named, foreign := map[string]bool{}, map[string]bool{}
	for _, item := range yamledit.Items(spec, "relatedImages") {
		name := yamledit.Text(item, "name")
		if named[name] = true; e.images[name] == "" && !e.stale(name) {
			foreign[yamledit.Text(item, "image")] = true
		}
	}
	e.names = slices.DeleteFunc(e.names, func(name string) bool { return !named[name] && foreign[e.images[name]] })
	e.write(spec, "relatedImages", "image")
	return nil
}

func (s *syncer) syncVariables(pattern string) error {
	e, err := s.entriesFor(pattern)
	if err != nil {
		return err
	}
	csv := s.bundle.csv
	container, found := bundleedit.OperatorContainer(csv.Root, s.m.Selector.Container)
	if found && container.Node.Kind == yaml.MappingNode {
		e.write(container.Node, "env", "value")
		return nil
	}
	var names []string
	for _, c := range bundleedit.Containers(csv.Root) {
		if !c.Init {
			names = append(names, c.Deployment+"/"+c.Name)
		}
	}
	if len(names) == 0 {
		s.note(
			diag.Warning,
			csv.At(csv.Root),
			"the CSV has no container to take the streams' variables",
			"add its deployment, or set selector.variables to false",
		)
		return nil
	}
	return diag.Unreadable(
		csv.At(csv.Root),
		"cannot tell which container is the operator, which gets the streams' variables",
		"set selector.container in the matrix to one of "+strings.Join(names, ", "),
	)
}

func componentsOf(m *matrix.Matrix) []string {
	all := maps.Clone(m.Selector.Images)
	if all == nil {
		all = map[string]string{}
	}
	for _, stream := range m.Streams {
		maps.Copy(all, stream.Images)
	}
	return slices.Sorted(maps.Keys(all))
}

func (s *syncer) entriesFor(pattern string) (entries, error) {
	nameOf := (&Table{Variables: pattern}).Variable
	e := entries{images: map[string]string{}}
	// The matrix does not speak for a stream to which it gives no images.
	unmanaged, known := map[string]bool{}, map[string]bool{}
	var numbered []string
	for _, component := range componentsOf(s.m) {
		for _, stream := range s.table.Streams {
			name, image := nameOf(component, stream.Name), stream.Images[component]
			unmanaged[name] = unmanaged[name] || !stream.Retired && len(stream.Images) == 0
			if image == "" {
				continue
			}
			if e.images[name] != "" {
				return e, diag.Unreadable(
					s.m.At("streams"),
					fmt.Sprintf("%s of stream %s would be named %s, as another image is", component, stream.Name, name),
					"rename one, or put {component} and {stream} in the selector's patterns",
				)
			}
			e.names, e.images[name] = append(e.names, name), image
		}
		for _, stream := range s.m.Streams {
			known[nameOf(component, stream.Name)] = true
		}
		// A stream whose row was deleted is known only by the shape of its name.
		const mark = "0stream0"
		numbered = append(
			numbered,
			regexp.MustCompile("(?i)"+mark).
				ReplaceAllLiteralString(regexp.QuoteMeta(nameOf(component, mark)), `[vV]?\d+(_\d+)+`),
		)
	}
	shape, err := regexp.Compile("^(" + strings.Join(numbered, "|") + ")$")
	e.stale = func(name string) bool { return !unmanaged[name] && (known[name] || shape.MatchString(name)) }
	return e, err
}

// write updates a list of mappings that each have a name and, under valueKey, an image.
func (e entries) write(parent *yaml.Node, key, valueKey string) {
	nameOf := func(item *yaml.Node) string { return yamledit.Text(item, "name") }
	list{keyOf: nameOf, stale: e.stale, build: func(name string, model *yaml.Node) *yaml.Node {
		pairs := []*yaml.Node{
			yamledit.String("name"), yamledit.Like(yamledit.Get(model, "name"), name),
			yamledit.String(valueKey), yamledit.Like(yamledit.Get(model, valueKey), e.images[name]),
		}
		if keys := yamledit.Keys(model); len(keys) > 0 && keys[0] == valueKey {
			pairs = slices.Concat(pairs[2:], pairs[:2])
		}
		item := yamledit.Mapping(pairs...)
		if model != nil {
			item.Style = model.Style & yaml.FlowStyle
		}
		return item
	}}.update(parent, key, e.names)
	for _, item := range yamledit.Items(parent, key) {
		// A template's variable is for its build to fill in.
		if image := e.images[nameOf(item)]; image != "" &&
			(catalog.HasVariable(image) || !catalog.HasVariable(yamledit.Text(item, valueKey))) {
			yamledit.Delete(item, "valueFrom")
			yamledit.SetText(item, valueKey, image)
		}
	}
}
