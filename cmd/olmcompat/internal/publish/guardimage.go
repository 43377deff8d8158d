package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	operators "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// GuardImageCheck finds the releases whose guard has no image for an architecture that their CSV claims.
// Such a release never finishes installing there, and everyone upgrades through a guarded release.
type GuardImageCheck struct {
	Client *registry.Client
	// Local, if set, is asked before the registry. It returns the architectures of an image that is about to be
	// published, and reports whether it knows that image.
	Local func(image string) (architectures []string, found bool, err error)
	// Unchecked is the severity of the finding about an image whose registry gives no answer.
	Unchecked diag.Severity
	// Override, if set, is the flag that lets publishing go on in spite of a finding.
	Override string
}

// guardUsers are the releases that run one image as their guard, and the architectures that each claims.
type guardUsers struct {
	releases []catalog.Release
	claims   [][]string
}

// Run returns a finding for each image that is missing, incomplete or cannot be looked at.
func (c GuardImageCheck) Run(ctx context.Context, releases []catalog.Release) ([]diag.Finding, error) {
	byImage := map[string]guardUsers{}
	for _, release := range releases {
		image, claimed, err := guardOf(release)
		if err != nil {
			return nil, err
		}
		if users := byImage[image]; image != "" {
			byImage[image] = guardUsers{append(users.releases, release), append(users.claims, claimed)}
		}
	}
	var findings []diag.Finding
	for _, image := range slices.Sorted(maps.Keys(byImage)) {
		found, err := c.checkImage(ctx, image, byImage[image])
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, ctx.Err()
}

func (c GuardImageCheck) checkImage(ctx context.Context, image string, users guardUsers) ([]diag.Finding, error) {
	var has []string
	var found bool
	var err error
	if c.Local != nil {
		if has, found, err = c.Local(image); err != nil {
			return nil, err
		}
	}
	if !found {
		has, found, err = c.lookUp(ctx, image)
	}
	var needed, missing []string
	var affected, all []version.Version
	f := diag.Finding{Rule: diag.RuleGuardImage, Severity: diag.Error}
	for i, release := range users.releases {
		needed, all = append(needed, users.claims[i]...), append(all, release.Version)
		lacks := slices.DeleteFunc(
			slices.Clone(users.claims[i]),
			func(a string) bool { return slices.Contains(has, a) },
		)
		if len(lacks) > 0 {
			missing, affected = append(missing, lacks...), append(affected, release.Version)
			f.Position, f.Package = release.At, release.Package
		}
	}
	if len(missing) == 0 {
		return nil, nil
	}
	f.Versions = version.Strings(affected)
	subject := fmt.Sprintf("%s, the guard's image in %s,", image, version.Describe(affected, all))
	f.Hint = "publish it with 'olmcompat publish image' and a --guard-binary for each of " + sortedList(needed) +
		"; the release archives have them"
	switch {
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		f.Severity = c.Unchecked
		f.Message = fmt.Sprintf(
			"%s must exist for %s, which could not be checked: %s",
			subject,
			sortedList(missing),
			cause,
		)
	case !found:
		f.Message = subject + " does not exist, or its registry denies access to it"
	default:
		f.Message = fmt.Sprintf("%s is not for %s, which the CSV claims, so the operator could not be installed there",
			subject, sortedList(missing))
		f.Hint += ". An image that is published already needs a new tag, and 'olmcompat sync'"
	}
	if c.Override != "" && f.Severity == diag.Error {
		f.Hint += ". If clusters get it elsewhere, add " + c.Override
	}
	return []diag.Finding{f}, nil
}

// lookUp asks an image's registry for its architectures. Public registries deny access to a repository
// that does not exist, so that counts as an answer.
func (c GuardImageCheck) lookUp(ctx context.Context, image string) (architectures []string, found bool, err error) {
	if registry.HasExampleHost(image) {
		return nil, false, fmt.Errorf("no registry can be at %s", strings.Split(image, "/")[0])
	}
	if err := registry.RequireHost(image); err != nil {
		return nil, false, err
	}
	reference, err := registry.Parse(image)
	if err != nil {
		return nil, false, err
	}
	err = c.Client.Do(ctx, "look it up", func(access ...remote.Option) error {
		stored, err := remote.Get(reference, access...)
		if registry.IsNotFound(err) || registry.IsDenied(err) {
			return nil
		}
		if err != nil {
			return err
		}
		var content partial.Describable
		if stored.MediaType.IsIndex() {
			content, err = stored.ImageIndex()
		} else {
			content, err = stored.Image()
		}
		if err == nil {
			architectures, err = registry.Architectures(content)
		}
		found = err == nil
		return err
	})
	return architectures, found, err
}

// guardOf returns the image of a release's guard, or "" if it has none, and the architectures that its CSV claims.
func guardOf(release catalog.Release) (image string, architectures []string, err error) {
	rendered, err := release.Render(release.Image, fbc.MetadataCSV)
	if err != nil {
		return "", nil, err
	}
	for _, related := range rendered.RelatedImages {
		if related.Name == bundleedit.GuardName {
			image = related.Image
		}
	}
	var labels map[string]string
	for _, manifest := range release.Manifests {
		if manifest.Kind != operators.ClusterServiceVersionKind {
			continue
		}
		if !bytes.Contains(manifest.JSON, []byte(bundleedit.GuardName)) {
			break
		}
		var csv operators.ClusterServiceVersion
		if err := json.Unmarshal(manifest.JSON, &csv); err != nil {
			return "", nil, diag.Unreadable(release.At, "the CSV does not fit its schema: "+err.Error(), "")
		}
		// The container is what runs, also if someone has edited relatedImages.
		return cmp.Or(guardContainerImage(&csv), image), claimedArchitectures(csv.Labels), nil
	}
	for _, property := range rendered.Properties {
		if property.Type == "olm.csv.metadata" && image != "" {
			var metadata struct{ Labels map[string]string }
			if err := json.Unmarshal(property.Value, &metadata); err != nil {
				return "", nil, diag.Unreadable(release.At, "olm.csv.metadata cannot be read: "+err.Error(), "")
			}
			labels = metadata.Labels
		}
	}
	return image, claimedArchitectures(labels), nil
}

func guardContainerImage(csv *operators.ClusterServiceVersion) string {
	for _, deployment := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if container.Name == bundleedit.GuardName {
				return container.Image
			}
		}
	}
	return ""
}

// claimedArchitectures reads a CSV's labels as OLM does, for which a CSV that names no architecture is for amd64.
func claimedArchitectures(labels map[string]string) []string {
	var claimed []string
	for label, value := range labels {
		if name, ok := strings.CutPrefix(label, "operatorframework.io/arch."); ok && value == "supported" {
			claimed = append(claimed, name)
		}
	}
	if claimed == nil {
		return []string{"amd64"}
	}
	return claimed
}

func sortedList(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}
