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

// CatalogName returns the name of a target's catalog image: pattern with
// {target} filled in, or else with the target added to its tag. Without that
// placeholder, [Publish] gives the newest target the plain name too.
func CatalogName(pattern, target string) string {
	pattern = strings.TrimPrefix(pattern, registry.Scheme)
	switch {
	case target == "" || strings.Contains(pattern, "@"):
		return pattern
	case strings.Contains(pattern, targetPlaceholder):
		return strings.ReplaceAll(pattern, targetPlaceholder, target)
	case registry.HasVersion(pattern):
		return pattern + "-" + target
	}
	return pattern + ":" + target
}

// catalogTag is one name that a target's catalog gets.
type catalogTag struct{ target, reference string }

// prepare returns copies of the projects that have the targets and bundle
// names to publish, and the catalogs' names.
func (p *publisher) prepare(projects []*catalog.Project) ([]*catalog.Project, []catalogTag, error) {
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
			p.reclaim(narrowed)
			p.rename(narrowed)
			copies = append(copies, narrowed)
		}
	}
	return copies, tags, nil
}

func catalogTags(pattern string, all, chosen []matrix.Target) ([]catalogTag, error) {
	var tags []catalogTag
	for _, target := range chosen {
		tags = append(tags, catalogTag{target.Name, CatalogName(pattern, target.Name)})
	}
	switch placeholder := strings.Contains(pattern, targetPlaceholder); {
	case len(all) == 0 && placeholder:
		return nil, errors.New("the catalog image's name has {target}, but no matrix has targets")
	case len(all) == 0:
		tags = []catalogTag{{"", CatalogName(pattern, "")}}
	case !placeholder && chosen[len(chosen)-1].Name == all[len(all)-1].Name:
		tags = append(tags, catalogTag{all[len(all)-1].Name, CatalogName(pattern, "")})
	}
	for _, tag := range tags {
		if err := checkTag(tag.reference); err != nil {
			return nil, fmt.Errorf("the catalog image: %w", err)
		}
	}
	return tags, nil
}

func checkTag(reference string) error {
	_, err := registry.Parse(reference)
	switch {
	case err != nil:
		return err
	case strings.Contains(reference, "@"):
		return fmt.Errorf("%s has a digest, which is not known before the image is built; give a tag", reference)
	}
	return registry.RequireHost(reference)
}

// reclaim finds the folders that a catalog among the sources lists under the matrix's own
// tag, or an example's. Generate writes those entries before there is any image.
func (p *publisher) reclaim(project *catalog.Project) {
	for i, release := range project.Releases {
		own := project.Matrix.BundleImage(release.Name, release.Version)
		if project.Matrix.IsLocalBundle(release.Dir) &&
			(release.Pinned == own || isExample(release.Pinned) && !strings.Contains(release.Pinned, "@")) {
			project.Releases[i].Image, project.Releases[i].Pinned, p.listed[release.Bundle] = own, "", true
		}
	}
}

// rename applies [Options.BundleImage]. A pattern on a domain that is reserved
// for examples can never be pushed to, so those bundles go beside the catalog.
func (p *publisher) rename(project *catalog.Project) {
	m, catalogName := project.Matrix, CatalogName(p.Catalog, "")
	switch {
	case p.BundleImage != "":
		m.Image = strings.TrimPrefix(p.BundleImage, registry.Scheme)
	case isExample(m.Image) && !isExample(catalogName) && slices.ContainsFunc(project.Releases, isUnbuilt):
		namespace, _, _ := strings.Cut(path.Dir(catalogName), "/"+targetPlaceholder)
		m.Image = namespace + "/" + path.Base(m.Image)
		p.warnings = append(p.warnings, diag.Finding{
			Rule: diag.RuleExampleRegistry, Severity: diag.Warning, Position: m.At("image"), Package: m.Package,
			Message: "image is only an example, so the bundles go beside the catalog, as " + m.Image,
			Hint:    "set image to where the bundles belong",
		})
	default:
		return
	}
	for i, release := range project.Releases {
		if isUnbuilt(release) {
			project.Releases[i].Image = m.BundleImage(release.Name, release.Version)
		}
	}
}

func isExample(reference string) bool {
	host, _, _ := strings.Cut(reference, "/")
	return slices.ContainsFunc(
		[]string{".example.com", ".example.org", ".example.net", ".example", ".invalid"},
		func(domain string) bool {
			return strings.HasSuffix("."+host, domain)
		},
	)
}

// isUnbuilt reports whether a release is a folder, rather than an image or a catalog's entry.
func isUnbuilt(release catalog.Release) bool { return release.Dir != "" && release.Pinned == "" }
