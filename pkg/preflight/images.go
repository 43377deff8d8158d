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

// imageFacts is what a CSV says about images.
type imageFacts struct {
	// disconnected is set if the CSV claims to work on a cluster with no internet access.
	disconnected bool
	// containerImage is the annotation of that name.
	containerImage string
	images         []imageReference
}

// imageReference is one mention of an image in a CSV.
type imageReference struct {
	image string
	// variable is the environment variable that holds the image, if it is in one.
	variable string
	at       location
}

func (r *bundleReader) readImages() {
	for i, related := range r.Spec.RelatedImages {
		at := r.csvAt.child("spec", "relatedImages").index(i)
		r.images = append(r.images, imageReference{image: related.Image, at: at})
	}
	for i, d := range r.deployments() {
		deploymentAt := r.csvAt.child("spec", "install", "spec", "deployments").index(i)
		for path, c := range containers(d.Spec.Template.Spec) {
			at := deploymentAt.child(splitFieldPath(path.String())...)
			r.images = append(r.images, imageReference{image: c.Image, at: at.child("image")})
			for k, env := range c.Env {
				switch {
				case !strings.HasPrefix(env.Name, "RELATED_IMAGE_"):
				case registry.HasTagOrDigest(env.Value):
					r.images = append(r.images, imageReference{env.Value, env.Name, at.child("env").index(k)})
				case env.Value == "" && env.ValueFrom == nil:
					r.refusals.flag(diag.RuleImageUnmirrored, false, "emptyVariable", at.child("env").index(k)).
						reasonf("%s is empty, so the operator is given no image", env.Name).
						hint("set its value, or delete it")
				}
			}
		}
	}
}

// locateImage returns the first mention of an image, or else the CSV as a whole.
func (f *bundleFacts) locateImage(image string) location {
	if i := slices.IndexFunc(f.images, func(ref imageReference) bool { return ref.image == image }); i >= 0 {
		return f.images[i].at
	}
	return f.csvAt
}

// relatedImages returns the images that a mirror copies, other than the bundle's own.
func relatedImages(entry *fbc.Bundle) (images []string) {
	for _, related := range entry.RelatedImages {
		if related.Image != entry.Image && related.Image != "" {
			images = append(images, related.Image)
		}
	}
	return slices.Compact(images)
}

// ClaimsDisconnected reports whether the bundle claims to work on a cluster with no internet access.
func (c *Checker) ClaimsDisconnected(entry *fbc.Bundle) bool { return c.read(entry).disconnected }

// checkImages finds the images that would be missing from an offline mirror.
func (f *bundleFacts) checkImages(found *refusalList, entry *fbc.Bundle) {
	const byDigest = "name it by digest"
	images := relatedImages(entry)
	for _, related := range entry.RelatedImages {
		if related.Image == "" {
			found.flag(diag.RuleImageUnmirrored, f.disconnected, "empty", f.locateImage("")).
				reasonf("its related image %q is empty, and a mirror stops at that", related.Name).
				hint("name the image, or delete the entry")
		}
	}
	var tagged []string
	for _, image := range images {
		if !registry.HasTagOrDigest(image) {
			found.flag(diag.RuleImageUnmirrored, f.disconnected, "bare", f.locateImage(image)).
				reasonf("%s has neither tag nor digest, so a mirror cannot copy it", image).
				hint(byDigest)
		} else if f.disconnected && registry.Split(image).Digest == "" {
			tagged = append(tagged, image)
		}
	}
	if len(tagged) > 0 {
		which := tagged[0]
		if len(tagged) > 1 {
			which += " and " + textutil.Count(len(tagged)-1, "other image")
		}
		found.flag(diag.RuleImageUnmirrored, false, "tag", f.locateImage(tagged[0])).
			reasonf("it claims to work offline, and names %s by tag", which).
			hint(byDigest + "; by default only digests are redirected to a mirror")
	}
	// opm adds some images without a name. If there are no others, the author has not tried to support mirrors.
	listsImages := slices.ContainsFunc(entry.RelatedImages, func(r fbc.RelatedImage) bool { return r.Name != "" })
	if !f.disconnected && !listsImages {
		return
	}
	for _, ref := range f.images {
		if ref.variable != "" && !slices.Contains(images, ref.image) {
			found.flag(diag.RuleImageUnmirrored, f.disconnected, "unlisted", ref.at).
				reasonf("relatedImages leaves out %s, the value of %s", ref.image, ref.variable).
				hint("add it to spec.relatedImages").
				lost(ref.image)
		}
	}
}

// StaleImages finds the releases that use an earlier release's operator image in place of their own.
// The result is keyed by bundle name.
func (c *Checker) StaleImages(p *graph.Package) map[string][]Refusal {
	const hint = "set the image of this release"
	stale := map[string][]Refusal{}
	// An image belongs to the first release that deploys it, if its tag is that
	// release's version or that release has it in its containerImage annotation.
	seen := map[string]bool{}
	ownerByTag, ownerByAnnotation := map[string]graph.Release{}, map[string]graph.Release{}
	for _, release := range p.Releases() {
		entry := p.Bundle(release.Name)
		facts, images := c.read(entry), relatedImages(entry)
		annotated := facts.containerImage
		hasOwnTag := func(image string) bool { return tagNamesVersion(registry.Split(image).Tag, release.Version) }
		deploysAnnotated := slices.Contains(images, annotated)
		deploysNewAnnotated := deploysAnnotated && !seen[annotated]
		onlyAnnotationIsNew := annotated != "" && !seen[annotated] && !deploysAnnotated
		var found refusalList
		for _, image := range images {
			owner, known := ownerByTag[image]
			if !known && onlyAnnotationIsNew {
				owner, known = ownerByAnnotation[image]
			}
			// An operator that runs its own release's image may ship older ones as operands.
			if known && !deploysNewAnnotated && !slices.ContainsFunc(images, hasOwnTag) {
				found.flag(diag.RuleImageStale, false, "deployed", facts.locateImage(image)).
					reasonf("it deploys %s, the image of %s", image, owner).
					hint(hint)
			}
		}
		if owner, known := ownerByTag[annotated]; known && !deploysAnnotated && !hasOwnTag(annotated) {
			at := facts.csvAt.child("metadata", "annotations", containerImageKey)
			found.flag(diag.RuleImageStale, false, "listed", at).
				reasonf("its containerImage annotation is %s, the image of %s", annotated, owner).
				hint(hint)
		}
		for _, image := range images {
			if !seen[image] && hasOwnTag(image) {
				ownerByTag[image] = release
			} else if !seen[image] && image == annotated {
				ownerByAnnotation[image] = release
			}
			seen[image] = true
		}
		stale[release.Name] = found
	}
	return stale
}

// tagNamesVersion reports whether an image's tag is a release's version. It ignores
// suffixes, so that a rebuild or a release candidate may use the image of its version.
func tagNamesVersion(tag string, release version.Version) bool {
	v, err := semver.Parse(strings.TrimPrefix(tag, "v"))
	return err == nil && v.Major == release.Major && v.Minor == release.Minor && v.Patch == release.Patch
}
