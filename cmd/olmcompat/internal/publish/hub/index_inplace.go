package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// findBundleMadeInPlace returns the bundle that the user last made in the checkout since adopting the
// package, so that it can be checked. If only is not empty, it limits the choice. We cannot tell
// whether that bundle has been merged, so edges that differ from the matrix's are reported and not edited.
func (c *Checkout) findBundleMadeInPlace(
	ctx context.Context, project *catalog.Project, mode published.HubMode, existing []PublishedBundle, only version.Set,
) ([]Candidate, error) {
	m := project.Matrix
	ordered := inReleaseOrder(m, existing)
	for !only.IsEmpty() && len(ordered) > 0 && !only.Contains(ordered[len(ordered)-1].Version) {
		ordered = ordered[:len(ordered)-1]
	}
	if len(ordered) < 2 {
		return nil, nil
	}
	last := ordered[len(ordered)-1]
	i := slices.IndexFunc(project.Releases, last.IsSourceOf)
	if _, withdrawn := m.Withdrawn(last.Version); i < 0 || withdrawn || m.IsRecorded(last.Version) {
		return nil, nil
	}
	candidate, err := NewCandidate(project.Releases[i])
	if err != nil {
		return nil, err
	}
	candidate.InPlace = true
	earlier := slices.SortedStableFunc(slices.Values(ordered[:len(ordered)-1]), compareBundles)
	if err := useCheckoutAsPublished(ctx, project, earlier); err != nil {
		return nil, err
	}
	before, entry := newIndex(mode, earlier), published.HubEntryOf(last.Bundle)
	p, err := newIndexPlan(project, before, earlier, version.Set{})
	if err != nil {
		return nil, err
	}
	planned, isPlanned := p.index.Find(last.Name)
	have, want := describeEntry(entry, mode), describeEntry(planned, mode)
	hint := offerChannel(before.DefaultChannel(), last.Version)
	if isPlanned {
		hint = "give it " + want
	}
	if fault := indexFault(before, entry); fault != "" {
		candidate.faults = append(candidate.faults, candidate.Failure("opm cannot build the hub's index: "+fault, hint))
	} else if !isPlanned && len(p.channelsOf(last.Version)) == 0 {
		const format = "no channel of the matrix takes %s, but the hub would add it to %s, which its annotations name"
		message := fmt.Sprintf(format, last.Version, textutil.List(entry.Channels))
		candidate.faults = append(candidate.faults, candidate.Failure(message, hint))
	} else if isPlanned && !sameEffect(before, entry, planned) {
		const hint = "if it is not merged yet, write those in, " +
			"or keep your bundles outside the checkout and have them written"
		message := fmt.Sprintf("%s has %s; to continue the published graph it needs %s", last.Version, have, want)
		c.Report(project, candidate.Finding(diag.Warning, diag.RuleBundleChanged, message, hint))
	}
	return []Candidate{candidate}, nil
}

// inReleaseOrder returns the bundles in the order in which they came out: by
// version, except that a backport follows the release that was then the highest.
func inReleaseOrder(m *matrix.Matrix, bundles []PublishedBundle) []PublishedBundle {
	placeOf := func(b PublishedBundle) (version.Version, int) {
		i := slices.IndexFunc(m.Backports, func(row matrix.Backport) bool { return row.Operator.Equals(b.Version) })
		if i < 0 {
			return b.Version, i
		}
		return m.Backports[i].After, i
	}
	return slices.SortedStableFunc(slices.Values(bundles), func(a, b PublishedBundle) int {
		afterA, rowA := placeOf(a)
		afterB, rowB := placeOf(b)
		return cmp.Or(version.Compare(afterA, afterB), rowA-rowB)
	})
}

// indexFault says why opm would refuse to add a bundle to an index, or returns "".
func indexFault(before published.HubIndex, e published.HubEntry) string {
	after := before.With(e)
	if _, found := before.Find(e.Replaces); !found && e.Replaces != "" && before.Mode == published.ReplacesMode {
		return fmt.Sprintf("%s replaces %s, which the hub lacks", e.Version, e.Replaces)
	}
	for _, channel := range e.Channels {
		members := after.Members(channel)
		if !containsEntry(members, e) {
			return fmt.Sprintf("%s names channel %s, and no bundle there replaces or skips it", e.Version, channel)
		}
		for _, old := range before.Annotated(channel) {
			if containsEntry(before.Members(channel), old) && !containsEntry(members, old) {
				return fmt.Sprintf("%s would push %s out of channel %s", e.Version, old.Version, channel)
			}
		}
	}
	return ""
}

// sameEffect reports whether two entries give a release the same channels, and the
// same upgrades from the full releases of an index, however their edges are written.
func sameEffect(index published.HubIndex, a, b published.HubEntry) bool {
	if index.Mode == published.SemverMode {
		a.Replaces, a.Skips, b.Replaces, b.Skips = "", nil, "", nil
	}
	differs := func(from published.HubEntry) bool {
		return !version.IsPrerelease(from.Version) && a.Accepts(from) != b.Accepts(from)
	}
	return slices.Equal(slices.Sorted(slices.Values(a.Channels)), slices.Sorted(slices.Values(b.Channels))) &&
		a.Replaces == b.Replaces && !slices.ContainsFunc(index.Entries, differs)
}

// offerChannel tells the user how to give a release a channel that it heads.
func offerChannel(defaultChannel string, release version.Version) string {
	const format = "give it a channel of its own: run 'olmcompat release %s --channel %s'"
	return fmt.Sprintf(format, release, matrix.OfferedChannel(defaultChannel, release))
}

// describeEntry lists an entry's channels, and those of its edges that the mode uses.
func describeEntry(e published.HubEntry, mode published.HubMode) string {
	if mode == published.SemverMode {
		e.Replaces, e.Skips = "", nil
	}
	return fmt.Sprintf("channels %s, replaces %q, skips %s and %s %q",
		slices.Sorted(slices.Values(e.Channels)), e.Replaces, e.Skips, skipRangeKey, e.SkipRange)
}
