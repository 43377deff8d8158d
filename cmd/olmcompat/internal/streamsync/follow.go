package streamsync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ErrNoRelease is returned by [SyncProject] if the matrix does not tell which release to sync.
var ErrNoRelease = errors.New("the matrix neither follows its bundles nor has an unreleased one")

// SyncProject is [Sync] without a named release. It syncs every release of a matrix that follows its
// bundles, and otherwise the unreleased bundle.
func SyncProject(p *catalog.Project) (*Update, error) {
	switch {
	case p.Matrix.Follow.Bundles:
		listings, err := listingsOf(p, p.Releases)
		if err != nil {
			return nil, err
		}
		update, _, err := editMatrix(p, listings...)
		return update, err
	case p.Matrix.Unreleased.Ref == "":
		return nil, ErrNoRelease
	}
	b, err := catalog.LoadUnreleased(p.Matrix)
	if err != nil {
		return nil, err
	}
	return Sync(p, b.Version(p.Matrix, p.Versions()))
}

// listingsOf reads the streams that each release's bundle lists. It is an error if none lists any.
func listingsOf(p *catalog.Project, releases []catalog.Release) ([]streams.Listing, error) {
	var listings []streams.Listing
	usesEnums := streams.UsesEnums(p.Matrix, p.Bundles())
	for _, r := range releases {
		listing, err := streams.ListFromBuiltBundle(p.Matrix, r.Bundle, usesEnums)
		if err != nil {
			return nil, err
		}
		listings = append(listings, listing)
	}
	if !slices.ContainsFunc(listings, func(l streams.Listing) bool { return len(l.Names()) > 0 }) {
		return nil, diag.Unreadable(p.Matrix.PositionOf("follow"),
			fmt.Sprintf("there is nothing to follow: no dropdown or enum lists the values of %s", p.Matrix.Field()),
			"set selector.field, or remove follow")
	}
	return listings, nil
}

// followListing writes one release's streams into the matrix. It also puts the guard into the release's
// bundle, since the project's own build does not. r is nil if the release has no bundle yet.
func followListing(p *catalog.Project, listing streams.Listing, r *catalog.Release) (*Update, error) {
	update, m, err := editMatrix(p, listing)
	if err != nil {
		return nil, err
	}
	hasBundle := r != nil || m.Unreleased.Ref != ""
	if m.Guard.Runs == "" || !hasBundle {
		return update, nil
	}
	b, err := bundleToEdit(p, listing.Release, r)
	if err != nil {
		return nil, err
	}
	guardChanges, err := guard.ChangeBundle(b, m, listing.Release)
	if err != nil {
		return nil, err
	}
	update.Changes = append(update.Changes, guardChanges...)
	update.warnIfPublished(m, r)
	return update, checkLinks(b.Dir, guardChanges)
}

// followFiles gives a release the streams in the files that the matrix follows. Those files describe the
// release that is being made, so it refuses to change a release that is published or superseded.
func followFiles(p *catalog.Project, release version.Version, r *catalog.Release) (*Update, error) {
	m := p.Matrix
	listing, warnings, err := streams.ListFromFiles(m, release)
	if err != nil {
		return nil, err
	}
	isFinal := r != nil && (r.Pinned != "" || hasLaterFullRelease(p, release))
	if isFinal && streams.Differs(m, listing.Apply(m, p.Versions())) {
		return nil, &diag.RefusedError{Findings: []diag.Finding{{
			Rule:     diag.RuleStreamsDrift,
			Severity: diag.Error,
			Position: listing.At,
			Package:  m.Package,
			Message: fmt.Sprintf("this is not what the matrix says of %s, which is published or has a successor, "+
				"and so stays as it is", release),
			Hint: "name the release that is being made",
		}}}
	}
	update, err := followListing(p, listing, r)
	if err != nil {
		return nil, err
	}
	update.Warnings = append(warnings, update.Warnings...)
	return update, nil
}

// editMatrix returns the update that writes the listings into the matrix, and the edited matrix. The update
// also regenerates the tables, for the release of the last listing.
func editMatrix(p *catalog.Project, listings ...streams.Listing) (*Update, *matrix.Matrix, error) {
	file := p.Matrix.File
	before, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
	if err != nil {
		return nil, nil, err
	}
	after, edited, err := matrixedit.Edit(before, file, p.Versions(), listings...)
	if err != nil {
		return nil, nil, err
	}
	project := *p
	project.Matrix = edited
	update, err := SyncTables(&project, listings[len(listings)-1].Release)
	if err != nil {
		return nil, nil, err
	}
	matrixChanges := fileio.WithoutUnchanged([]fileio.FileChange{{Path: file, Before: before, After: after}})
	update.Changes = append(matrixChanges, update.Changes...)
	update.Warnings = append(update.Warnings, matrixedit.NewStreamWarnings(p.Matrix, edited)...)
	return update, edited, nil
}
