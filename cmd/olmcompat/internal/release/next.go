package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// nextRelease holds what is known about the release while [Prepare] works it out.
type nextRelease struct {
	Options
	// project is the project without the new release.
	project *catalog.Project
	// previous is the release that the new one is modelled on. It is nil if no release is lower.
	previous *catalog.Release
	// upgradeFrom is the release that users upgrade from: the highest full release below the new one,
	// or previous if there is none.
	upgradeFrom *catalog.Release
	// sourceDir is the folder of the bundle that is copied or adopted, and dir is that of the new bundle.
	// They are equal if the bundle was built in its final place.
	sourceDir, dir string
	// sourceVersion is the version in the source bundle's CSV. It is set by stamp.
	sourceVersion version.Version
	// bundle is the new release's bundle before it is synced. It is nil until that has been made.
	bundle *bundle.Bundle
	// bundleStreams is the streams that the source bundle lists.
	bundleStreams streams.Listing
	// followedStreams is the streams in the files that the matrix follows.
	followedStreams streams.Listing
	warnings        []diag.Finding
}

// newNextRelease decides which bundle the release is made from, and where the new bundle goes.
func newNextRelease(p *catalog.Project, opts Options) (*nextRelease, error) {
	project := *p
	project.Releases = nil
	n := &nextRelease{Options: opts, project: &project, sourceDir: opts.From}
	for _, r := range p.Releases {
		switch {
		case version.Compare(r.Version, opts.Version) != 0:
			project.Releases = append(project.Releases, r)
		case sameFolder(r.Dir, opts.From):
			// The bundle was built among the others, so it is edited where it is.
			n.sourceDir, n.dir = r.Dir, r.Dir
		default:
			return nil, diag.Unreadable(r.At,
				fmt.Sprintf("release %s exists already", opts.Version),
				"choose a new version; to adopt a bundle that was built in this place, name its folder with --from")
		}
	}
	n.findPredecessors()
	var err error
	if n.followedStreams, n.warnings, err = streams.ListFromFiles(p.Matrix, opts.Version); err != nil {
		return nil, err
	}
	if err := n.chooseSource(); err != nil {
		return nil, err
	}
	if n.dir != "" {
		return n, nil
	}
	n.dir = n.chooseDir()
	if !isEmptyOrMissing(n.dir) {
		return nil, diag.Unreadable(diag.Position{File: n.dir},
			"the new bundle would go here, but something is in the way", "move it")
	}
	return n, nil
}

func isEmptyOrMissing(dir string) bool {
	entries, err := os.ReadDir(dir)
	return len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// findPredecessors sets previous and upgradeFrom. The project's releases are in ascending order.
func (n *nextRelease) findPredecessors() {
	for i, r := range n.project.Releases {
		if version.Compare(r.Version, n.Version) >= 0 {
			continue
		}
		haveGoodOne := n.previous != nil && isGoodPredecessor(n.previous.Version, n.Version)
		if !haveGoodOne || isGoodPredecessor(r.Version, n.Version) {
			n.previous = &n.project.Releases[i]
		}
		if !version.IsPrerelease(r.Version) {
			n.upgradeFrom = &n.project.Releases[i]
		}
	}
	n.upgradeFrom = cmp.Or(n.upgradeFrom, n.previous)
}

// isGoodPredecessor reports whether a release should be modelled on an earlier one. A full release is
// modelled on a prerelease of another version, such as a nightly, only if there is nothing else.
func isGoodPredecessor(earlier, release version.Version) bool {
	return !version.IsPrerelease(earlier) || version.IsPrerelease(release) || version.Of(release).Contains(earlier)
}

func sameFolder(a, b string) bool {
	return a != "" && b != "" && fileio.IsInside(a, b) && fileio.IsInside(b, a)
}

// chooseSource makes the previous release's bundle the source, unless a source was given.
func (n *nextRelease) chooseSource() error {
	const hint = "name a bundle folder with --from"
	if n.sourceDir != "" {
		return nil
	}
	if n.previous == nil {
		return diag.Unreadable(n.project.Matrix.PositionOf("bundles"),
			fmt.Sprintf("no release is lower than %s, so there is no bundle to copy", n.Version), hint)
	}
	if n.previous.Dir == "" {
		return diag.Unreadable(n.previous.At,
			fmt.Sprintf("the previous release, %s, comes from a catalog, so there is no bundle to copy",
				n.previous.Version),
			hint+", or add "+cmp.Or(n.previous.Image, "its image")+" to the matrix's bundles")
	}
	n.sourceDir = n.previous.Dir
	if row, withdrawn := n.project.Matrix.Withdrawn(n.previous.Version); withdrawn {
		n.warn(row.At,
			fmt.Sprintf("%s is a copy of %s, which is withdrawn", n.Version, n.previous.Version),
			"if the fault is in the bundle, correct the copy, or "+hint)
	}
	return nil
}

// chooseDir returns the new bundle's folder. It goes beside the previous release's bundle or else beside
// the newest local one. If there is none, it goes under bundles/PACKAGE.
func (n *nextRelease) chooseDir() string {
	m := n.project.Matrix
	if n.previous != nil && m.IsLocalBundle(n.previous.Dir) {
		return n.dirBeside(*n.previous)
	}
	for _, r := range slices.Backward(n.project.Releases) {
		if m.IsLocalBundle(r.Dir) {
			return n.dirBeside(r)
		}
	}
	root := filepath.Dir(m.File)
	if filepath.Base(root) == matrix.Folder {
		root = filepath.Dir(root)
	}
	return filepath.Join(root, "bundles", m.Package, n.Version.String())
}

// dirBeside returns the path of a release's bundle with the new version in place of that release's.
// The version may be in any element of the path, as in 1.2.0/bundle.
func (n *nextRelease) dirBeside(r catalog.Release) string {
	below := ""
	for dir := r.Dir; n.project.Matrix.IsLocalBundle(dir); dir = filepath.Dir(dir) {
		parent, base := filepath.Dir(dir), filepath.Base(dir)
		if name, found := replaceVersion(base, r.Version.String(), n.Version.String()); found {
			return filepath.Join(parent, name, below)
		}
		if dir == parent || base == ".." {
			break
		}
		below = filepath.Join(base, below)
	}
	return filepath.Join(r.Dir, "..", n.Version.String())
}

func (n *nextRelease) warn(at diag.Position, message, hint string) {
	n.warnings = append(n.warnings, diag.Finding{
		Severity: diag.Warning,
		Message:  message,
		Hint:     hint,
		Position: at,
		Package:  n.project.Matrix.Package,
	})
}
