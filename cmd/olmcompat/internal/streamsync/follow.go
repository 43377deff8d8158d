package streamsync

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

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

// followListing writes one release's streams into the matrix. It also puts the guard and the embedded
// matrix into the release's bundle, since the project's own build does not.
// r is nil if the release has no bundle yet.
func followListing(
	p *catalog.Project, listing streams.Listing, r *catalog.Release, toRead []*bundle.Bundle,
) (*Update, error) {
	edit, err := editMatrix(p, toRead, listing)
	if err != nil {
		return nil, err
	}
	update, err := edit.withTables(listing.Release)
	if err != nil {
		return nil, err
	}
	m := edit.project.Matrix
	hasBundle := r != nil || m.Unreleased.Ref != ""
	embeds := m.Embeds() && (r == nil || m.IsLocalBundle(r.Dir))
	if m.Guard.Runs == "" && !embeds || !hasBundle {
		return update, nil
	}
	b, err := bundleToEdit(p, listing.Release, r)
	if err != nil {
		return nil, err
	}
	changes, err := AddGuardAndMatrix(b, edit.project, listing.Release)
	if err != nil {
		return nil, err
	}
	update.Changes = append(update.Changes, changes...)
	update.warnIfPublished(p, r)
	return update, checkLinks(b.Dir, changes)
}

// followFiles gives a release the streams in the files that the matrix follows. Those files describe the
// release that is being made, so it refuses to change a release that is published or superseded.
func followFiles(
	p *catalog.Project, release version.Version, r *catalog.Release, toRead []*bundle.Bundle,
) (*Update, error) {
	m := p.Matrix
	listing, warnings, err := streams.ListFromFiles(m, release)
	if err != nil {
		return nil, err
	}
	isSuperseded := listing.IsOfLaterRelease(m, p.Versions())
	if isSuperseded && release.Patch > 0 {
		// A backport keeps the streams that 'olmcompat release' gave it, and gets only its tables and guard.
		return followListing(p, streams.Listing{Release: release}, r, toRead)
	}
	isFinal := isSuperseded || r != nil && r.Pinned != ""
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
	update, err := followListing(p, listing, r, toRead)
	if err != nil {
		return nil, err
	}
	update.Warnings = append(warnings, update.Warnings...)
	return update, nil
}
