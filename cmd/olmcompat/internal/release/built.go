package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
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

// syncBundle returns the changes that write the release's streams and guard into its bundle and the tables.
func (n *nextRelease) syncBundle(p *catalog.Project, files bundleFiles) (*streamsync.Update, error) {
	if n.From != "" || !n.project.Matrix.Follow.IsSet() {
		return streamsync.SyncFS(p, n.Version, files, n.dir)
	}
	source := streamsync.TableOf(n.project.Matrix, n.sourceVersion)
	return streamsync.SyncCopy(p, n.Version, bundleedit.Bundle{FS: files, Dir: n.dir}, source)
}

// ignoresFollowedFiles reports whether the release is a backport, which the followed files do not describe.
func (n *nextRelease) ignoresFollowedFiles() bool {
	m := n.project.Matrix
	return len(m.Follow.Files) > 0 && n.followedStreams.IsOfLaterRelease(m, n.project.Versions())
}

// streamsToFollow returns the streams that the matrix must take over from a built bundle or from followed
// files. The listing is empty if neither speaks for the release.
func (n *nextRelease) streamsToFollow() streams.Listing {
	switch {
	case n.bundleDefinesStreams(), n.ignoresFollowedFiles() && n.From != "":
		return n.bundleStreams
	case n.ignoresFollowedFiles():
		return streams.Listing{}
	}
	return n.followedStreams
}

// fillsGap reports whether the release goes below another of its minor version, in a matrix that follows a
// source. The ranges there were written from the releases on both sides, and hold this one or not by chance.
func (n *nextRelease) fillsGap() bool {
	m := n.project.Matrix
	return m.Follow.IsSet() && len(m.Streams) > 0 && n.previous != nil &&
		slices.ContainsFunc(n.project.Versions(), func(v version.Version) bool {
			return v.GT(n.Version) && version.MinorOf(v) == version.MinorOf(n.Version)
		})
}

// inheritedStreams returns the streams of the previous release as a listing of the new one.
func (n *nextRelease) inheritedStreams() streams.Listing {
	m := n.project.Matrix
	l := streams.Listing{Release: n.Version, ByKind: map[string][]string{}, Images: map[string]map[string]string{}}
	for _, s := range m.StreamsOf(n.previous.Version) {
		l.ByKind[""] = append(l.ByKind[""], s.Name)
		if !s.IsAlias() {
			l.Images[s.Name] = s.Images
		}
		if s.Default.Contains(n.previous.Version) {
			l.Default = s.Name
		}
	}
	return l
}

// followStreams edits the matrix so that the release has the streams of [nextRelease.streamsToFollow] or, if
// there are none and it fills a gap, those of the previous release.
func (e *editor) followStreams() error {
	listing := e.streamsToFollow()
	inherits := len(listing.Names()) == 0 && e.fillsGap()
	if inherits {
		listing = e.inheritedStreams()
	}
	e.noteIgnoredFiles()
	if len(listing.Names()) == 0 {
		return nil
	}
	// Streams that the options add or retire are handled by their own steps, so this one keeps them.
	listing.ByKind = maps.Clone(listing.ByKind)
	for _, s := range e.m.StreamsOf(e.Version) {
		// A row that holds no other release was written for this one, by --add or by hand.
		isAskedFor := inherits && !slices.ContainsFunc(e.project.Versions(), s.Operator.Contains)
		if e.isNewStream(s.Name) || slices.Contains(e.Retire, s.Name) || isAskedFor {
			listing.ByKind[""] = append(slices.Clone(listing.ByKind[""]), s.Name)
		}
	}
	if listing.Images == nil {
		var err error
		if listing.Images, err = e.imagesOfNewStreams(); err != nil {
			return err
		}
	}
	known := e.project.Versions()
	matrixedit.Write(e.root, e.m, known, listing)
	e.warnings = append(e.warnings, matrixedit.NewStreamWarnings(e.m, listing.Apply(e.m, known))...)
	return nil
}

// noteIgnoredFiles tells the maintainer if the followed files would have given a backport other streams.
func (e *editor) noteIgnoredFiles() {
	if e.From != "" || !e.ignoresFollowedFiles() ||
		!streams.Differs(e.m, e.followedStreams.Apply(e.m, e.project.Versions())) {
		return
	}
	e.warnings = append(e.warnings, diag.Finding{
		Severity: diag.Info,
		Position: e.followedStreams.At,
		Package:  e.m.Package,
		Message: fmt.Sprintf("this describes a later release, so the backport %s starts from the streams of %s",
			e.Version, e.previous.Version),
		Hint: "to change them, give --add, --fork, --retire or --default, or a built bundle with --from",
	})
}

// imagesOfNewStreams returns images, by stream and component, for the bundle's streams that are new to the matrix.
func (e *editor) imagesOfNewStreams() (images map[string]map[string]string, err error) {
	prefix := ""
	if e.versionsAreStreams() {
		prefix = "v"
	}
	images = map[string]map[string]string{}
	for _, name := range e.bundleStreamNames() {
		isAlias := streams.AliasRange(e.axis, name) != ""
		if e.isNewStream(name) && e.streamIndex(name) < 0 && !isAlias {
			if images[name], err = e.newStreamImages(prefix, strings.TrimPrefix(name, prefix)); err != nil {
				return nil, err
			}
		}
	}
	return images, nil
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
