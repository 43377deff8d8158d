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

// ErrNoRelease is from [SyncProject], for a matrix that does not tell which release is meant.
var ErrNoRelease = errors.New("the matrix neither follows its bundles nor has an unreleased one")

// SyncProject is [Sync] for every release of a matrix that follows its bundles, or else for its unreleased bundle.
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
	b, err := catalog.UnreleasedOf(p.Matrix)
	if err != nil {
		return nil, err
	}
	return Sync(p, b.Version(p.Matrix, p.Versions()))
}

func listingsOf(p *catalog.Project, releases []catalog.Release) ([]streams.Listing, error) {
	var listings []streams.Listing
	enums := streams.UsesEnums(p.Matrix, p.Bundles())
	for _, r := range releases {
		l, err := streams.ListFromBuiltBundle(p.Matrix, r.Bundle, enums)
		if err != nil {
			return nil, err
		}
		listings = append(listings, l)
	}
	if !slices.ContainsFunc(listings, func(l streams.Listing) bool { return len(l.Values()) > 0 }) {
		return nil, diag.Unreadable(
			p.Matrix.At("follow"),
			fmt.Sprintf("there is nothing to follow: no dropdown or enum lists the values of %s", p.Matrix.Field()),
			"set selector.field, or remove follow",
		)
	}
	return listings, nil
}

// followOne also gives the release's bundle its guard, which no build of the project's knows of. r may be nil.
func followOne(p *catalog.Project, l streams.Listing, r *catalog.Release) (*Update, error) {
	update, m, err := editMatrix(p, l)
	if err != nil || m.Guard.Runs == "" || r == nil && m.Unreleased.Ref == "" {
		return update, err
	}
	b, err := bundleToEdit(p, l.Release, r)
	if err != nil {
		return nil, err
	}
	guarded, err := guard.ChangeBundle(b, m, l.Release)
	if err != nil {
		return nil, err
	}
	update.Changes = append(update.Changes, guarded...)
	update.notePublished(m, r)
	return update, checkLinks(b.Dir, guarded)
}

func followFiles(p *catalog.Project, release version.Version, r *catalog.Release) (*Update, error) {
	m := p.Matrix
	l, warnings, err := streams.ListFromFiles(m, release)
	if err != nil {
		return nil, err
	}
	past := r != nil &&
		(r.Pinned != "" || slices.ContainsFunc(p.Versions(), func(v version.Version) bool { return v.GT(release) && !version.IsPrerelease(v) }))
	if past && streams.Differs(m, l.Apply(m, p.Versions())) {
		return nil, &diag.RefusedError{Findings: []diag.Finding{
			{
				Rule:     diag.RuleStreamsDrift,
				Severity: diag.Error,
				Position: l.At,
				Package:  m.Package,
				Message: fmt.Sprintf(
					"this is not what the matrix says of %s, which is published or has a successor, and so stays as it is",
					release,
				),
				Hint: "name the release that is being made",
			},
		}}
	}
	update, err := followOne(p, l, r)
	if err == nil {
		update.Warnings = append(warnings, update.Warnings...)
	}
	return update, err
}

// editMatrix also brings the tables in line, for the last release listed.
func editMatrix(p *catalog.Project, listings ...streams.Listing) (*Update, *matrix.Matrix, error) {
	after, change := *p, Change{Path: p.Matrix.File}
	var err error
	if change.Before, err = fileio.ReadFile(change.Path, fileio.MaxMatrixSize); err != nil {
		return nil, nil, err
	}
	if change.After, after.Matrix, err = matrixedit.Edit(
		change.Before,
		change.Path,
		p.Versions(),
		listings...); err != nil {
		return nil, nil, err
	}
	update, err := SyncTables(&after, listings[len(listings)-1].Release)
	if err == nil {
		update.Changes = append(fileio.WithoutUnchanged([]Change{change}), update.Changes...)
		update.Warnings = append(update.Warnings, matrixedit.Guesses(p.Matrix, after.Matrix)...)
	}
	return update, after.Matrix, err
}
