// Package offer tells what each release lets its users run, from a matrix or, without one, from its bundle.
package streams

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Offer is what one release lets its users run.
type Offer struct {
	// Streams holds their names: by kind, or from a matrix under no scope.
	Streams []Values
	// Lines holds the operand's lines that are served. With no matrix they are those in the streams' names.
	Lines []axis.Version
	// Default is what an unset field means, if that is known.
	Default string
}

// OfferReader tells the [Offer] of any release of one package.
type OfferReader struct {
	// Matrix is an empty one if the package has none.
	Matrix *matrix.Matrix
	// Lines are the matrix's.
	Lines []axis.Version
	*matrix.Evaluator
	FieldReader
	// lines holds what Line has read, as releases share most names.
	lines map[string]axis.Version
}

// NewOfferReader prefers what the matrix, which may be nil, says to what the bundles do.
func NewOfferReader(m *matrix.Matrix) *OfferReader {
	m = cmp.Or(m, &matrix.Matrix{})
	return &OfferReader{
		Matrix:      m,
		Lines:       m.Lines(),
		Evaluator:   m.NewEvaluator(),
		FieldReader: FieldReader{Field: m.Field()},
		lines:       map[string]axis.Version{},
	}
}

// Of describes one release.
func (b *OfferReader) Of(release version.Version, t *Field) Offer {
	o := Offer{Default: t.Default}
	for _, kind := range t.Offered {
		o.Streams = append(o.Streams, Values{Scope: kind.Scope, Values: b.withoutDanglingAliases(kind.Values)})
	}
	var judge matrix.ReleaseSupport
	if len(b.Matrix.Streams)+len(b.Lines) > 0 { // or else the matrix offers nothing
		judge = b.SupportOf(release)
	}
	var names []string
	for _, stream := range judge.Streams() {
		if names = append(names, stream.Name); stream.Default.Contains(release) {
			o.Default = stream.Name
		}
	}
	if len(b.Matrix.Streams) > 0 {
		o.Streams = []Values{{Values: names}}
	}
	if len(b.Lines) > 0 {
		o.Lines = axis.Among(b.Lines, judge.Served())
		return o
	}
	for _, name := range o.Names() {
		if line, named := b.Line(name); named {
			o.Lines = append(o.Lines, line)
		}
	}
	o.Lines = axis.Sorted(o.Lines)
	return o
}

// Line reads the line in a stream's name.
func (b *OfferReader) Line(name string) (axis.Version, bool) {
	line, named := b.lines[name]
	if !named {
		if line, named = matrix.StreamLine(b.Matrix.Operand(), name); named {
			b.lines[name] = line
		}
	}
	return line, named
}

// withoutDanglingAliases leaves out a v1.24-latest that has outlived every v1.24 patch, and so installs nothing.
func (b *OfferReader) withoutDanglingAliases(names []string) []string {
	if !slices.ContainsFunc(names, matrix.IsLatestStream) {
		return names
	}
	patched := map[axis.Version]bool{}
	for _, name := range names {
		if line, named := b.Line(name); named && !matrix.IsLatestStream(name) {
			patched[line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		line, named := b.Line(name)
		return named && matrix.IsLatestStream(name) && len(patched) > 0 && !patched[line]
	})
}

// Names returns the streams that any kind takes.
func (o Offer) Names() []string {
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
