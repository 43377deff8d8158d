package bundle

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const packageAnnotation = "operators.operatorframework.io.bundle.package.v1"

// metadata is what has been read from a bundle's metadata folder. opm recognises these files by their
// content, whatever their names, and uses the first of each kind.
type metadata struct {
	annotations              annotations
	annotationsFile          *file
	dependencies, properties []declaredProperty
}

type annotations struct {
	Package        string `json:"operators.operatorframework.io.bundle.package.v1"`
	Channels       string `json:"operators.operatorframework.io.bundle.channels.v1"`
	DefaultChannel string `json:"operators.operatorframework.io.bundle.channel.default.v1"`
}

func (a annotations) channels() []string {
	var names []string
	for name := range strings.SplitSeq(a.Channels, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// declaredProperty is a property or dependency that is written in one of the bundle's files, with its
// position.
type declaredProperty struct {
	fbc.Property
	file *file
	keys []string
}

func (r *reader) readMetadata() (*metadata, error) {
	entries, err := r.readDir(metadataDir, "annotations.yaml, which names the package")
	if err != nil {
		return nil, err
	}
	m := &metadata{}
	for _, entry := range entries {
		// opm does read hidden files here, but a .DS_Store is not worth a warning.
		isJunk := strings.HasPrefix(entry.Name(), "._") ||
			strings.HasPrefix(entry.Name(), ".") && !fileio.IsDataFile(entry.Name())
		if entry.IsDir() || isJunk {
			continue
		}
		f, err := r.open(path.Join(metadataDir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if f != nil {
			r.addMetadata(m, f.detach())
		}
	}
	const hint = "set " + packageAnnotation + " under annotations: in metadata/annotations.yaml"
	if m.annotationsFile == nil {
		return nil, diag.Unreadable(r.position(metadataDir), "no readable file here names the bundle's package", hint)
	}
	if m.annotations.Package == "" {
		return nil, m.annotationsFile.errorAt("the annotations do not name the bundle's package", hint, "annotations")
	}
	return m, nil
}

// addMetadata takes the annotations, dependencies and properties from one file of metadata/.
func (r *reader) addMetadata(m *metadata, f *file) {
	if found := decodeMetadata[struct{ Annotations annotations }](r, f).Annotations; found != (annotations{}) {
		if m.annotationsFile == nil {
			m.annotations, m.annotationsFile = found, f
		} else {
			r.warnDuplicateSection(f, "annotations", m.annotationsFile)
		}
	}
	dependencies := decodeMetadata[struct{ Dependencies []fbc.Property }](r, f).Dependencies
	m.dependencies = r.keepFirstList(m.dependencies, dependencies, f, "dependencies")
	properties := decodeMetadata[struct{ Properties []fbc.Property }](r, f).Properties
	m.properties = r.keepFirstList(m.properties, properties, f, "properties")
	r.checkTopLevelKey(f)
}

// decodeMetadata returns one section of a file, or nothing if opm could not read it.
func decodeMetadata[T any](r *reader, f *file) (section T) {
	value, unquoted, err := decode[T](f)
	if err != nil {
		r.recordSkipped(diag.RuleBundleFileDropped, f, err)
		return section
	}
	// In these files opm turns an unquoted value back into text, which changes only values such as 1.30.
	r.warnUnquoted(slices.DeleteFunc(unquoted, func(u unquotedValue) bool { return u.typed == u.read }))
	return *value
}

// keepFirstList returns the list from an earlier file if there is one, and otherwise the one found under key
// in f.
func (r *reader) keepFirstList(
	earlier []declaredProperty,
	found []fbc.Property,
	f *file,
	key string,
) []declaredProperty {
	if len(earlier) > 0 {
		if len(found) > 0 {
			r.warnDuplicateSection(f, key, earlier[0].file)
		}
		return earlier
	}
	list := make([]declaredProperty, len(found))
	for i, property := range found {
		list[i] = declaredProperty{Property: property, file: f, keys: []string{key, strconv.Itoa(i)}}
	}
	return list
}

func (r *reader) warnDuplicateSection(f *file, key string, first *file) {
	r.warn(
		diag.RuleBundleFileDropped,
		f.positionAt(key),
		"these "+key+" are left out, as opm uses only those in "+path.Base(first.name),
		"merge the two files",
	)
}

// checkDependency warns of a dependency that nothing can satisfy, so that OLM would never install the bundle.
func (r *reader) checkDependency(d declaredProperty) {
	warn := func(lack, hint string) {
		message := "nothing can meet this " + d.Type + " dependency: " + lack
		r.warn(diag.RuleBadDependency, d.file.positionAt(d.keys...), message, hint)
	}
	switch d.Type {
	case typeGVK:
		if needed, _ := valueOf[gvk](d); needed.Kind == "" || needed.Version == "" {
			warn("it lacks a kind or a version", "give its group, kind and version under value:")
		}
	case typePackage:
		needed, _ := valueOf[packageValue](d)
		if needed.Name == "" || needed.Version == "" {
			warn("it lacks a packageName or a version", "give both under value:, with the range as version")
		} else if _, err := version.ParseOLMRange(needed.Version); err != nil {
			warn(fmt.Sprintf("OLM cannot read the range %q", needed.Version), `write it like ">=1.2.0 <2.0.0"`)
		}
	}
}

// checkTopLevelKey warns of a dependencies.yaml or properties.yaml whose top-level key is misspelt.
func (r *reader) checkTopLevelKey(f *file) {
	var keys map[string]json.RawMessage
	want := strings.TrimSuffix(path.Base(f.name), path.Ext(f.name))
	if want != "dependencies" && want != "properties" || json.Unmarshal(f.json, &keys) != nil || len(keys) == 0 {
		return
	}
	for key := range keys {
		if slices.Contains([]string{"annotations", "dependencies", "properties"}, strings.ToLower(key)) {
			return
		}
	}
	r.warn(
		diag.RuleBundleFileDropped,
		f.start(),
		"this file is left out, as it has no "+want+" key",
		"put the list under "+want+":",
	)
}
