package matrix

import (
	"cmp"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// DefaultField is the field of a custom resource that selects a stream, unless the matrix names another.
const DefaultField = "spec.version"

// Field returns the dotted path of the custom resource's field that selects a stream.
func (m *Matrix) Field() string { return cmp.Or(m.Selector.Field, DefaultField) }

// Selector says how the operator reads [Matrix.Field]. The zero value holds the defaults.
type Selector struct {
	// Field is "" for [DefaultField].
	Field string
	// Integer is true if the field is a number and not a string.
	Integer bool
	// InstallsOperand is set by "installsIstio: true". To learn whether the operator
	// installs its operand, call [Matrix.InstallsOperand], which also considers the other keys.
	InstallsOperand bool
	// FindsOperand is set by "installs: false" or "installsIstio: false". The operator
	// then does not install its operand, even if the names of its streams suggest so.
	FindsOperand bool
	// Kinds are the custom resources that have the field.
	Kinds []Kind
	// Images are the images of the stream named "default". In them, {version} stands for the release.
	Images map[string]string
	// KeepRunning makes an unset spec.version stay on the running stream
	// instead of following each release's default.
	KeepRunning bool
	// SuppliesDefault is set by "defaultFrom: selector". The operator then decides what
	// an unset field means, and the CRD's default, if there is one, never changes.
	SuppliesDefault bool

	// Variables and RelatedImages say how to name the environment variables and the
	// relatedImages entries that hold each stream's images in the CSV.
	Variables, RelatedImages Naming
	// Container is the container that gets the variables, as "name" or "deployment/name".
	Container string
	// NoDropdown keeps the streams out of the dropdown in the console's form.
	NoDropdown bool
	// AddEnum and AddDefault add an enum or a default to the field in a CRD that has none.
	AddEnum, AddDefault bool
	// Tables are the files that 'olmcompat sync' writes the streams into.
	Tables []Table
}

// FollowsDefault reports whether a resource can leave the field unset, and then moves to each new release's default stream.
func (s Selector) FollowsDefault() bool { return s.SuppliesDefault && !s.KeepRunning }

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

// Naming says how to name the CSV's entry for each image of each stream.
type Naming struct {
	// Pattern holds {component} and {stream}, or {COMPONENT} and {STREAM} for
	// capitals. If it is empty, the default pattern is used.
	Pattern string
	// Off means that no such entries are written.
	Off bool
}

// Kind is a kind of custom resource that has [Matrix.Field]. It may accept only some of the streams.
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

// Table is a generated file from which the operator reads its streams.
type Table struct {
	// Path is relative to the matrix's folder. If it has {version}, each release has its own file.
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
