package streamsync

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Update is the changes to files that bring a release into sync.
type Update struct {
	// Changes is empty if the release is already in sync.
	Changes  []fileio.FileChange
	Warnings []diag.Finding
}

// Diff returns the changes as a diff.
func (u *Update) Diff() string {
	var text strings.Builder
	for _, c := range u.Changes {
		text.WriteString(c.Diff())
	}
	return text.String()
}

// Apply makes all of the changes or, on failure, none.
func (u *Update) Apply(ctx context.Context) error {
	var batch fileio.Batch
	fileio.Stage(&batch, u.Changes)
	return batch.Commit(ctx)
}

// Sync works out the changes that write a release's streams and guard into its bundle and into the
// matrix's tables. If the release has no bundle, the unreleased bundle is edited. If the matrix follows a
// source, the streams are written into the matrix instead, and the bundle gets only the guard.
// The release's support rows are read from the places under supportFrom.
//
// Sync writes nothing. Call [Update.Apply] for that.
func Sync(p *catalog.Project, release version.Version) (*Update, error) {
	for i, r := range slices.Backward(p.Releases) {
		if version.Compare(r.Version, release) == 0 {
			return syncRelease(p, release, &p.Releases[i], []*bundle.Bundle{r.Bundle})
		}
	}
	return syncRelease(p, release, nil, nil)
}

// syncRelease implements [Sync]. r is nil if the release has no bundle yet, and toRead holds the bundles whose
// support rows are to be read.
func syncRelease(
	p *catalog.Project, release version.Version, r *catalog.Release, toRead []*bundle.Bundle,
) (*Update, error) {
	m := p.Matrix
	switch {
	case len(m.Follow.Files) > 0:
		return followFiles(p, release, r, toRead)
	case m.Follow.Bundles && r != nil:
		listings, err := listingsOf(p, []catalog.Release{*r})
		if err != nil {
			return nil, err
		}
		return followListing(p, listings[0], r, toRead)
	}
	if r != nil && !m.IsLocalBundle(r.Dir) && len(m.SupportFrom) > 0 && len(m.Streams) == 0 {
		// There is no file to edit, but its rows can still be read.
		return followListing(p, streams.Listing{Release: release}, r, toRead)
	}
	b, err := bundleToEdit(p, release, r)
	if err != nil {
		return nil, err
	}
	// The rows come first, since the guard's table is made from them.
	edit, err := editMatrix(p, toRead)
	if err != nil {
		return nil, err
	}
	if r == nil {
		if err := checkHasStreams(edit.project.Matrix, release); err != nil {
			return nil, err
		}
	}
	update, err := SyncFS(edit.project, release, b.FS, b.Dir)
	if err != nil {
		return nil, err
	}
	edit.addTo(update)
	update.warnIfPublished(p, r)
	return update, nil
}

// checkHasStreams refuses a release that lies beyond the rows of an operator that installs its operand. Syncing its
// bundle would remove every version that it can install.
func checkHasStreams(m *matrix.Matrix, release version.Version) error {
	if len(m.Streams) == 0 || !m.InstallsOperand() || len(m.StreamsOf(release)) > 0 {
		return nil
	}
	return &diag.RefusedError{Findings: []diag.Finding{
		{
			Rule:     diag.RuleStreamMissing,
			Severity: diag.Error,
			Position: m.PositionOf("streams"),
			Package:  m.Package,
			Message:  fmt.Sprintf("no stream is for %s, so its bundle would install no %s", release, m.Operand().Title),
			Hint:     "add it to the operator of its streams and support rows, or make the release with 'olmcompat release'",
		},
	}}
}

// bundleToEdit returns the bundle folder of r or, if r is nil, the unreleased bundle.
func bundleToEdit(p *catalog.Project, release version.Version, r *catalog.Release) (bundleedit.Bundle, error) {
	switch m := p.Matrix; {
	case r != nil && m.IsLocalBundle(r.Dir):
		return bundleedit.Bundle{FS: os.DirFS(r.Dir), Dir: r.Dir}, nil
	case r != nil:
		return bundleedit.Bundle{}, diag.Unreadable(
			r.At,
			fmt.Sprintf("release %s comes from a catalog or an image, so it has no files to edit", release),
			"name its bundle folder in bundles instead",
		)
	case m.Unreleased.Ref != "" && !m.Follow.Bundles:
		b, err := catalog.LoadUnreleased(m)
		if err != nil {
			return bundleedit.Bundle{}, err
		}
		return bundleedit.Bundle{FS: b.Files, Dir: b.Dir}, nil
	}
	return bundleedit.Bundle{}, diag.Unreadable(
		p.Matrix.PositionOf("bundles"),
		fmt.Sprintf("there is no bundle of release %s", release),
		fmt.Sprintf("name one of %s, or add it with 'olmcompat release'", version.Describe(p.Versions(), p.Versions())),
	)
}

// warnIfPublished warns if the update edits a bundle that is already published. r may be nil.
func (u *Update) warnIfPublished(p *catalog.Project, r *catalog.Release) {
	if r == nil || r.Pinned == "" && !p.IsPublished(*r) {
		return
	}
	if slices.ContainsFunc(u.Changes, func(c fileio.FileChange) bool { return fileio.IsInside(r.Dir, c.Path) }) {
		const format = "release %s is published as %s, which an edit here does not reach"
		u.Warnings = append(u.Warnings, diag.Finding{
			Severity: diag.Warning,
			Position: r.At,
			Package:  p.Matrix.Package,
			Message:  fmt.Sprintf(format, r.Version, cmp.Or(r.Pinned, r.Name)),
			Hint:     "ship the change in a new release",
		})
	}
}

// SyncFS is like [Sync] for a bundle that need not be in the project yet, and ignores what the matrix
// follows. fsys holds the bundle's files, and dir is the folder in which they are or will be.
func SyncFS(p *catalog.Project, release version.Version, fsys fs.FS, dir string) (*Update, error) {
	return syncBundle(p, release, bundleedit.Bundle{FS: fsys, Dir: dir}, nil)
}

// checkLinks rejects a change to a file that a symbolic link puts outside the bundle's folder.
func checkLinks(dir string, changes []fileio.FileChange) error {
	for _, c := range changes {
		if _, err := os.Stat(c.Path); err == nil && !fileio.IsInside(dir, c.Path) {
			return diag.Unreadable(
				diag.Position{File: c.Path},
				"this is a link out of the bundle, and editing it could change another release",
				"replace the link with a copy",
			)
		}
	}
	return nil
}

// SyncTables is like [Sync], but changes only the table files that the matrix lists in selector.tables.
func SyncTables(p *catalog.Project, release version.Version) (*Update, error) {
	s, err := newSyncer(p, release)
	if err != nil {
		return nil, err
	}
	return s.withTables(nil)
}

func newSyncer(p *catalog.Project, release version.Version) (*syncer, error) {
	if err := p.Matrix.CheckStreams(); err != nil && len(p.Matrix.Selector.Tables) > 0 {
		return nil, err
	}
	if err := p.Matrix.CheckNewestStream(release); err != nil {
		return nil, err
	}
	s := &syncer{project: p, m: p.Matrix, release: release, table: TableOf(p.Matrix, release)}
	if err := s.table.Validate(); err != nil {
		return nil, diag.Unreadable(s.m.PositionOf("streams"), err.Error(), "")
	}
	return s, nil
}

// withTables returns the update that has the given changes and those to the table files.
func (s *syncer) withTables(changes []fileio.FileChange) (*Update, error) {
	tables, err := s.syncTables()
	if err != nil {
		return nil, err
	}
	return &Update{Changes: append(changes, fileio.WithoutUnchanged(tables)...), Warnings: s.warnings}, nil
}

// syncer works out the changes for one release.
type syncer struct {
	project *catalog.Project
	m       *matrix.Matrix
	release version.Version
	table   *selector.Table
	// bundle is nil if only the tables are synced.
	bundle   *openedBundle
	warnings []diag.Finding
}

func (s *syncer) report(severity diag.Severity, at diag.Position, message, hint string) {
	s.warnings = append(s.warnings, diag.Finding{
		Severity: severity,
		Message:  message,
		Hint:     hint,
		Position: at,
		Package:  s.m.Package,
	})
}
