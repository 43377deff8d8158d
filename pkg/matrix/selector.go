package matrix

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DefaultField picks the stream, unless a matrix names another field.
const DefaultField = "spec.version"

// Field returns the dotted path of the field that picks a stream.
func (m *Matrix) Field() string { return cmp.Or(m.Selector.Field, DefaultField) }

// Selector says how the operator reads [Matrix.Field]. The zero value holds the defaults.
type Selector struct {
	// Field is "" for [DefaultField].
	Field string
	// Integer says that the field is a number, and not text.
	Integer bool
	// InstallsOperand is the key of that name. [Matrix.Installs] is the answer.
	InstallsOperand bool
	// OtherOperand is set by "installs: false" or "installsIstio: false", and holds whatever the streams are called.
	OtherOperand bool
	// Kinds are the custom resources that have the field.
	Kinds []Kind
	// Images are those of the stream named "default". {version} is the release.
	Images map[string]string
	// KeepRunning makes an unset spec.version stay on the running stream
	// instead of following each release's default.
	KeepRunning bool
	// SuppliesDefault is "defaultFrom: selector": the operator gives an unset
	// field its meaning, and the CRD's default, if there is one, never changes.
	SuppliesDefault bool

	// Variables and RelatedImages name each stream's images in the CSV.
	Variables, RelatedImages Naming
	// Container gets the variables: "name" or "deployment/name".
	Container string
	// NoDropdown leaves the console's form as it is.
	NoDropdown bool
	// AddEnum and AddDefault give one to a spec.version that has none.
	AddEnum, AddDefault bool
	Tables              []Table
}

// Follows reports whether a field can stay unset, and then moves to each release's default.
func (s Selector) Follows() bool { return s.SuppliesDefault && !s.KeepRunning }

// KindNames returns the names of the kinds.
func (s Selector) KindNames() []string {
	var names []string
	for _, kind := range s.Kinds {
		names = append(names, kind.Name)
	}
	return names
}

// ImagesOf returns the images of a release's stream named "default".
func (s Selector) ImagesOf(release version.Version) map[string]string {
	images := make(map[string]string, len(s.Images))
	for component, image := range s.Images {
		// A tag cannot hold "+".
		images[component] = strings.ReplaceAll(image, "{version}", strings.ReplaceAll(release.String(), "+", "_"))
	}
	return images
}

// Naming names one entry for each image of each stream.
type Naming struct {
	// Pattern holds {component} and {stream}, or {COMPONENT} and {STREAM} for
	// capitals. If it is empty, the usual names are meant.
	Pattern string
	// Off means that no such entries are written.
	Off bool
}

// Kind is a custom resource that has spec.version, with its own limits.
type Kind struct {
	Name string
	// Operand limits it to the streams of those versions of the operand.
	Operand version.Set
	// Aliases says whether it accepts names such as v1.24-latest.
	Aliases bool
	At      diag.Position
}

// TableFormat is the syntax of a [Table].
type TableFormat string

// The formats of a table.
const (
	TableGo   TableFormat = "go"
	TableYAML TableFormat = "yaml"
	TableJSON TableFormat = "json"
	// TableImages maps each stream to one component's image_name and image_version, as Kiali's playbooks read it.
	TableImages TableFormat = "images"
)

// Table is a file in which the operator finds its streams.
type Table struct {
	// Path starts from the matrix's folder. With {version}, each release has its own file.
	Path   string
	Format TableFormat
	// Package and Variable are for [TableGo].
	Package, Variable string
	// Component and DefaultTag are for [TableImages].
	Component, DefaultTag string
	// CamelCase gives a new [TableImages] the keys imageName and imageVersion.
	CamelCase bool
	At        diag.Position
}

func (d *decoder) selector(node *yaml.Node) Selector {
	var s Selector
	unset, defaultFrom, dropdown, fieldType := "follow", "crd", true, "string"
	given := d.mapping(node, "selector", fields{
		"field":         into(&s.Field, d.path),
		"type":          into(&fieldType, oneOf(d, "string", "integer")),
		"installsIstio": into(&s.InstallsOperand, d.flag),
		"kinds":         into(&s.Kinds, listOf(d.kind)),
		"images":        into(&s.Images, d.images),
		"unset":         into(&unset, oneOf(d, "follow", "keep")),
		"defaultFrom":   into(&defaultFrom, oneOf(d, "crd", "selector")),
		"variables":     into(&s.Variables, d.naming),
		"relatedImages": into(&s.RelatedImages, d.naming),
		"container":     into(&s.Container, d.name),
		"dropdown":      into(&dropdown, d.flag),
		"addEnum":       into(&s.AddEnum, d.flag),
		"addDefault":    into(&s.AddDefault, d.flag),
		"tables":        into(&s.Tables, listOf(d.table)),
	})
	_, stated := given["installsIstio"]
	s.OtherOperand = stated && !s.InstallsOperand
	s.KeepRunning, s.NoDropdown, s.Integer = unset == "keep", !dropdown, fieldType == "integer"
	if s.Field != "" && !strings.HasPrefix(s.Field, "spec.") {
		d.fail(given["field"], s.Field+" is not in a resource's spec", "write its whole path, as in spec."+s.Field)
	}
	if s.SuppliesDefault = defaultFrom == "selector"; s.SuppliesDefault && s.AddDefault {
		d.fail(
			given["addDefault"],
			"with defaultFrom: selector the CRD gains no default, since OLM v1 refuses that",
			"remove addDefault",
		)
	} else if s.KeepRunning && s.AddDefault {
		d.fail(
			given["addDefault"],
			"the API server stores a CRD's default, so with one "+cmp.Or(s.Field, DefaultField)+" is never unset",
			"remove addDefault, or unset: keep",
		)
	}
	checkUnique(d, "table", s.Tables, func(t Table) (string, diag.Position) { return path.Clean(t.Path), t.At })
	return s
}

func (d *decoder) kind(node *yaml.Node) Kind {
	k := Kind{Operand: version.All(), Aliases: true, At: d.at(node)}
	d.namedRow(node, "a kind", fields{
		"name":             into(&k.Name, d.name),
		d.m.Operand().Name: into(&k.Operand, d.set),
		"aliases":          into(&k.Aliases, d.flag),
	})
	return k
}

var namingPattern = regexp.MustCompile(`^[-.\w{}]*\{(stream|STREAM)\}[-.\w{}]*$`)

func (d *decoder) naming(node *yaml.Node) Naming {
	if node.Tag == "!!bool" {
		return Naming{Off: !d.flag(node)}
	}
	pattern := d.pattern(node, "{component}", "{stream}", "{COMPONENT}", "{STREAM}")
	if pattern != "" && !namingPattern.MatchString(pattern) {
		d.fail(d.at(node), fmt.Sprintf("%q does not give each stream a name of its own", pattern),
			`write false, or letters, digits and "_" around {stream}, as in RELATED_IMAGE_{component}_{stream}`)
	}
	return Naming{Pattern: pattern}
}

var tableFormats = map[string]TableFormat{".go": TableGo, ".yaml": TableYAML, ".yml": TableYAML, ".json": TableJSON}

func (d *decoder) table(node *yaml.Node) Table {
	t := Table{At: d.at(node)}
	known := fields{
		"path":       func(n *yaml.Node) { t.Path = strings.ReplaceAll(d.pattern(n, "{version}"), `\`, "/") },
		"format":     into(&t.Format, oneOf(d, TableGo, TableYAML, TableJSON, TableImages)),
		"package":    into(&t.Package, d.goName),
		"variable":   into(&t.Variable, d.goName),
		"component":  into(&t.Component, d.name),
		"camelCase":  into(&t.CamelCase, d.flag),
		"defaultTag": into(&t.DefaultTag, d.name),
	}
	if node.Kind == yaml.ScalarNode {
		known["path"](node)
	} else {
		d.mapping(node, "a table", known, "path")
	}
	t.Format = cmp.Or(t.Format, tableFormats[strings.ToLower(path.Ext(t.Path))])
	switch {
	case t.Path == "":
	case t.Format == "":
		d.fail(
			t.At,
			"the name of table "+t.Path+" does not tell its format",
			"end it in .go, .yaml or .json, or give format",
		)
	case t.Format != TableGo && t.Package+t.Variable != "":
		d.fail(t.At, "package and variable are only for a table in Go", "remove them")
	case t.Format != TableImages && (t.Component+t.DefaultTag != "" || t.CamelCase):
		d.fail(
			t.At,
			"camelCase, component and defaultTag are only for a table of images",
			"add format: images, or remove them",
		)
	}
	return t
}

func (d *decoder) goName(node *yaml.Node) string {
	name := d.name(node)
	if name != "" && !token.IsIdentifier(name) {
		d.fail(d.at(node), fmt.Sprintf("%q is not a Go name", name), "use letters and digits")
	}
	return name
}
