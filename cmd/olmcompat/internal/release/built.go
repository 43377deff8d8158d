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

// readBundleStreams records the streams that the source bundle's own dropdowns and CRDs list.
func (n *nextRelease) readBundleStreams(b *bundle.Bundle) (err error) {
	m := n.project.Matrix
	n.bundleStreams, err = streams.ListFromBuiltBundle(m, b, streams.UsesEnums(m, n.project.Bundles()))
	n.bundleStreams.DropDanglingAliases(m.Operand(), func(_, _, _ string) {})
	return err
}

// bundleStreamNames returns the streams that the source bundle lists, other than "default".
func (n *nextRelease) bundleStreamNames() []string {
	return slices.DeleteFunc(n.bundleStreams.Names(), func(name string) bool { return name == matrix.DefaultStream })
}

// keepsBuiltBundle reports whether the bundle is adopted without being synced. That is so when the
// project built it from the source that the matrix follows.
func (n *nextRelease) keepsBuiltBundle() bool { return n.From != "" && n.project.Matrix.Follow.IsSet() }

// bundleDefinesStreams reports whether the matrix must take its streams from a built bundle, and not the
// other way round. A bundle that only lacks some of the matrix's streams has just not been synced yet.
func (n *nextRelease) bundleDefinesStreams() bool {
	m := n.project.Matrix
	if n.From == "" {
		return false
	}
	if m.Follow.IsSet() {
		return m.Follow.Bundles
	}
	names := n.bundleStreamNames()
	if len(m.Streams) == 0 || len(names) == 0 {
		return false
	}
	imagesAreInBundle := m.InstallsOperand() && len(pinnedImages(m)) == 0
	return imagesAreInBundle || slices.ContainsFunc(names, n.isNewStream)
}

// isNewStream reports whether the matrix had no stream of that name before this release.
func (n *nextRelease) isNewStream(name string) bool {
	return !slices.ContainsFunc(n.project.Matrix.Streams, func(s matrix.Stream) bool { return s.Name == name })
}

// bundleMatchesMatrix reports whether the bundle defines the streams and the edited matrix adds nothing to them.
func (n *nextRelease) bundleMatchesMatrix(m *matrix.Matrix) bool {
	return n.bundleDefinesStreams() && len(pinnedImages(m)) == 0 && len(m.Selector.Images) == 0 &&
		!streams.Differs(m, n.bundleStreams.Apply(m, n.project.Versions()))
}

// streamsToFollow returns the streams that the matrix must take over from the bundle or from followed files.
// The listing is empty if the matrix itself defines the streams.
func (n *nextRelease) streamsToFollow() streams.Listing {
	if n.bundleDefinesStreams() {
		return n.bundleStreams
	}
	return n.followedStreams
}

// followStreams edits the matrix so that the release has the streams of [nextRelease.streamsToFollow].
func (e *editor) followStreams() error {
	listing := e.streamsToFollow()
	if len(listing.Names()) == 0 {
		return nil
	}
	// Streams that the options add or retire are handled by their own steps, so this one keeps them.
	listing.ByKind = maps.Clone(listing.ByKind)
	for _, s := range e.m.StreamsOf(e.Version) {
		if e.isNewStream(s.Name) || slices.Contains(e.Retire, s.Name) {
			listing.ByKind[""] = append(slices.Clone(listing.ByKind[""]), s.Name)
		}
	}
	if listing.Images == nil {
		listing.Images = e.guessImages()
	}
	known := e.project.Versions()
	matrixedit.Write(e.root, e.m, known, listing)
	e.warnings = append(e.warnings, matrixedit.NewStreamWarnings(e.m, listing.Apply(e.m, known))...)
	return nil
}

// guessImages returns images, by stream and component, for the bundle's streams that are new to the matrix.
func (e *editor) guessImages() map[string]map[string]string {
	prefix := ""
	if e.versionsAreStreams() {
		prefix = "v"
	}
	images := map[string]map[string]string{}
	for _, name := range e.bundleStreamNames() {
		isAlias := streams.AliasRange(e.axis, name) != ""
		if e.isNewStream(name) && e.streamIndex(name) < 0 && !isAlias {
			images[name] = e.guessStreamImages(prefix, strings.TrimPrefix(name, prefix))
		}
	}
	return images
}

// checkFollowed rejects options that contradict the followed source, since the next sync would undo them.
func (e *editor) checkFollowed() error {
	listing := e.streamsToFollow()
	if e.m.Follow.IsSet() && streams.Differs(e.m, listing.Apply(e.m, e.project.Versions())) {
		return diag.Unreadable(listing.At,
			fmt.Sprintf("the matrix follows this, and the flags would give %s other streams", e.Version),
			"make the change here, and leave out the flags")
	}
	return nil
}
