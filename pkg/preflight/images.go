package preflight

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// imageUse is what a CSV says of images.
type imageUse struct {
	offline bool
	// listed is the containerImage annotation.
	listed string
	named  []namedImage
}

type namedImage struct {
	image string
	// variable is set if the operator learns the image from its environment.
	variable string
	at       place
}

func (r *reading) readImages() {
	for i, related := range r.Spec.RelatedImages {
		r.named = append(r.named, namedImage{image: related.Image, at: r.csv.in("spec", "relatedImages").item(i)})
	}
	for i, d := range r.deployments() {
		for path, c := range containers(d.Spec.Template.Spec) {
			at := r.csv.in("spec", "install", "spec", "deployments").item(i).in(keysOf(path.String())...)
			r.named = append(r.named, namedImage{image: c.Image, at: at.in("image")})
			for k, env := range c.Env {
				if strings.HasPrefix(env.Name, "RELATED_IMAGE_") && registry.HasVersion(env.Value) {
					r.named = append(r.named, namedImage{env.Value, env.Name, at.in("env").item(k)})
				}
			}
		}
	}
}

func (r *release) placeOf(image string) place {
	if i := slices.IndexFunc(r.named, func(n namedImage) bool { return n.image == image }); i >= 0 {
		return r.named[i].at
	}
	return r.csv
}

// imagesOf returns what a mirror copies, less the bundle itself.
func imagesOf(entry *fbc.Bundle) (images []string) {
	for _, related := range entry.RelatedImages {
		if related.Image != entry.Image && related.Image != "" {
			images = append(images, related.Image)
		}
	}
	return slices.Compact(images)
}

// Offline reports whether the bundle claims to work on a disconnected cluster.
func (c *Checker) Offline(entry *fbc.Bundle) bool { return c.read(entry).offline }

func (r *release) checkImages(found *faults, entry *fbc.Bundle) {
	const byDigest = "name it by digest"
	images := imagesOf(entry)
	var tagged []string
	for _, image := range images {
		if !registry.HasVersion(image) {
			found.flag(
				diag.RuleImageUnmirrored,
				r.offline,
				"bare",
				r.placeOf(image),
				byDigest,
				"%s has neither tag nor digest, so a mirror cannot copy it",
				image,
			)
		} else if r.offline && !strings.Contains(image, "@") {
			tagged = append(tagged, image)
		}
	}
	if len(tagged) > 0 {
		found.flag(
			diag.RuleImageUnmirrored,
			false,
			"tag",
			r.placeOf(tagged[0]),
			byDigest+"; by default only digests are redirected to a mirror",
			"it claims to work offline, and names %s by tag",
			textutil.Plural(len(tagged), tagged[0], tagged[0]+" and "+textutil.Count(len(tagged)-1, "other image")),
		)
	}
	// A bundle that lists no image at all has made no promise.
	if !r.offline &&
		!slices.ContainsFunc(entry.RelatedImages, func(related fbc.RelatedImage) bool { return related.Name != "" }) {
		return
	}
	for _, n := range r.named {
		if n.variable != "" && !slices.Contains(images, n.image) {
			found.flag(
				diag.RuleImageUnmirrored,
				r.offline,
				"unlisted",
				n.at,
				"add it to spec.relatedImages",
				"relatedImages leaves out %s, the value of %s",
				n.image,
				n.variable,
			)
			(*found)[len(*found)-1].Lost = []string{n.image}
		}
	}
}

// StaleImages returns, by bundle name, the uses of an earlier release's operator image in place of a release's own.
func (c *Checker) StaleImages(p *graph.Package) map[string][]Refusal {
	const hint = "set the image of this release"
	stale := map[string][]Refusal{}
	// An image is a release's if that is the first to deploy it, and tags it or lists it as its own.
	seen, tagged, listed := map[string]bool{}, map[string]graph.Release{}, map[string]graph.Release{}
	for _, release := range p.Releases() {
		entry := p.Bundle(release.Name)
		r, images := c.read(entry), imagesOf(entry)
		isOwn := func(image string) bool { return sameRelease(tagOf(image), release.Version) }
		deploysListed := slices.Contains(images, r.listed)
		var found faults
		for _, image := range images {
			owner, known := tagged[image]
			if !known && r.listed != "" && !seen[r.listed] && !deploysListed {
				owner, known = listed[image]
			}
			// An operator that runs its own release's image may ship older ones as operands.
			if known && !slices.ContainsFunc(images, isOwn) && (seen[r.listed] || !deploysListed) {
				found.flag(
					diag.RuleImageStale,
					false,
					"deployed",
					r.placeOf(image),
					hint,
					"it deploys %s, the image of %s",
					image,
					owner,
				)
			}
		}
		if owner, known := tagged[r.listed]; known && !deploysListed && !isOwn(r.listed) {
			found.flag(
				diag.RuleImageStale,
				false,
				"listed",
				r.csv.in("metadata", "annotations", "containerImage"),
				hint,
				"its containerImage annotation is %s, the image of %s",
				r.listed,
				owner,
			)
		}
		for _, image := range images {
			if !seen[image] && isOwn(image) {
				tagged[image] = release
			} else if !seen[image] && image == r.listed {
				listed[image] = release
			}
			seen[image] = true
		}
		stale[release.Name] = found
	}
	return stale
}

func tagOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	return strings.TrimPrefix(name, registry.Repository(name)+":")
}

// sameRelease lets a rebuild or a candidate have its version's image.
func sameRelease(tag string, release version.Version) bool {
	v, err := semver.Parse(strings.TrimPrefix(tag, "v"))
	return err == nil && v.Major == release.Major && v.Minor == release.Minor && v.Patch == release.Patch
}
