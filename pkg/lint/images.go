package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// checkImagesListed finds operand images that an offline mirror would miss, since it copies only relatedImages.
func (l *packageLinter) checkImagesListed() {
	const hint = "add them to spec.relatedImages in the CSV"
	var bare, incomplete []graph.Release
	var missing []string
	for _, release := range l.releases {
		if unlisted := l.unlistedImages(release); len(unlisted) > 0 {
			incomplete = append(incomplete, release)
			missing = append(missing, unlisted...)
		} else if l.claimsOffline(release) && listsNoOperand(l.Bundle(release.Name), l.offers[release.Name]) {
			bare = append(bare, release)
		}
	}
	if len(incomplete) > 0 {
		severity := diag.Warning
		if slices.ContainsFunc(incomplete, l.claimsOffline) {
			severity = diag.Error
		}
		slices.Sort(missing)
		l.report(severity, diag.RuleStreamImageMissing, l.positionOfLast(incomplete)).
			messagef("an offline mirror of %s misses stream images that relatedImages does not list: %s",
				l.describe(incomplete), textutil.List(slices.Compact(missing))).
			about(incomplete...).
			hint(hint + ", as olmcompat sync does")
	}
	if len(bare) > 0 {
		l.report(diag.Error, diag.RuleStreamImageMissing, l.positionOfLast(bare)).
			messagef("%s claims to work offline and offers values of %s, "+
				"but relatedImages lists none of their images, so a mirror has nothing to install",
				l.describeCSVs(bare), l.streamField()).
			about(bare...).
			hint(hint)
	}
}

func (l *packageLinter) claimsOffline(release graph.Release) bool {
	return l.checker.ClaimsDisconnected(l.Bundle(release.Name))
}

// listsNoOperand reports whether a bundle offers streams, but has only the related images that opm adds
// by itself. Those have no name, and are the bundle, the operator and perhaps a sidecar.
func listsNoOperand(b *fbc.Bundle, offered streams.Offer) bool {
	const addedByOPM = 3
	return len(offered.Names()) > 0 && len(b.RelatedImages) <= addedByOPM &&
		!slices.ContainsFunc(b.RelatedImages, func(r fbc.RelatedImage) bool { return r.Name != "" })
}

// unlistedImages returns the images of a release's streams that its relatedImages leaves out.
func (l *packageLinter) unlistedImages(release graph.Release) []string {
	if l.matrix == nil {
		return nil
	}
	listed := map[registry.Parts]bool{}
	// pinned holds each image that is listed by digest, both with that digest and without. Only the registry
	// knows which tag a digest stands for, so such an image counts for any tag of its repository.
	type pin struct{ repository, digest string }
	pinned := map[pin]bool{}
	for _, related := range l.Bundle(release.Name).RelatedImages {
		parts := registry.Split(related.Image)
		listed[parts] = true
		if parts.Digest != "" {
			pinned[pin{parts.Repository, parts.Digest}] = true
			pinned[pin{repository: parts.Repository}] = true
		}
	}
	var unlisted []string
	for _, stream := range l.matrix.StreamsOf(release.Version) {
		for _, image := range stream.Images {
			if parts := registry.Split(image); !listed[parts] && !pinned[pin{parts.Repository, parts.Digest}] {
				unlisted = append(unlisted, image)
			}
		}
	}
	return unlisted
}
