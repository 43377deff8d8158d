package streamsync

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Change is new content for one file: its Path, Before (nil if it is new) and After.
type Change = fileio.FileChange

// Update is what it takes to bring a release in line with the matrix.
type Update struct {
	// Changes is empty if the release is in line already.
	Changes  []Change
	Warnings []diag.Finding
}

// Diff shows the changes for people to read.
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

// Sync works out how a release's bundle and the matrix's tables must change
// to carry its streams and its guard. A release that has no bundle means the unreleased one.
// If the matrix follows a source, it changes, and the bundle gets only the guard.
// Sync writes nothing: [Update.Apply] does.
func Sync(p *catalog.Project, release version.Version) (*Update, error) {
	m := p.Matrix
	var r *catalog.Release
	for i := range p.Releases {
		if version.Compare(p.Releases[i].Version, release) == 0 {
			r = &p.Releases[i]
		}
	}
	switch {
	case len(m.Follow.Files) > 0:
		return followFiles(p, release, r)
	case m.Follow.Bundles && r != nil:
		listings, err := listingsOf(p, []catalog.Release{*r})
		if err != nil {
			return nil, err
		}
		return followOne(p, listings[0], r)
	}
	b, err := bundleToEdit(p, release, r)
	if err != nil {
		return nil, err
	}
	update, err := SyncFS(p, release, b.FS, b.Dir)
	if err == nil {
		update.notePublished(m, r)
	}
	return update, err
}

// bundleToEdit returns the folder of r or, if that is nil, the unreleased one.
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
		b, err := catalog.UnreleasedOf(m)
		if err != nil {
			return bundleedit.Bundle{}, err
		}
		return bundleedit.Bundle{FS: b.Files, Dir: b.Dir}, nil
	}
	return bundleedit.Bundle{}, diag.Unreadable(
		p.Matrix.At("bundles"),
		fmt.Sprintf("there is no bundle of release %s", release),
		fmt.Sprintf("name one of %s, or add it with 'olmcompat release'", version.Describe(p.Versions(), p.Versions())),
	)
}

func (u *Update) notePublished(m *matrix.Matrix, r *catalog.Release) {
	if r != nil && r.Pinned != "" &&
		slices.ContainsFunc(u.Changes, func(c Change) bool { return fileio.IsInside(r.Dir, c.Path) }) {
		u.Warnings = append(u.Warnings, diag.Finding{
			Severity: diag.Warning,
			Position: r.At,
			Package:  m.Package,
			Message: fmt.Sprintf(
				"release %s is published as %s, which an edit here does not reach",
				r.Version,
				r.Pinned,
			),
			Hint: "ship the change in a new release",
		})
	}
}

// SyncFS is [Sync] for a bundle that need not be in the project yet. dir is
// where its files are, or will be.
func SyncFS(p *catalog.Project, release version.Version, fsys fs.FS, dir string) (*Update, error) {
	s, err := newSyncer(p, release)
	if err != nil {
		return nil, err
	}
	if s.bundle, err = openBundle(bundleedit.Bundle{FS: fsys, Dir: dir}, s.m); err != nil {
		return nil, err
	}
	if err := s.syncFields(); err != nil {
		return nil, err
	}
	if err := s.syncImages(); err != nil {
		return nil, err
	}
	if err := guard.PutInCSV(s.bundle.csv, s.m, release); err != nil {
		return nil, err
	}
	changes, err := s.bundle.changes()
	if err != nil {
		return nil, err
	}
	changes = fileio.WithoutUnchanged(changes)
	if err := checkLinks(dir, changes); err != nil {
		return nil, err
	}
	return s.withTables(changes)
}

func checkLinks(dir string, changes []Change) error {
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

// SyncTables is [Sync] for the matrix's tables alone.
func SyncTables(p *catalog.Project, release version.Version) (*Update, error) {
	s, err := newSyncer(p, release)
	if err != nil {
		return nil, err
	}
	return s.withTables(nil)
}

func newSyncer(p *catalog.Project, release version.Version) (*syncer, error) {
	s := &syncer{project: p, m: p.Matrix, release: release, table: TableOf(p.Matrix, release)}
	if err := s.table.Validate(); err != nil {
		return nil, diag.Unreadable(s.m.At("streams"), err.Error(), "")
	}
	return s, nil
}

func (s *syncer) withTables(changes []Change) (*Update, error) {
	tables, err := s.syncTables()
	if err != nil {
		return nil, err
	}
	return &Update{Changes: append(changes, fileio.WithoutUnchanged(tables)...), Warnings: s.warnings}, nil
}

// syncer brings one release in line.
type syncer struct {
	project  *catalog.Project
	m        *matrix.Matrix
	release  version.Version
	table    *Table
	bundle   *openedBundle
	warnings []diag.Finding
}

func (s *syncer) note(severity diag.Severity, at diag.Position, message, hint string) {
	s.warnings = append(
		s.warnings,
		diag.Finding{Severity: severity, Message: message, Hint: hint, Position: at, Package: s.m.Package},
	)
}
