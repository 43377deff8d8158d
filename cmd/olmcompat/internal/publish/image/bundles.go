package image

import (
	"context"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// bundleJob is a release whose image is to be built.
type bundleJob struct {
	release *catalog.Release
	upload  *upload
	// clash says how the image that has its tag differs.
	clash string
}

// bundles builds the image of each release that a catalog will hold, and pins
// the release to the digest that its tag has, or is going to have.
func (p *publisher) bundles(ctx context.Context, projects []*catalog.Project) ([]*upload, error) {
	var jobs []*bundleJob
	for _, project := range projects {
		found, err := p.jobsOf(project)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, found...)
	}
	if err := checkBundleTags(jobs, p.Catalog); err != nil {
		return nil, err
	}
	if err := inParallel(ctx, jobs, p.buildBundle); err != nil {
		return nil, err
	}
	var uploads []*upload
	var clashes []diag.Finding
	for _, job := range jobs {
		if job.clash != "" {
			clash := diag.Finding{
				Rule: diag.RuleBundleChanged, Severity: diag.Error, Position: job.release.At,
				Package: job.release.Package, Versions: []string{job.release.Version.String()},
				Message: fmt.Sprintf("%s is already published with other content: %s", job.upload.Reference, job.clash),
				Hint:    "a published bundle must not change; undo the edit, or release it under a new version",
			}
			if p.listed[job.release.Bundle] {
				// A hub's pipeline edits what it builds, so history may differ from its folders.
				clash.Severity, clash.Message = diag.Warning, clash.Message+", and the catalog keeps the published image"
				p.warnings = append(p.warnings, clash)
			} else {
				clashes = append(clashes, clash)
			}
		}
		job.release.Image = registry.Repository(job.upload.Reference) + "@" + job.upload.Digest
		uploads = append(uploads, job.upload)
	}
	if len(clashes) > 0 {
		return nil, &diag.RefusedError{Findings: clashes}
	}
	return uploads, nil
}

func (p *publisher) jobsOf(project *catalog.Project) ([]*bundleJob, error) {
	outputs, err := project.Build()
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, output := range outputs {
		for _, b := range output.Catalog.Bundles {
			listed[b.Name] = true
		}
	}
	var jobs []*bundleJob
	var unpinned []version.Version
	for i, release := range project.Releases {
		switch {
		case !listed[release.Name]:
		case isUnbuilt(release):
			jobs = append(jobs, &bundleJob{release: &project.Releases[i]})
		case strings.Contains(release.Pinned, "@"):
			project.Releases[i].Image = release.Pinned
		default:
			unpinned = append(unpinned, release.Version)
		}
	}
	if len(unpinned) > 0 {
		p.warnings = append(p.warnings, diag.Finding{
			Rule:     diag.RuleUnpinnedBundle,
			Severity: diag.Warning,
			Position: project.Matrix.At("bundles"),
			Package:  project.Matrix.Package,
			Versions: version.Strings(unpinned),
			Message: version.Describe(
				unpinned,
				project.Versions(),
			) + " came rendered with a tag, which the catalog keeps in place of a digest",
			Hint: "list the bundle images under bundles instead",
		})
	}
	return jobs, nil
}

// checkBundleTags looks across packages, which no single catalog's checks do.
func checkBundleTags(jobs []*bundleJob, catalogName string) error {
	owners := map[string]string{CatalogName(catalogName, ""): "the catalog"}
	for _, job := range jobs {
		release := job.release
		if err := checkTag(release.Image); err != nil {
			return fmt.Errorf("the image of %s: %w", release.Name, err)
		}
		if owner, taken := owners[release.Image]; taken {
			return fmt.Errorf(
				"%s and %s would both be %s; put {package} and {version} in the bundles' image pattern",
				owner,
				release.Name,
				release.Image,
			)
		}
		owners[release.Image] = release.Name
	}
	return nil
}

func (p *publisher) buildBundle(ctx context.Context, job *bundleJob) error {
	files, err := publish.ReadBundleFiles(job.release.Dir)
	if err != nil {
		return err
	}
	image, err := bundleImage(files)
	if err != nil {
		return err
	}
	if job.upload, err = newUpload(Image{Kind: "bundle", Reference: job.release.Image}, image); err != nil {
		return err
	}
	there, err := p.to.find(ctx, job.upload)
	job.upload.Existed = there == job.upload.Digest
	if err != nil || there == "" || job.upload.Existed || p.Layout != "" {
		return err
	}
	// Another tool, or another version of gzip, packs the same files to another digest.
	job.upload.Digest, job.upload.Existed = there, true
	job.clash = p.compare(ctx, registry.Repository(job.release.Image)+"@"+there, files)
	return ctx.Err()
}

func (p *publisher) compare(ctx context.Context, published string, ours publish.BundleFiles) string {
	tree, err := source.Open(ctx, registry.Scheme+published, p.Source)
	if err != nil {
		return diag.FindingsOf(err, published)[0].Message
	}
	theirs, err := publish.ReadBundleFiles(tree.Path)
	if err != nil {
		return "it is not a bundle"
	}
	if name := ours.Difference(theirs); name != "" {
		return name + " differs"
	}
	return ""
}
