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

const defaultRelatedImagePattern = "{component}_{stream}"

// imageEntries is the named images that the CSV's relatedImages, or the operator's env, must have.
type imageEntries struct {
	// names holds the keys of images, in the order in which they are written.
	names  []string
	images map[string]string
	// stale reports whether a name is one that sync manages, so that its entry is removed if it is not in names.
	stale func(name string) bool
}

// syncImages writes relatedImages, which tells a mirroring tool what to copy, and the environment
// variables through which the operator learns where the copies are.
func (s *syncer) syncImages() error {
	if len(componentsOf(s.m)) == 0 {
		return nil
	}
	if naming := s.m.Selector.RelatedImages; !naming.Off {
		if err := s.syncRelatedImages(cmp.Or(naming.Pattern, defaultRelatedImagePattern)); err != nil {
			return err
		}
	}
	if naming := s.m.Selector.Variables; !naming.Off {
		return s.syncVariables(cmp.Or(naming.Pattern, selector.DefaultVariables))
	}
	return nil
}

func (s *syncer) syncRelatedImages(pattern string) error {
	e, err := s.imageEntriesFor(s.table, pattern)
	if err != nil {
		return err
	}
	spec := yamledit.Get(s.bundle.csv.Root, "spec")
	// An image that the maintainer has listed under a name of their own needs no second entry.
	existingNames, listedByHand := map[string]bool{}, map[string]bool{}
	for _, item := range yamledit.Items(spec, "relatedImages") {
		name := yamledit.Text(item, "name")
		existingNames[name] = true
		if e.images[name] == "" && !e.stale(name) {
			listedByHand[yamledit.Text(item, "image")] = true
		}
	}
	e.names = slices.DeleteFunc(e.names, func(name string) bool {
		return !existingNames[name] && listedByHand[e.images[name]]
	})
	return s.writeImages(e, pattern, spec, "relatedImages", "image")
}

func (s *syncer) syncVariables(pattern string) error {
	e, err := s.imageEntriesFor(s.table, pattern)
	if err != nil {
		return err
	}
	csv := s.bundle.csv
	container, found := bundleedit.OperatorContainer(csv.Root, s.m.Selector.Container)
	if found && container.Node.Kind == yaml.MappingNode {
		return s.writeImages(e, pattern, container.Node, "env", "value")
	}
	if s.bundle.source != nil && !e.hasVariableIn(bundleedit.Containers(csv.Root)) {
		return nil
	}
	var names []string
	for _, c := range bundleedit.Containers(csv.Root) {
		if !c.Init {
			names = append(names, c.Deployment+"/"+c.Name)
		}
	}
	if len(names) == 0 {
		s.report(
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

// hasVariableIn reports whether any of the containers has a variable for a stream.
func (e *imageEntries) hasVariableIn(containers []bundleedit.Container) bool {
	return slices.ContainsFunc(containers, func(c bundleedit.Container) bool {
		return slices.ContainsFunc(namesIn(c.Node, "env"), func(name string) bool {
			return e.images[name] != "" || e.stale(name)
		})
	})
}

// writeImages is [imageEntries.write], but in a copy it writes only what has changed.
func (s *syncer) writeImages(e imageEntries, pattern string, parent *yaml.Node, key, valueKey string) error {
	if s.bundle.source != nil {
		source, err := s.imageEntriesFor(s.bundle.source, pattern)
		if err != nil {
			return err
		}
		e.narrowToChanges(source, namesIn(parent, key))
	}
	e.write(parent, key, valueKey)
	return nil
}

// namesIn returns the name of each item of the list under parent's key.
func namesIn(parent *yaml.Node, key string) []string {
	var names []string
	for _, item := range yamledit.Items(parent, key) {
		names = append(names, yamledit.Text(item, "name"))
	}
	return names
}

// componentsOf returns the sorted names of the components for which the matrix has any image.
func componentsOf(m *matrix.Matrix) []string {
	all := map[string]string{}
	maps.Copy(all, m.Selector.Images)
	for _, stream := range m.Streams {
		maps.Copy(all, stream.Images)
	}
	return slices.Sorted(maps.Keys(all))
}

// imageEntriesFor names a release's images by a pattern with {component} and {stream} in it.
func (s *syncer) imageEntriesFor(table *selector.Table, pattern string) (imageEntries, error) {
	nameOf := (&selector.Table{Variables: pattern}).Variable
	e := imageEntries{images: map[string]string{}}
	// If the matrix gives a stream no images, its entries are the maintainer's and are left alone.
	unmanaged := map[string]bool{}
	inMatrix := map[string]bool{}
	var numberedNames []string
	for _, component := range componentsOf(s.m) {
		for _, stream := range table.Streams {
			name := nameOf(component, stream.Name)
			if !stream.Retired && len(stream.Images) == 0 {
				unmanaged[name] = true
			}
			image := stream.Images[component]
			if image == "" {
				continue
			}
			if e.images[name] != "" {
				return e, diag.Unreadable(s.m.PositionOf("streams"),
					fmt.Sprintf("%s of stream %s would be named %s, as another image is", component, stream.Name, name),
					"rename one, or put {component} and {stream} in the selector's patterns")
			}
			e.names = append(e.names, name)
			e.images[name] = image
		}
		for _, stream := range s.m.Streams {
			inMatrix[nameOf(component, stream.Name)] = true
		}
		// A stream whose row was deleted can be recognised only by the version number in its name.
		sample := regexp.QuoteMeta(nameOf(component, streamPlaceholder))
		numberedNames = append(numberedNames, placeholderPattern.ReplaceAllLiteralString(sample, `[vV]?\d+(_\d+)+`))
	}
	numbered, err := regexp.Compile("^(" + strings.Join(numberedNames, "|") + ")$")
	e.stale = func(name string) bool { return !unmanaged[name] && (inMatrix[name] || numbered.MatchString(name)) }
	return e, err
}

// streamPlaceholder is a made-up stream name that a naming pattern changes at most in case.
const streamPlaceholder = "0stream0"

var placeholderPattern = regexp.MustCompile("(?i)" + streamPlaceholder)

// write updates the list under parent's key. Each item is a mapping with a name, and an image under valueKey.
func (e *imageEntries) write(parent *yaml.Node, key, valueKey string) {
	nameOf := func(item *yaml.Node) string { return yamledit.Text(item, "name") }
	build := func(name string, model *yaml.Node) *yaml.Node {
		first := []*yaml.Node{yamledit.String("name"), yamledit.StringLike(yamledit.Get(model, "name"), name)}
		second := []*yaml.Node{
			yamledit.String(valueKey),
			yamledit.StringLike(yamledit.Get(model, valueKey), e.images[name]),
		}
		if keys := yamledit.Keys(model); len(keys) > 0 && keys[0] == valueKey {
			first, second = second, first
		}
		item := yamledit.Mapping(slices.Concat(first, second)...)
		if model != nil {
			item.Style = model.Style & yaml.FlowStyle
		}
		return item
	}
	listUpdater{keyOf: nameOf, stale: e.stale, build: build}.update(parent, key, e.names)
	for _, item := range yamledit.Items(parent, key) {
		image := e.images[nameOf(item)]
		// A template's ${VARIABLE} is filled in by its build, so a fixed image does not replace it.
		keepVariable := catalog.HasVariable(yamledit.Text(item, valueKey)) && !catalog.HasVariable(image)
		if image != "" && !keepVariable {
			yamledit.Delete(item, "valueFrom")
			yamledit.SetText(item, valueKey, image)
		}
	}
}
