package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// readOffer notes what the source bundle's own dropdowns and CRDs say of its streams.
func (n *next) readOffer(b *bundle.Bundle) (err error) {
	m := n.project.Matrix
	n.offered, err = streams.ListFromBuiltBundle(m, b, streams.UsesEnums(m, n.project.Bundles()))
	n.offered.DropDangling(m.Operand(), func(_, _, _ string) {})
	return err
}

func (n *next) offeredNames() []string {
	return slices.DeleteFunc(n.offered.Values(), func(name string) bool { return name == matrix.DefaultStream })
}

// isKept reports a bundle that the project built from what the matrix follows, which is never synced.
func (n *next) isKept() bool { return n.From != "" && n.project.Matrix.Follow.IsSet() }

// leads reports whether a built bundle has its streams from a source of its own, so that the matrix
// must follow it. One that merely lacks some of the matrix's is from before they were synced.
func (n *next) leads() bool {
	m := n.project.Matrix
	if m.Follow.IsSet() {
		return n.From != "" && m.Follow.Bundles
	}
	return n.From != "" && len(m.Streams) > 0 && len(n.offeredNames()) > 0 &&
		(m.Installs() && len(pinnedImages(m)) == 0 || slices.ContainsFunc(n.offeredNames(), n.isNew))
}

func (n *next) isNew(name string) bool {
	return !slices.ContainsFunc(n.project.Matrix.Streams, func(s matrix.Stream) bool { return s.Name == name })
}

// agrees reports whether the edited matrix has nothing to add to a bundle that leads it.
func (n *next) agrees(m *matrix.Matrix) bool {
	return n.leads() && len(pinnedImages(m)) == 0 && len(m.Selector.Images) == 0 &&
		!streams.Differs(m, n.offered.Apply(m, n.project.Versions()))
}

// listing returns the streams that the matrix must follow, which are none if it leads.
func (n *next) listing() streams.Listing {
	if n.leads() {
		return n.offered
	}
	return n.listed
}

// follow gives the release what is listed. What the flags add or retire is left to them.
func (e *editor) follow() error {
	l := e.listing()
	if len(l.Values()) == 0 {
		return nil
	}
	l.ByKind = maps.Clone(l.ByKind)
	for _, s := range e.m.StreamsOf(e.Version) {
		if e.isNew(s.Name) || slices.Contains(e.Retire, s.Name) {
			l.ByKind[""] = append(slices.Clone(l.ByKind[""]), s.Name)
		}
	}
	if l.Images == nil {
		l.Images = e.guessImages()
	}
	matrixedit.Write(e.root, e.m, e.project.Versions(), l)
	e.warnings = append(e.warnings, matrixedit.Guesses(e.m, l.Apply(e.m, e.project.Versions()))...)
	return nil
}

func (e *editor) guessImages() map[string]map[string]string {
	images, prefix := map[string]map[string]string{}, ""
	if e.listsInstalled() {
		prefix = "v"
	}
	for _, name := range e.offeredNames() {
		if e.isNew(name) && e.shipping(name) < 0 && streams.AliasRange(e.axis, name) == "" {
			images[name] = e.imagesLike(prefix, strings.TrimPrefix(name, prefix))
		}
	}
	return images
}

// checkFollowed refuses flags that the next sync would undo.
func (e *editor) checkFollowed() error {
	if l := e.listing(); e.m.Follow.IsSet() && streams.Differs(e.m, l.Apply(e.m, e.project.Versions())) {
		return diag.Unreadable(
			l.At,
			fmt.Sprintf("the matrix follows this, and the flags would give %s other streams", e.Version),
			"make the change here, and leave out the flags",
		)
	}
	return nil
}
