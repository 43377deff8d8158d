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

// metadata is what a bundle's metadata folder adds up to. opm knows these
// files by their content, whatever their names, and uses the first of each.
type metadata struct {
	annotations              annotations
	annotationsFile          *file
	dependencies, properties []declared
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

// declared is a property or dependency that someone wrote, and where.
type declared struct {
	fbc.Property
	file *file
	keys []string
}

func (r *reader) readMetadata() (*metadata, error) {
	entries, err := r.list(metadataDir, "annotations.yaml, which names the package")
	if err != nil {
		return nil, err
	}
	m := &metadata{}
	for _, entry := range entries {
		// opm does read hidden files here, but a .DS_Store is not worth a warning.
		litter := strings.HasPrefix(entry.Name(), "._") ||
			strings.HasPrefix(entry.Name(), ".") && !fileio.IsDataFile(entry.Name())
		if entry.IsDir() || litter {
			continue
		}
		f, err := r.open(path.Join(metadataDir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if f != nil {
			r.addMetadata(m, f.keep())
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

func (r *reader) addMetadata(m *metadata, f *file) {
	if found := decodeMetadata[struct{ Annotations annotations }](r, f).Annotations; found != (annotations{}) {
		if m.annotationsFile == nil {
			m.annotations, m.annotationsFile = found, f
		} else {
			r.warnOfRepeat(f, "annotations", m.annotationsFile)
		}
	}
	dependencies := decodeMetadata[struct{ Dependencies []fbc.Property }](r, f).Dependencies
	m.dependencies = r.firstList(m.dependencies, dependencies, f, "dependencies")
	properties := decodeMetadata[struct{ Properties []fbc.Property }](r, f).Properties
	m.properties = r.firstList(m.properties, properties, f, "properties")
	r.checkName(f)
}

// decodeMetadata returns one section of a file, or nothing if opm could not read it.
func decodeMetadata[T any](r *reader, f *file) (section T) {
	value, bare, err := decode[T](f)
	if err != nil {
		r.unread = append(r.unread, diag.FindingsOf(err, f.label)...)
		return section
	}
	// Here opm turns a bare value back into text, which harms only 1.30 and its like.
	r.warnUnquoted(slices.DeleteFunc(bare, func(u unquoted) bool { return u.typed == u.read }))
	return *value
}

func (r *reader) firstList(earlier []declared, found []fbc.Property, f *file, key string) []declared {
	if len(earlier) > 0 {
		if len(found) > 0 {
			r.warnOfRepeat(f, key, earlier[0].file)
		}
		return earlier
	}
	list := make([]declared, len(found))
	for i, property := range found {
		list[i] = declared{Property: property, file: f, keys: []string{key, strconv.Itoa(i)}}
	}
	return list
}

func (r *reader) warnOfRepeat(f *file, key string, first *file) {
	r.warn(
		RuleDropped,
		f.at(key),
		"these "+key+" are left out, as opm uses only those in "+path.Base(first.name),
		"merge the two files",
	)
}

// checkDependency warns of one that keeps OLM from ever installing the bundle.
func (r *reader) checkDependency(d declared) {
	warn := func(lack, hint string) {
		r.warn(RuleDependency, d.file.at(d.keys...), "nothing can meet this "+d.Type+" dependency: "+lack, hint)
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

// checkName warns of a dependencies.yaml or properties.yaml whose key is misspelt.
func (r *reader) checkName(f *file) {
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
	r.warn(RuleDropped, f.start(), "this file is left out, as it has no "+want+" key", "put the list under "+want+":")
}
