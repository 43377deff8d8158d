// Package offer tells what each release lets its users run, from a matrix or, without one, from its bundle.
package offer

import (
	"cmp"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/streamname"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Offer is what one release lets its users run.
type Offer struct {
	// Streams holds their names: by kind, or from a matrix under no scope.
	Streams []traits.Values
	// Lines holds the operand's lines that are served. With no matrix they are those in the streams' names.
	Lines []axis.Version
	// Default is what an unset field means, if that is known.
	Default string
}

// Book tells the [Offer] of any release of one package.
type Book struct {
	// Matrix is an empty one if the package has none.
	Matrix *matrix.Matrix
	// Lines are the matrix's.
	Lines []axis.Version
	*matrix.Bench
	traits.Reader
	// lines holds what Line has read, as releases share most names.
	lines map[string]axis.Version
}

// NewBook prefers what the matrix, which may be nil, says to what the bundles do.
func NewBook(m *matrix.Matrix) *Book {
	m = cmp.Or(m, &matrix.Matrix{})
	return &Book{Matrix: m, Lines: m.Lines(), Bench: m.Bench(), Reader: traits.Reader{Field: m.Field()}, lines: map[string]axis.Version{}}
}

// Of describes one release.
func (b *Book) Of(release version.Version, t *traits.Traits) Offer {
	o := Offer{Default: t.Default}
	for _, kind := range t.Offered {
		o.Streams = append(o.Streams, traits.Values{Scope: kind.Scope, Values: b.withoutDanglingAliases(kind.Values)})
	}
	var judge matrix.Judge
	if len(b.Matrix.Streams)+len(b.Lines) > 0 { // or else the matrix offers nothing
		judge = b.Judge(release)
	}
	var names []string
	for _, stream := range judge.Streams() {
		if names = append(names, stream.Name); stream.Default.Contains(release) {
			o.Default = stream.Name
		}
	}
	if len(b.Matrix.Streams) > 0 {
		o.Streams = []traits.Values{{Values: names}}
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
func (b *Book) Line(name string) (axis.Version, bool) {
	line, named := b.lines[name]
	if !named {
		if line, named = streamname.Line(b.Matrix.Operand(), name); named {
			b.lines[name] = line
		}
	}
	return line, named
}

// withoutDanglingAliases leaves out a v1.24-latest that has outlived every v1.24 patch, and so installs nothing.
func (b *Book) withoutDanglingAliases(names []string) []string {
	if !slices.ContainsFunc(names, streamname.IsLatest) {
		return names
	}
	patched := map[axis.Version]bool{}
	for _, name := range names {
		if line, named := b.Line(name); named && !streamname.IsLatest(name) {
			patched[line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		line, named := b.Line(name)
		return named && streamname.IsLatest(name) && len(patched) > 0 && !patched[line]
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
