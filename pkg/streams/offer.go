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
	// Streams holds the streams' names: one list for each kind if they come from the bundle, and one list
	// without a scope if they come from the matrix.
	Streams []Values
	// Lines holds the operand's lines that the release can serve. Without a matrix they are read from the
	// streams' names.
	Lines []axis.Version
	// Default is the stream that is used if the field is not set, or "" if that is not known.
	Default string
}

// OfferReader works out the [Offer] of each release of one package. It is not safe for concurrent use.
type OfferReader struct {
	// Matrix is the package's matrix, or an empty one if it has none.
	Matrix *matrix.Matrix
	// Lines holds the operand's lines that the matrix names.
	Lines []axis.Version
	*matrix.Evaluator
	FieldReader
	// lineCache holds the results of Line, since releases share most of their streams' names.
	lineCache map[string]axis.Version
}

// NewOfferReader returns a reader that prefers what the matrix says to what the bundles say. m may be nil.
func NewOfferReader(m *matrix.Matrix) *OfferReader {
	m = cmp.Or(m, &matrix.Matrix{})
	return &OfferReader{
		Matrix:      m,
		Lines:       m.Lines(),
		Evaluator:   m.NewEvaluator(),
		FieldReader: FieldReader{Field: m.Field()},
		lineCache:   map[string]axis.Version{},
	}
}

// Of returns the offer of a release, given what its bundle says about the field.
func (r *OfferReader) Of(release version.Version, field *Field) Offer {
	o := Offer{Default: field.Default}
	for _, kind := range field.Offered {
		o.Streams = append(o.Streams, Values{Scope: kind.Scope, Values: r.withoutDanglingAliases(kind.Values)})
	}
	var support matrix.ReleaseSupport
	if len(r.Matrix.Streams)+len(r.Lines) > 0 { // an empty matrix has nothing to evaluate
		support = r.SupportOf(release)
	}
	var names []string
	for _, stream := range support.Streams() {
		names = append(names, stream.Name)
		if stream.Default.Contains(release) {
			o.Default = stream.Name
		}
	}
	if len(r.Matrix.Streams) > 0 {
		o.Streams = []Values{{Values: names}}
	}
	if len(r.Lines) > 0 {
		o.Lines = axis.Among(r.Lines, support.OperandVersions())
		return o
	}
	for _, name := range o.Names() {
		if line, named := r.Line(name); named {
			o.Lines = append(o.Lines, line)
		}
	}
	o.Lines = axis.Sorted(o.Lines)
	return o
}

// Line returns the operand's line that a stream is named after, such as 1.24 for v1.24.3, if there is one.
func (r *OfferReader) Line(name string) (axis.Version, bool) {
	if line, cached := r.lineCache[name]; cached {
		return line, true
	}
	line, named := matrix.StreamLine(r.Matrix.Operand(), name)
	if named {
		r.lineCache[name] = line
	}
	return line, named
}

// withoutDanglingAliases leaves out an alias such as v1.24-latest if no v1.24 patch is left, since it then
// installs nothing.
func (r *OfferReader) withoutDanglingAliases(names []string) []string {
	if !slices.ContainsFunc(names, matrix.IsLatestStream) {
		return names
	}
	patched := map[axis.Version]bool{}
	for _, name := range names {
		if line, named := r.Line(name); named && !matrix.IsLatestStream(name) {
			patched[line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		line, named := r.Line(name)
		return named && matrix.IsLatestStream(name) && len(patched) > 0 && !patched[line]
	})
}

// Names returns the names of the streams of all kinds, each once.
func (o Offer) Names() []string {
	var names []string
	seen := map[string]bool{}
	for _, kind := range o.Streams {
		for _, name := range kind.Values {
			if !seen[name] {
				names = append(names, name)
				seen[name] = true
			}
		}
	}
	return names
}
