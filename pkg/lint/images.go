package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// checkImagesListed finds operand images that a mirror would miss: it copies only relatedImages.
func (s *subject) checkImagesListed() {
	const hint = "add them to spec.relatedImages in the CSV"
	var bare, incomplete []graph.Release
	var missing []string
	for _, release := range s.releases {
		if unlisted := s.unlistedImages(release); len(unlisted) > 0 {
			incomplete, missing = append(incomplete, release), append(missing, unlisted...)
		} else if s.claimsOffline(release) && listsNoOperand(s.Bundle(release.Name), s.offers[release.Name]) {
			bare = append(bare, release)
		}
	}
	if len(incomplete) > 0 {
		severity := diag.Warning
		if slices.ContainsFunc(incomplete, s.claimsOffline) {
			severity = diag.Error
		}
		slices.Sort(missing)
		s.report(severity, diag.RuleStreamImageMissing, s.placeOfLast(incomplete), "an offline mirror of %s misses stream images that relatedImages does not list: %s",
			s.describe(incomplete),
			textutil.List(slices.Compact(missing))).
			about(incomplete...).
			fix(hint + ", as olmcompat sync does")
	}
	if len(bare) > 0 {
		s.report(
			diag.Error,
			diag.RuleStreamImageMissing,
			s.placeOfLast(bare),
			"%s claims to work offline and offers values of %s, but relatedImages lists none of their images, so a mirror has nothing to install",
			s.csvOf(bare),
			s.field(),
		).about(bare...).fix(hint)
	}
}

func (s *subject) claimsOffline(release graph.Release) bool {
	return s.checker.Offline(s.Bundle(release.Name))
}

// listsNoOperand goes by what opm adds unasked, with no name: the bundle, the
// operator and perhaps its sidecar.
func listsNoOperand(b *fbc.Bundle, offered streams.Offer) bool {
	const unasked = 3
	return len(offered.Names()) > 0 && len(b.RelatedImages) <= unasked &&
		!slices.ContainsFunc(b.RelatedImages, func(r fbc.RelatedImage) bool { return r.Name != "" })
}

func (s *subject) unlistedImages(release graph.Release) []string {
	if s.matrix == nil {
		return nil
	}
	listed := map[string]bool{}
	for _, related := range s.Bundle(release.Name).RelatedImages {
		listed[related.Image] = true
		if name, digest, pinned := strings.Cut(related.Image, "@"); pinned {
			listed[name], listed[registry.Repository(name)+"@"], listed[registry.Repository(name)+"@"+digest] = true, true, true
		}
	}
	var unlisted []string
	for _, stream := range s.matrix.StreamsOf(release.Version) {
		for image := range maps.Values(stream.Images) {
			// Which tag a digest stands for, only the registry knows.
			name, digest, _ := strings.Cut(image, "@")
			if !listed[image] && !listed[registry.Repository(name)+"@"+digest] {
				unlisted = append(unlisted, image)
			}
		}
	}
	return unlisted
}
