package catalog

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Output is the catalog of one package for one target.
type Output struct {
	// Target is the target's name, or "" if the matrix has no targets.
	Target  string
	Catalog *fbc.Catalog
	// Channels describes the catalog's channels, with the rule and members of each.
	Channels []matrix.Channel
	// Warnings holds the findings that did not stop the build. Each appears only in the first target that has it.
	Warnings []diag.Finding
	// Sources are the project's bundles, which can hold manifests that the catalog leaves out.
	Sources []*bundle.Bundle
	// Unchanged is true if the catalog is the same as the one that is published for its target.
	Unchanged bool

	// lostReleases came from a rendered catalog, and are missing from this one or lack their manifests in it.
	lostReleases []Release
	// baseFile is the file of the published catalog that this one continues, or "".
	baseFile string
	// generatedLifecycle is true if the catalog's lifecycle object was made from the matrix.
	generatedLifecycle bool
}

// Package returns the name of the catalog's package.
func (o Output) Package() string { return o.Catalog.Packages[0].Name }

// Path returns the catalog's file: dir/[target/]package/catalog.format.
func (o Output) Path(dir string, format fbc.Format) string {
	return filepath.Join(dir, o.Target, o.Package(), "catalog."+string(format))
}

// Build makes a catalog for each target. If any of them would break one of the package's guarantees, it
// returns a [diag.RefusedError] that lists every reason.
func (p *Project) Build() ([]Output, error) { return p.buildAll(p.targets()) }

func (p *Project) buildAll(targets []matrix.Target) ([]Output, error) {
	if err := p.checkMinorsAreNamed(targets); err != nil {
		return nil, err
	}
	// Work on a copy, since the caller may have reordered the releases and each target narrows the matrix.
	project := *p
	project.Releases = slices.SortedFunc(slices.Values(p.Releases), compareReleases)
	// The checker gets no matrix, since a gate must not excuse an upgrade that the maintainer has left out.
	project.checker = preflight.NewChecker(nil, project.Bundles()...)
	platformFindings := project.checkPlatforms()
	var outputs []Output
	var refusals []diag.Finding
	reported := map[string]bool{}
	for _, target := range targets {
		project.Matrix = p.Matrix.RestrictTo(target.Platform.Versions())
		output, findings := project.build(target)
		if target.Lifecycle {
			project.Matrix = p.Matrix // the lifecycle object lists every platform, not only the target's
			findings = append(findings, project.addLifecycle(&output, target)...)
		}
		for _, f := range slices.Concat(platformFindings, findings) {
			text := f.String()
			if reported[text] {
				continue
			}
			reported[text] = true
			if f.Severity == diag.Error {
				refusals = append(refusals, f)
			} else {
				output.Warnings = append(output.Warnings, f)
			}
		}
		outputs = append(outputs, output)
	}
	if len(refusals) > 0 {
		diag.Sort(refusals)
		return nil, &diag.RefusedError{Findings: refusals}
	}
	return outputs, nil
}

// BuildTarget is like [Project.Build] for the named target alone. An empty name means the newest target.
func (p *Project) BuildTarget(name string) (Output, error) {
	chosen, err := platform.Choose(p.targets(), func(t matrix.Target) string { return t.Name }, name)
	if err != nil {
		return Output{}, fmt.Errorf("%s: %w", p.Matrix.File, err)
	}
	outputs, err := p.buildAll([]matrix.Target{chosen})
	if err != nil {
		return Output{}, err
	}
	return outputs[0], nil
}

// build makes one target's catalog, from its published catalog if there is one and otherwise from scratch.
func (p *Project) build(target matrix.Target) (Output, []diag.Finding) {
	if base, own := p.publishedFor(target.Name); base != nil {
		return p.extend(target, base, own)
	}
	versions := p.Matrix.ReleasesIn(target, p.Versions())
	output := Output{
		Target:   target.Name,
		Sources:  p.Bundles(),
		Catalog:  &fbc.Catalog{},
		Channels: p.Matrix.ChannelsOf(versions),
	}
	findings := p.checkChannels(target, output.Channels)

	links := newLinker(p)
	inChannel := map[string]bool{}
	for _, channel := range output.Channels {
		members := p.membersOf(channel)
		linked, linkFindings := links.link(channel, members)
		output.Catalog.Channels = append(output.Catalog.Channels, linked)
		findings = slices.Concat(findings, linkFindings, p.checkRebuildAtHead(channel, members))
		for _, member := range members {
			inChannel[member.Name] = true
		}
	}
	if channel, ok := p.Matrix.DefaultChannelOf(output.Channels); ok {
		pkg := p.newPackage(channel.Name, p.membersOf(channel))
		pkg.At = p.Matrix.PositionOf("package")
		output.Catalog.Packages = []fbc.Package{pkg}
	}
	output.Catalog.Deprecations = deprecationsFor(p.Matrix, output.Channels)
	return output, append(findings, p.addBundles(&output, target, version.Of(versions...), inChannel)...)
}

// membersOf returns a channel's releases. There can be more of them than versions, as rebuilds share a
// version.
func (p *Project) membersOf(channel matrix.Channel) []Release {
	members := make([]Release, 0, len(channel.Members))
	for _, v := range channel.Members {
		i, _ := slices.BinarySearchFunc(p.Releases, v, func(r Release, v version.Version) int {
			return version.Compare(r.Version, v)
		})
		for ; i < len(p.Releases) && version.Compare(p.Releases[i].Version, v) == 0; i++ {
			members = append(members, p.Releases[i])
		}
	}
	return members
}

// addBundles renders the releases that are in a channel. The others are left out, since opm would reject them.
// inTarget holds the versions that the target may have.
func (p *Project) addBundles(
	output *Output,
	target matrix.Target,
	inTarget version.Set,
	inChannel map[string]bool,
) []diag.Finding {
	var findings []diag.Finding
	var included []Release
	var leftOut, wrongForm []version.Version
	for _, release := range p.Releases {
		if !inChannel[release.Name] {
			if _, withdrawn := p.Matrix.Withdrawn(release.Version); withdrawn || p.isPruned(release) {
				continue
			}
			if inTarget.Contains(release.Version) {
				leftOut = append(leftOut, release.Version)
			}
			if release.rendered != nil {
				output.lostReleases = append(output.lostReleases, release)
			}
			continue
		}
		rendered, inForm, err := release.renderInForm(target.Metadata)
		if !inForm {
			wrongForm = append(wrongForm, release.Version)
		}
		if err != nil {
			findings = append(findings, diag.FindingsOf(err, release.At.File)...)
			continue
		}
		findings = append(findings, p.checkBundle(release, rendered)...)
		if release.renderedWith(propertyObject) && !hasProperty(rendered, propertyObject) {
			output.lostReleases = append(output.lostReleases, release)
		}
		output.Catalog.Bundles = append(output.Catalog.Bundles, rendered)
		included = append(included, release)
	}
	if len(leftOut) > 0 {
		f := p.findingAbout(leftOut, diag.Info, diag.RuleUncoveredRelease, p.Matrix.PositionOf("channels"),
			"no channel takes %s, which the catalog therefore leaves out",
			"widen a channel; a prerelease needs one with prereleases: true")
		findings = append(findings, f)
	}
	if len(wrongForm) > 0 {
		findings = append(findings, p.wrongFormFinding(wrongForm, target))
	}
	return append(findings, p.checkDistinct(included)...)
}

// renderInForm renders a release in the given metadata form. A release that was read in the csv form has no
// manifests for the object form, so it stays in the csv form and inForm is false.
func (r Release) renderInForm(form fbc.Metadata) (rendered fbc.Bundle, inForm bool, err error) {
	lacksManifests := r.renderedWith(propertyCSVMetadata) && !r.renderedWith(propertyObject)
	inForm = form != fbc.MetadataObject || !lacksManifests
	if !inForm {
		form = fbc.MetadataCSV
	}
	rendered, err = r.Render(r.Image, form)
	return rendered, inForm, err
}

// isPruned reports whether a release is too old for a channel that keeps only its newest releases.
func (p *Project) isPruned(release Release) bool {
	return slices.ContainsFunc(p.Matrix.Channels, func(r matrix.ChannelRule) bool { return r.Prunes(release.Version) })
}
