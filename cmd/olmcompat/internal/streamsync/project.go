package streamsync

import (
	"errors"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// ErrNoRelease is returned by [SyncProject] if the matrix does not tell which release to sync.
var ErrNoRelease = errors.New("the matrix neither follows its bundles nor has an unreleased one")

// SyncProject is [Sync] without a named release. It brings the matrix up to date with every bundle that it follows
// or reads its support from. It then syncs the unreleased bundle or, if there is none or the matrix follows its
// bundles, the release that came out last.
func SyncProject(p *catalog.Project) (*Update, error) {
	m := p.Matrix
	if !m.Follow.Bundles && m.Unreleased.Ref != "" {
		b, err := catalog.LoadUnreleased(m)
		if err != nil {
			return nil, err
		}
		return syncRelease(p, b.Version(m, p.Versions()), nil, p.Bundles())
	}
	var listings []streams.Listing
	if m.Follow.Bundles {
		var err error
		if listings, err = listingsOf(p, p.Releases); err != nil {
			return nil, err
		}
	}
	if len(listings) == 0 && len(m.SupportFrom) == 0 || len(p.Releases) == 0 {
		return nil, ErrNoRelease
	}
	edit, err := editMatrix(p, p.Bundles(), listings...)
	if err != nil {
		return nil, err
	}
	update, err := edit.withTables(p.Releases[len(p.Releases)-1].Version)
	if err != nil {
		return nil, err
	}
	last, err := syncLastRelease(edit.project)
	if err != nil {
		return nil, err
	}
	update.include(last)
	return update, nil
}

// syncLastRelease syncs the bundle of the release that came out last. The earlier ones have been shipped, so they
// stay as they are.
func syncLastRelease(p *catalog.Project) (*Update, error) {
	m := p.Matrix
	embedded, err := newestEmbeddedMatrix(p)
	if err != nil {
		return nil, err
	}
	r, found := lastRelease(p, embedded)
	if !found || !m.IsLocalBundle(r.Dir) {
		return &Update{}, nil
	}
	if embedded == nil && m.Guard.Runs == "" {
		// No release has the matrix yet, as after init. Embedding starts with the next one, or with one that is named.
		project, withoutEmbed := *p, *m
		withoutEmbed.Embed = new(false)
		project.Matrix = &withoutEmbed
		p = &project
	}
	b := bundleedit.Bundle{FS: os.DirFS(r.Dir), Dir: r.Dir}
	if !m.Follow.Bundles && len(m.Follow.Files) == 0 {
		return SyncFS(p, r.Version, b.FS, b.Dir)
	}
	changes, err := AddGuardAndMatrix(b, p, r.Version)
	if err != nil {
		return nil, err
	}
	return &Update{Changes: changes}, checkLinks(b.Dir, changes)
}

// newestEmbeddedMatrix returns nil if no release carries a matrix.
func newestEmbeddedMatrix(p *catalog.Project) (*matrix.Embedded, error) {
	var rendered fbc.Catalog
	// A release that is in no channel would count as withdrawn.
	all := fbc.Channel{Package: p.Matrix.Package}
	for _, r := range p.Releases {
		entry, err := r.Render(r.Image, fbc.MetadataCSV)
		if err != nil {
			return nil, err
		}
		rendered.Bundles = append(rendered.Bundles, entry)
		all.Entries = append(all.Entries, fbc.Entry{Name: entry.Name})
	}
	rendered.Channels = []fbc.Channel{all}
	return matrix.FromCatalogs(p.Matrix.Package, &rendered)
}

// lastRelease returns the release that came out last, unless it is published or withdrawn. That need not be the
// highest, since it may be a backport. embedded is the newest matrix that any release carries, and may be nil.
func lastRelease(p *catalog.Project, embedded *matrix.Embedded) (catalog.Release, bool) {
	for _, r := range slices.Backward(p.Releases) {
		isLast := true
		if embedded != nil && len(embedded.Later) > 0 {
			isLast = slices.ContainsFunc(embedded.Later, r.Version.EQ)
		} else if embedded != nil {
			isLast = embedded.IsFor(r.Version)
		}
		if isLast && !p.IsPublished(r) {
			_, withdrawn := p.Matrix.Withdrawn(r.Version)
			return r, !withdrawn
		}
	}
	return catalog.Release{}, false
}

// include adds what another update has and this one lacks. Both may have changed the same table.
func (u *Update) include(other *Update) {
	for _, change := range other.Changes {
		if !slices.ContainsFunc(u.Changes, func(c fileio.FileChange) bool { return c.Path == change.Path }) {
			u.Changes = append(u.Changes, change)
		}
	}
	for _, warning := range other.Warnings {
		if !slices.ContainsFunc(u.Warnings, func(f diag.Finding) bool { return f.Message == warning.Message }) {
			u.Warnings = append(u.Warnings, warning)
		}
	}
}
