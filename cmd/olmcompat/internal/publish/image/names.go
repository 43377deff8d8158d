package image

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const targetPlaceholder = "{target}"

// CatalogName returns the name of a target's catalog image. That is the pattern with {target}
// filled in, or else with the target appended to its tag. A pattern with a digest is not changed.
// Without the placeholder, [Publish] also gives the newest target the pattern itself as a name.
func CatalogName(pattern, target string) string {
	pattern = strings.TrimPrefix(pattern, registry.Scheme)
	switch {
	case target == "" || hasDigest(pattern):
		return pattern
	case strings.Contains(pattern, targetPlaceholder):
		return strings.ReplaceAll(pattern, targetPlaceholder, target)
	case registry.HasTagOrDigest(pattern):
		return pattern + "-" + target
	}
	return pattern + ":" + target
}

// catalogTag is one name that a target's catalog gets.
type catalogTag struct{ target, reference string }

// selectProjects returns copies of the projects, with only the targets to publish
// and with their bundles' final image names. It also returns the catalogs' tags.
func (p *publisher) selectProjects(projects []*catalog.Project) ([]*catalog.Project, []catalogTag, error) {
	if len(projects) == 0 {
		return nil, nil, errors.New("there is no package to publish")
	}
	all := publish.TargetsOf(projects)
	chosen, err := publish.ChooseTargets(all, p.Target)
	if err != nil {
		return nil, nil, err
	}
	tags, err := catalogTags(p.Catalog, all, chosen)
	if err != nil {
		return nil, nil, err
	}
	var copies []*catalog.Project
	for _, project := range projects {
		if narrowed, ok := publish.NarrowProject(project, chosen); ok {
			p.rebuildListedBundles(narrowed)
			p.applyImagePattern(narrowed)
			copies = append(copies, narrowed)
		}
	}
	return copies, tags, nil
}

// catalogTags returns the names to push the chosen targets' catalogs to. Both lists are oldest first.
func catalogTags(pattern string, all, chosen []matrix.Target) ([]catalogTag, error) {
	var tags []catalogTag
	for _, target := range chosen {
		tags = append(tags, catalogTag{target: target.Name, reference: CatalogName(pattern, target.Name)})
	}
	hasPlaceholder := strings.Contains(pattern, targetPlaceholder)
	switch {
	case len(all) == 0 && hasPlaceholder:
		return nil, errors.New("the catalog image's name has {target}, but no matrix has targets")
	case len(all) == 0:
		tags = []catalogTag{{reference: CatalogName(pattern, "")}}
	case !hasPlaceholder && chosen[len(chosen)-1].Name == all[len(all)-1].Name:
		// The newest target gets the plain name too.
		tags = append(tags, catalogTag{target: all[len(all)-1].Name, reference: CatalogName(pattern, "")})
	}
	for _, tag := range tags {
		if err := checkTag(tag.reference); err != nil {
			return nil, fmt.Errorf("the catalog image: %w", err)
		}
	}
	return tags, nil
}

// checkTag checks that an image can be pushed to a reference: it must name a registry and have no digest.
func checkTag(reference string) error {
	_, err := registry.Parse(reference)
	switch {
	case err != nil:
		return err
	case hasDigest(reference):
		return fmt.Errorf("%s has a digest, which is not known before the image is built; give a tag", reference)
	}
	return registry.RequireHost(reference)
}

// rebuildListedBundles marks for building each local bundle that a catalog among the sources
// lists under the matrix's own tag, or under an example's. Such an entry is no proof that the
// image exists, because the generate command writes it before anything is pushed.
func (p *publisher) rebuildListedBundles(project *catalog.Project) {
	for i, release := range project.Releases {
		ownTag := project.Matrix.BundleImage(release.Name, release.Version)
		isExampleTag := registry.HasExampleHost(release.Pinned) && !hasDigest(release.Pinned)
		if project.Matrix.IsLocalBundle(release.Dir) && (release.Pinned == ownTag || isExampleTag) {
			project.Releases[i].Image = ownTag
			project.Releases[i].Pinned = ""
			p.alreadyListed[release.Bundle] = true
		}
	}
}

// applyImagePattern names the bundle images by [Options.BundleImage], if that is set. Otherwise,
// if the matrix's pattern is on a domain that is reserved for examples, and so can never be
// pushed to, it puts the bundles in the catalog image's namespace.
func (p *publisher) applyImagePattern(project *catalog.Project) {
	m := project.Matrix
	catalogName := CatalogName(p.Catalog, "")
	switch {
	case p.BundleImage != "":
		m.Image = strings.TrimPrefix(p.BundleImage, registry.Scheme)
	case registry.HasExampleHost(m.Image) && !registry.HasExampleHost(catalogName) && slices.ContainsFunc(project.Releases, needsBuild):
		namespace, _, _ := strings.Cut(path.Dir(catalogName), "/"+targetPlaceholder)
		m.Image = namespace + "/" + path.Base(m.Image)
		p.warnings = append(p.warnings, diag.Finding{
			Rule: diag.RuleExampleRegistry, Severity: diag.Warning, Position: m.PositionOf("image"), Package: m.Package,
			Message: "image is only an example, so the bundles go beside the catalog, as " + m.Image,
			Hint:    "set image to where the bundles belong",
		})
	default:
		return
	}
	for i, release := range project.Releases {
		if needsBuild(release) {
			project.Releases[i].Image = m.BundleImage(release.Name, release.Version)
		}
	}
}

func hasDigest(reference string) bool { return registry.Split(reference).Digest != "" }

// withDigest returns the reference with the digest in place of its tag.
func withDigest(reference, digest string) string {
	return registry.Parts{Repository: registry.Repository(reference), Digest: digest}.String()
}

// needsBuild reports whether a release is a folder, rather than an image or a catalog's entry.
func needsBuild(release catalog.Release) bool { return release.Dir != "" && release.Pinned == "" }
