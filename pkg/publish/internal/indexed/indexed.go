// Package indexed adds releases to a package whose index a hub makes of the bundles
// alone: channels from their annotations, and edges from their CSVs.
package indexed

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/hubindex"
	"github.com/olmcompat/olmcompat/pkg/internal/record"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Plan returns the bundles to add, with their channels and edges written in, and the index that they lead to.
func Plan(ctx context.Context, checkout *hub.Checkout, project *catalog.Project, settings *hub.Settings, published []hub.Published, only version.Set) (hubindex.Index, []hub.Candidate, error) {
	mode, saveMode, err := settleMode(checkout, project, settings, published)
	if err != nil {
		return index{}, nil, err
	}
	if err := sayChanged(checkout, project, published); err != nil {
		return index{}, nil, err
	}
	adopted := len(project.Published) > 0 && len(published) > 0
	if adopted {
		if err := startFromCheckout(ctx, project, published); err != nil {
			return index{}, nil, err
		}
	}
	p, err := makePlan(project, newIndex(mode, published), published, only)
	if err != nil {
		return index{}, nil, err
	}
	for _, f := range p.findings() {
		checkout.Say(project, f)
	}
	if adopted {
		checkout.Findings = append(checkout.Findings, p.ideal.Warnings...)
	}
	var candidates []hub.Candidate
	for _, added := range p.added {
		candidate, err := added.candidate()
		if err != nil {
			return index{}, nil, err
		}
		candidates = append(candidates, candidate)
	}
	if !adopted || len(candidates) > 0 {
		err = saveMode()
	}
	return p.index, candidates, err
}

// startFromCheckout makes the checkout's bundles the record, whatever the matrix's was.
func startFromCheckout(ctx context.Context, project *catalog.Project, published []hub.Published) error {
	place, err := record.Open(ctx, filepath.Dir(published[0].Dir), project.Matrix.Package, source.Options{})
	if err != nil {
		return err
	}
	var bundles []*bundle.Bundle
	for _, p := range published {
		if bundles = append(bundles, p.Bundle); !slices.ContainsFunc(project.Releases, func(r catalog.Release) bool { return r.Name == p.Name }) {
			project.Releases = append(project.Releases, catalog.Release{Bundle: p.Bundle, Dir: p.Dir, Image: project.Matrix.BundleImage(p.Name, p.Version)})
		}
	}
	slices.SortStableFunc(project.Releases, func(a, b catalog.Release) int { return version.Compare(a.Version, b.Version) })
	_, err = place.Derive(ctx, bundles, version.Set{})
	project.Published = place.Catalogs
	return err
}

// settleMode returns ci.yaml's updateGraph, and a way to set it if nobody has: the hub's documents disagree on the default.
func settleMode(checkout *hub.Checkout, project *catalog.Project, settings *hub.Settings, published []hub.Published) (chosen mode, save func() error, err error) {
	const key, hint = "updateGraph", "use replaces-mode or semver-mode"
	if node := yamledit.Get(settings.Root, key); node != nil && len(node.Content) > 0 {
		return "", nil, diag.Unreadable(settings.At(node), key+" must be one word", hint)
	}
	chosen = mode(yamledit.Text(settings.Root, key))
	switch chosen {
	case hubindex.Replaces, hubindex.Semver:
		return chosen, func() error { return nil }, nil
	case "":
	default:
		return "", nil, diag.Unreadable(settings.At(yamledit.Get(settings.Root, key)),
			fmt.Sprintf("the index cannot be worked out for %s %q", key, chosen), hint)
	}
	chosen = hubindex.Replaces
	if len(published) > 1 && !slices.ContainsFunc(published, func(p hub.Published) bool { return p.Replaces != "" }) {
		chosen = hubindex.Semver
	}
	return chosen, func() error {
		if len(published) > 0 {
			checkout.Say(project, diag.Finding{
				Rule: rulename.HubCheck, Severity: diag.Warning, Position: settings.At(nil),
				Message: fmt.Sprintf("%s was not set; it is now %s, which is how the published bundles are written", key, chosen),
			})
		}
		yamledit.SetText(settings.Root, key, string(chosen))
		return checkout.Save(settings)
	}, nil
}
