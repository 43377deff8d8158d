package image

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"

	"github.com/olmcompat/olmcompat/internal/fileio"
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
	// difference says how the image that already has the tag differs from ours, if it does.
	difference string
}

// prepareBundles builds the image of each release that a catalog will hold, and
// pins the release to the digest that its tag has, or is going to have.
func (p *publisher) prepareBundles(ctx context.Context, projects []*catalog.Project) ([]*upload, error) {
	var jobs []*bundleJob
	for _, project := range projects {
		found, err := p.bundleJobs(project)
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
	var conflicts []diag.Finding
	for _, job := range jobs {
		job.release.Image = withDigest(job.upload.Reference, job.upload.Digest)
		uploads = append(uploads, job.upload)
		if job.difference == "" {
			continue
		}
		f := diag.Finding{
			Rule:     diag.RuleBundleChanged,
			Severity: diag.Error,
			Position: job.release.At,
			Package:  job.release.Package,
			Versions: []string{job.release.Version.String()},
			Message:  job.upload.Reference + " is already published with other content: " + job.difference,
			Hint:     "a published bundle must not change; undo the edit, or release it under a new version",
		}
		if p.alreadyListed[job.release.Bundle] {
			// A hub's pipeline edits the bundles that it builds, so old images may differ from their folders.
			f.Severity = diag.Warning
			f.Message += ", and the catalog keeps the published image"
			p.warnings = append(p.warnings, f)
		} else {
			conflicts = append(conflicts, f)
		}
	}
	if len(conflicts) > 0 {
		return nil, &diag.RefusedError{Findings: conflicts}
	}
	return uploads, nil
}

// bundleJobs returns the project's releases that are in a catalog and need an
// image. Those that have an image already are pinned to its digest, if that is known.
func (p *publisher) bundleJobs(project *catalog.Project) ([]*bundleJob, error) {
	outputs, err := project.Build()
	if err != nil {
		return nil, err
	}
	inCatalog := map[string]bool{}
	for _, output := range outputs {
		for _, b := range output.Catalog.Bundles {
			inCatalog[b.Name] = true
		}
	}
	var jobs []*bundleJob
	var unpinned []version.Version
	for i, release := range project.Releases {
		switch {
		case !inCatalog[release.Name]:
			continue
		case needsBuild(release):
			jobs = append(jobs, &bundleJob{release: &project.Releases[i]})
		case hasDigest(release.Pinned):
			project.Releases[i].Image = release.Pinned
		default:
			unpinned = append(unpinned, release.Version)
		}
	}
	if len(unpinned) > 0 {
		releases := version.Describe(unpinned, project.Versions())
		p.warnings = append(p.warnings, diag.Finding{
			Rule:     diag.RuleUnpinnedBundle,
			Severity: diag.Warning,
			Position: project.Matrix.PositionOf("bundles"),
			Package:  project.Matrix.Package,
			Versions: version.Strings(unpinned),
			Message:  "a rendered catalog names " + releases + " by tag, so the new catalog has no digest for that",
			Hint:     "list the bundle images under bundles instead",
		})
	}
	return jobs, nil
}

// checkBundleTags checks that each image has a valid tag of its own, across all packages.
func checkBundleTags(jobs []*bundleJob, catalogName string) error {
	owners := map[string]string{CatalogName(catalogName, ""): "the catalog"}
	for _, job := range jobs {
		release := job.release
		if err := checkTag(release.Image); err != nil {
			return fmt.Errorf("the image of %s: %w", release.Name, err)
		}
		if owner, taken := owners[release.Image]; taken {
			const format = "%s and %s would both be %s; put {package} and {version} in the bundles' image pattern"
			return fmt.Errorf(format, owner, release.Name, release.Image)
		}
		owners[release.Image] = release.Name
	}
	return nil
}

// buildBundle builds a job's image, and compares it with any that the registry already has under its tag.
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
	storedDigest, err := p.store.find(ctx, job.upload)
	if err != nil {
		return err
	}
	job.upload.Existed = storedDigest == job.upload.Digest
	if storedDigest == "" || job.upload.Existed || p.Layout != "" {
		return nil
	}
	// Another tool, or another version of gzip, packs the same files to another
	// digest. So keep the published image, and compare its files with ours.
	job.upload.Digest = storedDigest
	job.upload.Existed = true
	job.difference, err = p.describeDifference(ctx, withDigest(job.release.Image, storedDigest), files)
	return err
}

// describeDifference says how a published bundle image differs from our files, or returns "" if it does not.
func (p *publisher) describeDifference(
	ctx context.Context,
	published string,
	ours publish.BundleFiles,
) (string, error) {
	tree, err := source.Open(ctx, registry.Scheme+published, p.Source)
	if err != nil && p.lacksBundleLabel(ctx, published) {
		return "it is not a bundle", nil
	} else if err != nil {
		return "", err
	}
	theirs, err := publish.ReadBundleFiles(tree.Path)
	if fileio.IsAbsent(err) {
		return "it is not a bundle", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot compare %s with its folder: %w", published, err)
	}
	if name := ours.FirstDifference(theirs); name != "" {
		return name + " differs", nil
	}
	return "", nil
}

// lacksBundleLabel reports whether an image is known to be no bundle, which a failed download does not show.
func (p *publisher) lacksBundleLabel(ctx context.Context, published string) (lacks bool) {
	ref, err := registry.Parse(published)
	if err != nil {
		return false
	}
	err = p.client.Do(ctx, "read "+published, func(access ...remote.Option) error {
		image, err := remote.Image(ref, access...)
		if err != nil {
			return err
		}
		if manifest, err := image.Manifest(); err != nil || uint64(manifest.Config.Size) > fileio.MaxManifestSize {
			return err
		}
		config, err := image.ConfigFile()
		lacks = err == nil && config.Config.Labels[registry.PackageLabel] == ""
		return err
	})
	return err == nil && lacks
}
