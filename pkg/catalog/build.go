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
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Output is the catalog of one package for one target.
type Output struct {
	// Target is "" if the matrix has none.
	Target  string
	Catalog *fbc.Catalog
	// Channels are the catalog's channels, with the rule and members of each.
	Channels []matrix.Channel
	Warnings []diag.Finding
	// Sources are the project's bundles, which tell more than the catalog does.
	Sources []*bundle.Bundle

	// Unchanged says that the catalog is the one that is published for its target.
	Unchanged bool
	// lost are rendered releases that the catalog does not hold in full.
	lost []Release
	// dated says that the catalog's lifecycle object is made from the matrix.
	dated bool
}

// Package returns the name of the catalog's package.
func (o Output) Package() string { return o.Catalog.Packages[0].Name }

// Path returns the catalog's file: dir/[target/]package/catalog.format.
func (o Output) Path(dir string, format fbc.Format) string {
	return filepath.Join(dir, o.Target, o.Package(), "catalog."+string(format))
}

// Build makes a catalog for each target. It returns a [diag.RefusedError], with
// every reason, if one of them would break a guarantee.
func (p *Project) Build() ([]Output, error) { return p.buildAll(p.targets()) }

func (p *Project) buildAll(targets []matrix.Target) ([]Output, error) {
	sorted := *p
	sorted.Releases = slices.SortedFunc(slices.Values(p.Releases), compareReleases)
	var outputs []Output
	var refusals []diag.Finding
	unplaced := sorted.checkPlatforms()
	said := map[string]bool{}
	for _, target := range targets {
		sorted.Matrix = p.Matrix.RestrictTo(target.Platform.Versions())
		output, findings := sorted.build(target)
		if target.Lifecycle {
			sorted.Matrix = p.Matrix // it speaks of the other platforms too
			findings = append(findings, sorted.addLifecycle(&output, target)...)
		}
		for _, f := range slices.Concat(unplaced, findings) {
			switch text := f.String(); {
			case said[text]:
			case f.Severity == diag.Error:
				refusals, said[text] = append(refusals, f), true
			default:
				output.Warnings, said[text] = append(output.Warnings, f), true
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

// BuildTarget is [Project.Build] for the named target, or with "" the newest.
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

func (p *Project) build(target matrix.Target) (Output, []diag.Finding) {
	if published, own := p.recordFor(target.Name); published != nil {
		return p.extend(target, published, own)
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
		members := p.members(channel)
		linked, unsafe := links.link(channel, members)
		output.Catalog.Channels = append(output.Catalog.Channels, linked)
		findings = slices.Concat(findings, unsafe, p.checkHead(channel, members))
		for _, member := range members {
			inChannel[member.Name] = true
		}
	}
	if channel, ok := p.Matrix.DefaultOf(output.Channels); ok {
		listing := p.listing(channel.Name, p.members(channel))
		listing.At = p.Matrix.At("package")
		output.Catalog.Packages = []fbc.Package{listing}
	}
	output.Catalog.Deprecations = endings(p.Matrix, output.Channels)
	return output, append(findings, p.addBundles(&output, target, version.Of(versions...), inChannel)...)
}

// members returns a channel's releases. Rebuilds can share one version.
func (p *Project) members(channel matrix.Channel) []Release {
	members := make([]Release, 0, len(channel.Members))
	for _, v := range channel.Members {
		i, _ := slices.BinarySearchFunc(
			p.Releases,
			v,
			func(r Release, v version.Version) int { return version.Compare(r.Version, v) },
		)
		for ; i < len(p.Releases) && version.Compare(p.Releases[i].Version, v) == 0; i++ {
			members = append(members, p.Releases[i])
		}
	}
	return members
}

// addBundles renders the releases that are in a channel: opm rejects any other.
func (p *Project) addBundles(
	output *Output,
	target matrix.Target,
	held version.Set,
	inChannel map[string]bool,
) []diag.Finding {
	var findings []diag.Finding
	var included []Release
	var homeless, wrongForm []version.Version
	for _, release := range p.Releases {
		if !inChannel[release.Name] {
			_, withdrawn := p.Matrix.Withdrawn(release.Version)
			meant := withdrawn || p.isPruned(release)
			if !meant && held.Contains(release.Version) {
				homeless = append(homeless, release.Version)
			}
			if !meant && release.rendered != nil {
				output.lost = append(output.lost, release)
			}
			continue
		}
		rendered, asked, err := release.renderIn(target.Metadata)
		if !asked {
			wrongForm = append(wrongForm, release.Version)
		}
		if err != nil {
			findings = append(findings, diag.FindingsOf(err, release.At.File)...)
			continue
		}
		findings = append(findings, p.checkBundle(release, rendered)...)
		if release.renderedWith(propertyObject) && !hasProperty(rendered, propertyObject) {
			output.lost = append(output.lost, release)
		}
		output.Catalog.Bundles, included = append(output.Catalog.Bundles, rendered), append(included, release)
	}
	if len(homeless) > 0 {
		findings = append(findings, p.about(
			homeless,
			diag.Info,
			diag.RuleUncoveredRelease,
			p.Matrix.At("channels"),
			"no channel takes %s, which the catalog therefore leaves out",
			"widen a channel; a prerelease needs one with prereleases: true",
		))
	}
	if len(wrongForm) > 0 {
		findings = append(findings, p.wrongForm(wrongForm, target))
	}
	return append(findings, p.checkDistinct(included)...)
}

// renderIn falls back on the csv form for a release that came in it, and then reports false.
func (r Release) renderIn(form fbc.Metadata) (rendered fbc.Bundle, asked bool, err error) {
	if asked = form != fbc.MetadataObject || !r.renderedWith(propertyCSVMetadata) ||
		r.renderedWith(propertyObject); !asked {
		form = fbc.MetadataCSV
	}
	rendered, err = r.Render(r.Image, form)
	return rendered, asked, err
}

func (p *Project) wrongForm(releases []version.Version, target matrix.Target) diag.Finding {
	return p.about(
		releases,
		diag.Warning,
		diag.RuleMetadataFormat,
		target.At,
		"%s came rendered in the csv form, which cannot be turned into the object form",
		"give the bundle folders or images in bundles instead",
	)
}

// isPruned reports a release that a channel would hold if it kept more.
func (p *Project) isPruned(release Release) bool {
	return slices.ContainsFunc(p.Matrix.Channels, func(r matrix.ChannelRule) bool { return r.Prunes(release.Version) })
}

// about makes a finding whose message names some releases at its %s.
func (p *Project) about(
	releases []version.Version,
	severity diag.Severity,
	rule string,
	at diag.Position,
	format, hint string,
) diag.Finding {
	f := p.finding(severity, rule, at, fmt.Sprintf(format, version.Describe(releases, p.Versions())), hint)
	f.Versions = version.Strings(releases)
	return f
}
