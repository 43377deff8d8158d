package release

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/offer"
	"github.com/olmcompat/olmcompat/pkg/internal/streamname"
	"github.com/olmcompat/olmcompat/pkg/internal/traits"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// offered is what a bundle's own dropdowns and CRDs say of its streams.
type offered struct {
	names []string
	// unset is the CRD's default, or "".
	unset string
}

func offeredBy(b *bundle.Bundle, m *matrix.Matrix) (offered, error) {
	rendered, err := b.Render(b.Name, fbc.MetadataCSV)
	if err != nil {
		return offered{}, err
	}
	o := offer.NewBook(nil).Of(b.Version, (&traits.Reader{Field: m.Field()}).Read(&rendered, b.Manifests))
	return offered{slices.DeleteFunc(o.Names(), func(name string) bool { return name == matrix.DefaultStream }), o.Default}, nil
}

// leads reports whether a built bundle has its streams from a source of its own, so that the matrix
// must follow it. One that merely lacks some of the matrix's is from before they were synced.
func (n *next) leads() bool {
	m := n.project.Matrix
	unknown := func(name string) bool {
		return !slices.ContainsFunc(m.Streams, func(s matrix.Stream) bool { return s.Name == name })
	}
	return n.From != "" && len(m.Streams) > 0 && len(n.offered.names) > 0 &&
		(m.Installs() && len(pinnedImages(m)) == 0 || slices.ContainsFunc(n.offered.names, unknown))
}

// agrees reports whether the edited matrix has nothing to add to a bundle that leads it.
func (n *next) agrees(m *matrix.Matrix) bool {
	var names []string
	for _, s := range m.StreamsOf(n.Version) {
		names = append(names, s.Name)
	}
	return n.leads() && len(pinnedImages(m)) == 0 && len(m.Selector.Images) == 0 && (n.Default == "" || n.Default == n.offered.unset) &&
		slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(n.offered.names)))
}

// followGains makes a step of each stream that the built bundle offers, oldest first, so that an alias follows its patches.
func (e *editor) followGains() (steps []func() error) {
	if !e.leads() {
		return nil
	}
	operand := e.project.Matrix.Operand()
	names := slices.Clone(e.offered.names)
	slices.SortStableFunc(names, func(a, b string) int { return streamname.NewestFirst(operand, b, a) })
	for _, name := range names {
		steps = append(steps, func() error { e.gain(name); return nil })
	}
	for _, line := range e.installedLines(operand) {
		steps = append(steps, func() error {
			if !e.listsInstalled() || !e.hasOperandRows() {
				return nil
			}
			return e.addSupport(line.Set())
		})
	}
	return steps
}

func (e *editor) gain(name string) {
	set, numbered := streamname.Versions(e.axis, name)
	line, hasLine := streamname.Line(e.axis, name)
	row := slices.IndexFunc(e.m.Streams, func(s matrix.Stream) bool { return s.Name == name && s.Ref == "" && !s.Operator.IsEmpty() })
	switch {
	case e.shipping(name) >= 0:
	case row >= 0:
		e.extend(e.row("streams", row), "operator", e.m.Streams[row].Operator)
	case !e.listsInstalled():
		e.addStream(name, version.Set{}, e.imagesLike("", name))
	case numbered:
		e.addStream(name, set, e.imagesLike("v", strings.TrimPrefix(name, "v")))
		if prefix := strings.TrimSuffix(name, strings.TrimPrefix(name, "v")); slices.Contains(e.offered.names, prefix+line.String()+streamname.Latest) {
			e.pointAlias(prefix, line)
		}
	case hasLine && streamname.IsLatest(name):
		e.add("streams", slices.Concat(textPair("name", name), e.versionsPair("operator", e.extent()), axisPair(e.axis, "latest", line.Set()))...)
	default: // such as master
		e.add("streams", slices.Concat(textPair("name", name), e.versionsPair("operator", e.extent()), []*yaml.Node{yamledit.String("latest"), yamledit.Quoted("*")})...)
	}
}

// installedLines leaves out a line that has only a prerelease and no alias, as a development build has.
func (e *editor) installedLines(operand axis.Axis) (lines []axis.Version) {
	for _, name := range e.offered.names {
		if v, numbered := streamname.Rank(operand, name); numbered && !version.IsPrerelease(v) {
			line, _ := streamname.Line(operand, name)
			lines = append(lines, line)
		}
	}
	return axis.Sorted(lines)
}

// newDefault returns the stream that the flag, or else a built bundle's CRD, makes the default.
func (e *editor) newDefault() string {
	if e.leads() && slices.Contains(e.offered.names, e.offered.unset) {
		return cmp.Or(e.Default, e.offered.unset)
	}
	return e.Default
}

// followLosses retires what earlier releases had and the built bundle does not offer.
func (e *editor) followLosses() error {
	if !e.leads() {
		return nil
	}
	return e.retireAll(func(s matrix.Stream) bool {
		return !slices.Contains(e.offered.names, s.Name) && s.Operator.Overlaps(version.Below(e.Version)) &&
			slices.ContainsFunc(e.project.Matrix.Streams, func(old matrix.Stream) bool { return old.Name == s.Name })
	})
}

// followLines ends the support rows of the lines that no stream installs any more.
func (e *editor) followLines() error {
	if !e.leads() || !e.listsInstalled() {
		return nil
	}
	var gone version.Set
	for _, line := range axis.Among(e.m.Lines(), e.m.Supported(e.Version, e.axis)) {
		if !slices.ContainsFunc(e.m.StreamsOf(e.Version), func(s matrix.Stream) bool { return s.Operand().Overlaps(line.Set()) }) {
			gone = gone.Union(line.Set())
		}
	}
	e.dropSupport(gone)
	return nil
}
