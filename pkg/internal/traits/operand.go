package traits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Operand is what a release lets its users run.
type Operand struct {
	// Streams holds the values of spec.version: by kind, or from a matrix under no scope.
	Streams []Values
	// Minors holds the Istio minors served. With no matrix they are the minors in the streams' names.
	Minors []version.Minor
	// Default is what an unset spec.version means, if that is known.
	Default string
}

// Operands tells the [Operand] of any release of one package.
type Operands struct {
	matrix *matrix.Matrix
	minors []version.Minor
}

// NewOperands prefers what the matrix, which may be nil, says to what the bundles do.
func NewOperands(m *matrix.Matrix) Operands {
	if m == nil {
		return Operands{}
	}
	return Operands{matrix: m, minors: m.IstioMinors()}
}

// Of describes one release.
func (o Operands) Of(release version.Version, t *Traits) Operand {
	operand := Operand{Default: t.Default}
	for _, kind := range t.Offered {
		operand.Streams = append(operand.Streams, Values{kind.Scope, withoutDanglingAliases(kind.Values)})
	}
	if o.matrix != nil {
		o.addMatrix(&operand, release)
	}
	if len(o.minors) == 0 {
		for _, name := range operand.Names() {
			if minor, ok := MinorIn(name); ok {
				operand.Minors = append(operand.Minors, minor)
			}
		}
		slices.SortFunc(operand.Minors, version.Minor.Compare)
		operand.Minors = slices.Compact(operand.Minors)
	}
	return operand
}

// withoutDanglingAliases leaves out a v1.24-latest that has outlived every v1.24 patch, and so installs nothing.
func withoutDanglingAliases(names []string) []string {
	isAlias := func(name string) bool { return strings.HasSuffix(name, "-latest") }
	patched := map[version.Minor]bool{}
	for _, name := range names {
		if minor, ok := MinorIn(name); ok && !isAlias(name) {
			patched[minor] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		minor, ok := MinorIn(name)
		return ok && isAlias(name) && len(patched) > 0 && !patched[minor]
	})
}

func (o Operands) addMatrix(operand *Operand, release version.Version) {
	var names []string
	var served []version.Set
	for _, stream := range o.matrix.StreamsOf(release) {
		names, served = append(names, stream.Name), append(served, stream.Istio)
		if stream.Default.Contains(release) {
			operand.Default = stream.Name
		}
	}
	if len(o.matrix.Streams) > 0 {
		operand.Streams = []Values{{Values: names}}
	}
	operand.Minors = slices.Clone(o.matrix.SupportedIstio(release).Union(served...).Among(o.minors)) // Among has room for all
}

// Names returns the values of spec.version that any kind takes.
func (o Operand) Names() []string {
	var names []string
	seen := map[string]bool{}
	for _, kind := range o.Streams {
		for _, name := range kind.Values {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

var leadingMinor = regexp.MustCompile(`^v?\d+\.\d+`)

// MinorIn reads the minor in a stream's name, such as v1.24.3 or v1.24-latest.
func MinorIn(name string) (version.Minor, bool) {
	minor, err := version.ParseMinor(leadingMinor.FindString(name))
	return minor, err == nil
}

// ExampleVersion returns the spec.version in the CSV's alm-examples, with which
// the console fills in a new resource. It is the only default in the csv form.
func (t *Traits) ExampleVersion() string {
	examples, err := yamljson.Document{Text: []byte(t.Annotation("alm-examples")), Line: 1}.JSON("alm-examples")
	if err != nil {
		return ""
	}
	for example := range yamljson.Items(examples) {
		if value := text(field(example, "spec", "version")); value != "" {
			return value
		}
	}
	return ""
}

// InstallsIstio reports whether spec.version is an Istio version, going by the kinds that have it.
func (t *Traits) InstallsIstio() bool {
	return slices.ContainsFunc(t.Offered, func(kind Values) bool { return strings.HasPrefix(kind.Scope, "Istio") })
}
