package release

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/internal/mesh"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// inherit gives the release the rows of the previous one, unless the matrix
// speaks of it already: then a range that ends was ended on purpose.
func (e *editor) inherit() error {
	ships := func(s matrix.Stream) bool { return !s.IsAlias() && s.Operator.Contains(e.Version) }
	if e.previous == nil || !e.m.SupportedIstio(e.Version).IsEmpty() || len(e.m.Support) == 0 && slices.ContainsFunc(e.m.Streams, ships) {
		return nil
	}
	before := e.previous.Version
	for i, row := range e.m.Support {
		if row.Operator.Contains(before) {
			e.extend(e.row("support", i), "operator", row.Operator)
		}
	}
	hasDefault := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return s.Default.Contains(e.Version) })
	for i, s := range e.m.Streams {
		successor := e.shipping(s.Name)
		if !s.Operator.Contains(before) || successor >= 0 && successor != i {
			continue
		}
		if successor < 0 {
			e.extend(e.row("streams", i), "operator", s.Operator)
		}
		if s.Default.Contains(before) && !hasDefault {
			e.extend(e.row("streams", i), "default", s.Default)
		}
	}
	return nil
}

func (e *editor) addIstio(text string) error {
	istio, err := version.ParseSet(text)
	if err != nil {
		return fmt.Errorf("the Istio to add: %w", err)
	}
	patch, single := istio.Single()
	if e.m.Selector.InstallsIstio && !single {
		return fmt.Errorf("%s installs Istio itself, so the Istio to add must be one version, such as 1.24.0, not %s", e.m.Package, text)
	}
	if single && mesh.IsOperand(e.m) {
		if err := e.addIstioStream(patch); err != nil {
			return err
		}
		istio = version.MinorOf(patch).Set()
	}
	if istio = istio.Without(e.m.SupportedIstio(e.Version)); !istio.IsEmpty() {
		e.support(istio)
	}
	return nil
}

// support pairs the Istio with the release, in the row that it has if it has one.
func (e *editor) support(istio version.Set) {
	for i, row := range e.m.Support {
		if row.Istio.String() == istio.String() && row.Note == "" && !row.Operator.Contains(e.Version) {
			e.extend(e.row("support", i), "operator", row.Operator)
			return
		}
	}
	e.add("support", slices.Concat(e.versionsPair("istio", istio), e.versionsPair("operator", e.extent()))...)
}

func (e *editor) dropIstio(text string) error {
	istio, err := version.ParseSet(text)
	if err != nil {
		return fmt.Errorf("the Istio to drop: %w", err)
	}
	if supported := e.droppable(e.Version); supported.Intersect(istio).IsEmpty() {
		if e.former != nil && !e.droppable(e.former.Version).Union(e.droppable(e.previous.Version)).Intersect(istio).IsEmpty() {
			return nil // the matrix drops it already
		}
		return fmt.Errorf("cannot drop Istio %s, which %s would not support anyway; it has %q", istio, e.Version, supported)
	}
	if mesh.IsOperand(e.m) {
		within := func(s matrix.Stream) bool { return !s.Istio.IsEmpty() && s.Istio.Without(istio).IsEmpty() }
		// One patch goes as a stream, and its minor stays supported.
		if err := e.retireAll(within); err != nil || istio.ListsPatches() {
			return err
		}
	}
	var emptied []*yaml.Node
	for i, row := range e.m.Support {
		if !row.Operator.Contains(e.Version) || row.Istio.Intersect(istio).IsEmpty() {
			continue
		}
		if node := e.row("support", i); !e.end(node, "operator", row.Operator) {
			emptied = append(emptied, node)
		}
		if rest := row.Istio.Without(istio); !rest.IsEmpty() {
			e.add("support", slices.Concat(e.versionsPair("istio", rest), e.versionsPair("operator", row.Operator.Intersect(e.onward)), textPair("note", row.Note))...)
		}
	}
	e.remove("support", emptied)
	return nil
}

// droppable is the Istio that a release supports or, as its operand, installs.
func (e *editor) droppable(v version.Version) version.Set {
	if mesh.IsOperand(e.m) {
		return mesh.Served(e.m, v)
	}
	return e.m.SupportedIstio(v)
}
