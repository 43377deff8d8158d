// Package indexed adds releases to a package whose index a hub makes of the bundles
// alone: channels from their annotations, and edges from their CSVs.
package hub

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// PlanIndex returns the bundles to add, with their channels and edges written in, and the index that they lead to.
func PlanIndex(
	ctx context.Context,
	checkout *Checkout,
	project *catalog.Project,
	settings *Settings,
	existing []Published,
	only version.Set,
) (published.HubIndex, []Candidate, error) {
	mode, saveMode, err := settleMode(checkout, project, settings, existing)
	if err != nil {
		return index{}, nil, err
	}
	if err := sayChanged(checkout, project, existing); err != nil {
		return index{}, nil, err
	}
	original := publish.CopyProject(project)
	adopted := len(project.Published) > 0 && len(existing) > 0
	if adopted {
		if err := startFromCheckout(ctx, project, existing); err != nil {
			return index{}, nil, err
		}
	}
	p, err := makePlan(project, newIndex(mode, existing), existing, only)
	if err != nil {
		return index{}, nil, err
	}
	for _, f := range p.findings() {
		checkout.Say(project, f)
	}
	if adopted {
		checkout.Findings = append(checkout.Findings, p.ideal.Warnings...)
	}
	var candidates []Candidate
	for _, added := range p.added {
		candidate, err := added.candidate()
		if err != nil {
			return index{}, nil, err
		}
		candidates = append(candidates, candidate)
	}
	if !adopted || len(candidates) > 0 {
		return p.index, candidates, saveMode()
	}
	candidates, err = madeInPlace(ctx, checkout, original, mode, existing)
	return p.index, candidates, err
}

// madeInPlace returns the newest bundle, to be checked, if the matrix has made it in the checkout since it was
// adopted. Nothing tells whether that is merged, so edges that are not the matrix's are named and left.
func madeInPlace(
	ctx context.Context,
	checkout *Checkout,
	project *catalog.Project,
	mode mode,
	existing []Published,
) ([]Candidate, error) {
	earlier, newest, recorded := existing[:len(existing)-1], existing[len(existing)-1], project.Matrix.Recorded
	i := slices.IndexFunc(project.Releases, newest.IsSourceOf)
	if _, withdrawn := project.Matrix.Withdrawn(
		newest.Version,
	); i < 0 || len(earlier) == 0 || withdrawn || recorded.IsEmpty() ||
		recorded.Contains(newest.Version) {
		return nil, nil
	}
	c, err := NewCandidate(project.Releases[i])
	if err = cmp.Or(err, startFromCheckout(ctx, project, earlier)); err != nil {
		return nil, err
	}
	p, err := makePlan(project, newIndex(mode, earlier), earlier, version.Set{})
	if err != nil {
		return nil, err
	}
	say := func(e entry) string {
		if mode == published.SemverMode {
			e.Replaces, e.Skips = "", nil
		}
		return fmt.Sprintf(
			"channels %s, replaces %q, skips %s and %s %q",
			slices.Sorted(slices.Values(e.Channels)),
			e.Replaces,
			e.Skips,
			skipRangeKey,
			e.SkipRange,
		)
	}
	if want, planned := p.index.Find(newest.Name); planned && say(want) != say(published.HubEntryOf(newest.Bundle)) {
		checkout.Say(project, c.Finding(
			diag.Warning,
			diag.RuleBundleChanged,
			fmt.Sprintf(
				"%s has %s; to go on as published it needs %s",
				newest.Version,
				say(published.HubEntryOf(newest.Bundle)),
				say(want),
			),
			"if it is not merged yet, write those in, or keep your bundles outside the checkout and have them written",
		))
	}
	c.InPlace = true
	return []Candidate{c}, nil
}

// startFromCheckout makes the checkout's bundles the record, whatever the matrix's was.
func startFromCheckout(ctx context.Context, project *catalog.Project, existing []Published) error {
	place, err := published.Open(ctx, filepath.Dir(existing[0].Dir), project.Matrix.Package, source.Options{})
	if err != nil {
		return err
	}
	var bundles []*bundle.Bundle
	for _, p := range existing {
		if bundles = append(
			bundles,
			p.Bundle,
		); !slices.ContainsFunc(
			project.Releases,
			func(r catalog.Release) bool { return r.Name == p.Name },
		) {
			project.Releases = append(
				project.Releases,
				catalog.Release{Bundle: p.Bundle, Dir: p.Dir, Image: project.Matrix.BundleImage(p.Name, p.Version)},
			)
		}
	}
	slices.SortStableFunc(
		project.Releases,
		func(a, b catalog.Release) int { return version.Compare(a.Version, b.Version) },
	)
	_, err = place.Derive(ctx, bundles, version.Set{})
	project.Published = place.Catalogs
	return err
}

// settleMode returns ci.yaml's updateGraph, and a way to set it if nobody has: the hub's documents disagree on the default.
func settleMode(
	checkout *Checkout,
	project *catalog.Project,
	settings *Settings,
	existing []Published,
) (chosen mode, save func() error, err error) {
	const key, hint = "updateGraph", "use replaces-mode or semver-mode"
	if node := yamledit.Get(settings.Root, key); node != nil && len(node.Content) > 0 {
		return "", nil, diag.Unreadable(settings.At(node), key+" must be one word", hint)
	}
	chosen = mode(yamledit.Text(settings.Root, key))
	switch chosen {
	case published.ReplacesMode, published.SemverMode:
		return chosen, func() error { return nil }, nil
	case "":
	default:
		return "", nil, diag.Unreadable(settings.At(yamledit.Get(settings.Root, key)),
			fmt.Sprintf("the index cannot be worked out for %s %q", key, chosen), hint)
	}
	chosen = published.ReplacesMode
	if len(existing) > 1 && !slices.ContainsFunc(existing, func(p Published) bool { return p.Replaces != "" }) {
		chosen = published.SemverMode
	}
	return chosen, func() error {
		if len(existing) > 0 {
			checkout.Say(project, diag.Finding{
				Rule:     diag.RuleHubCheck,
				Severity: diag.Warning,
				Position: settings.At(nil),
				Message: fmt.Sprintf(
					"%s was not set; it is now %s, which is how the published bundles are written",
					key,
					chosen,
				),
			})
		}
		yamledit.SetText(settings.Root, key, string(chosen))
		return checkout.Save(settings)
	}, nil
}
