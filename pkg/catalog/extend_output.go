package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// output completes the catalog from its channels, by adding the package, deprecations and bundles.
func (x *extender) output() (Output, []diag.Finding) {
	c := &fbc.Catalog{Channels: x.channels, Others: x.base.Others}
	out := Output{Target: x.target.Name, Sources: x.Bundles(), Catalog: c, Channels: x.describeChannels()}
	out.baseFile = x.base.Packages[0].At.File
	c.Packages = []fbc.Package{x.updatedPackage(out.Channels)}
	c.Deprecations = x.updatedDeprecations(c, out.Channels)
	x.copyPublishedDeprecations(out.Channels)
	converted := x.addPublishedBundles(&out)
	x.addNewBundles(&out)
	out.Unchanged = x.baseIsOwn && !converted && x.matchesBase(c)
	return out, x.findings
}

// describeChannels returns the rule and members of each channel that has any. A published channel that the
// matrix does not name gets a rule that leaves it as it is.
func (x *extender) describeChannels() []matrix.Channel {
	var channels []matrix.Channel
	for _, c := range x.channels {
		described := x.wanted[c.Name]
		if described.Name == "" {
			rule := matrix.ChannelRule{Name: c.Name, Jumps: matrix.JumpsPublished, At: c.At}
			described = matrix.Channel{Name: c.Name, Rule: rule}
		}
		described.Members = slices.CompactFunc(versionsOf(x.releasesIn(c)), func(a, b version.Version) bool {
			return version.Compare(a, b) == 0
		})
		if len(described.Members) > 0 {
			channels = append(channels, described)
		}
	}
	return channels
}

// copyPublishedDeprecations marks the rules of the channels that only the published catalog deprecates.
func (x *extender) copyPublishedDeprecations(channels []matrix.Channel) {
	messages := map[fbc.Reference]string{}
	for _, d := range x.base.Deprecations {
		for _, e := range d.Entries {
			messages[e.Reference] = e.Message
		}
	}
	for i, channel := range channels {
		reference := fbc.Reference{Schema: fbc.SchemaChannel, Name: channel.Name}
		channels[i].Rule.Deprecated = cmp.Or(channel.Rule.Deprecated, messages[reference])
	}
}

// matchesBase reports whether a catalog has the published channels, deprecations and package.
func (x *extender) matchesBase(c *fbc.Catalog) bool {
	samePackage := c.Packages[0].DefaultChannel == x.base.Packages[0].DefaultChannel &&
		(!x.baseHasPackageObject() || reflect.DeepEqual(c.Packages, x.base.Packages))
	return samePackage &&
		reflect.DeepEqual(c.Channels, x.base.Channels) &&
		reflect.DeepEqual(c.Deprecations, x.base.Deprecations)
}

// baseHasPackageObject is false if the olm.package was not read from a file, but worked out from bundle
// folders or a semver template. It then has no icon or description.
func (x *extender) baseHasPackageObject() bool { return x.base.Packages[0].At.File != "" }

// updatedPackage returns the olm.package. The target keeps its published default channel, unless that is
// gone or the matrix names one that is the default of no published target.
func (x *extender) updatedPackage(channels []matrix.Channel) fbc.Package {
	pkg := x.base.Packages[0]
	wanted, wantedExists := x.Matrix.DefaultChannelOf(channels)
	missing := x.channel(pkg.DefaultChannel) == nil
	switch {
	case wantedExists && (missing || x.isNewDefault(wanted.Name)):
		pkg.DefaultChannel = wanted.Name
	case missing && (pkg.DefaultChannel == "" || channelIndex(x.base.Channels, pkg.DefaultChannel) >= 0):
		x.findings = append(x.findings, x.noDefaultChannelFinding(x.target, "", channels))
		return pkg
	}
	if c := x.channel(pkg.DefaultChannel); c != nil && !x.baseHasPackageObject() {
		pkg = x.newPackage(pkg.DefaultChannel, x.releasesIn(*c))
		pkg.At = x.Matrix.PositionOf("package")
	}
	if !x.target.Frozen {
		pkg.Icon = cmp.Or(x.Icon, pkg.Icon)
		pkg.Description = cmp.Or(x.Matrix.Description, pkg.Description)
	}
	return pkg
}

// isNewDefault reports whether the matrix asks this target to change its default channel to the named one.
func (x *extender) isNewDefault(channel string) bool {
	for _, c := range x.Published {
		if c.Packages[0].DefaultChannel == channel {
			return false
		}
	}
	// A key that the matrix does not have is given the position of the matrix itself.
	explicit := x.Matrix.PositionOf("defaultChannel").Line != x.Matrix.PositionOf("").Line
	return explicit && !x.target.Frozen
}

// updatedDeprecations keeps the published deprecations whose channel or bundle is still in the catalog, and
// adds those of the matrix. Where both have one, the matrix's message is used.
func (x *extender) updatedDeprecations(c *fbc.Catalog, channels []matrix.Channel) []fbc.Deprecations {
	if x.target.Frozen {
		return x.base.Deprecations
	}
	merged := fbc.Deprecations{Package: x.Matrix.Package}
	if len(x.base.Deprecations) > 0 {
		merged = x.base.Deprecations[0]
	}
	members := published.Members(c)
	merged.Entries = slices.DeleteFunc(slices.Clone(merged.Entries), func(e fbc.Deprecation) bool {
		return e.Reference.Schema == fbc.SchemaChannel && x.channel(e.Reference.Name) == nil ||
			e.Reference.Schema == fbc.SchemaBundle && !slices.Contains(members, e.Reference.Name)
	})
	for _, generated := range deprecationsFor(x.Matrix, channels) {
		for _, e := range generated.Entries {
			i := slices.IndexFunc(merged.Entries, func(old fbc.Deprecation) bool {
				return old.Reference == e.Reference
			})
			if i < 0 {
				merged.Entries = append(merged.Entries, e)
				merged.At = cmp.Or(merged.At, e.At)
			} else if strings.TrimSpace(merged.Entries[i].Message) != strings.TrimSpace(e.Message) {
				merged.Entries[i] = e
			}
		}
	}
	if len(merged.Entries) > 0 {
		return []fbc.Deprecations{merged}
	}
	// An object that was published with no entries stays, so that the catalog does not change.
	hasEntries := func(d fbc.Deprecations) bool { return len(d.Entries) > 0 }
	return slices.DeleteFunc(slices.Clone(x.base.Deprecations), hasEntries)
}

// addPublishedBundles copies the published bundles that have not been removed, without checking them. It
// renders those that came from a template or folder, and all if the target asks for another metadata form.
// It reports whether a bundle that was published in one form was rendered again.
func (x *extender) addPublishedBundles(out *Output) (converted bool) {
	members := published.Members(out.Catalog)
	changeForm := x.target.Metadata != metadataFormOf(x.base)
	for _, b := range x.base.Bundles {
		if _, listed := slices.BinarySearch(members, b.Name); !listed && x.inBase[b.Name] {
			continue
		}
		isRendered := b.Properties != nil
		if release := x.byName[b.Name]; release.Bundle != nil && (changeForm || !isRendered) {
			converted = converted || isRendered
			release.Image = cmp.Or(b.Image, release.Image)
			b = x.render(out, release)
		}
		out.Catalog.Bundles = append(out.Catalog.Bundles, b)
	}
	return converted
}

// addNewBundles renders and checks the releases that have joined a channel, and warns of new releases that
// no channel has taken.
func (x *extender) addNewBundles(out *Output) {
	members := published.Members(out.Catalog)
	var included []Release
	var leftOut []version.Version
	for _, release := range x.Releases {
		if _, listed := slices.BinarySearch(members, release.Name); !listed {
			if !x.inAnyTarget[release.Name] && !x.target.Frozen && x.keeps(release) && !x.isPruned(release) {
				leftOut = append(leftOut, release.Version)
			}
			continue
		}
		included = append(included, release)
		if !x.inBase[release.Name] {
			rendered := x.render(out, release)
			out.Catalog.Bundles = append(out.Catalog.Bundles, rendered)
			x.findings = append(x.findings, x.checkBundle(release, rendered)...)
		}
	}
	if len(x.unconverted) > 0 {
		x.findings = append(x.findings, x.wrongFormFinding(x.unconverted, x.target))
	}
	x.findings = append(x.findings, x.checkNewDuplicates(included)...)
	leftOut = x.Matrix.ReleasesIn(x.target, leftOut)
	if len(leftOut) > 0 {
		const message = "no channel takes %s, which the catalog therefore leaves out: " +
			"a published channel takes only what is above its head"
		newest := leftOut[len(leftOut)-1]
		hint := fmt.Sprintf("give it a channel with 'olmcompat release %s --channel %s'; or widen a channel, "+
			"name a backport in the mend of the channel that it is for, or withdraw it",
			newest, matrix.OfferedChannel(x.Matrix.DefaultChannel, newest))
		f := x.findingAbout(
			leftOut,
			diag.Warning,
			diag.RuleUncoveredRelease,
			x.Matrix.PositionOf("channels"),
			message,
			hint,
		)
		x.findings = append(x.findings, f)
	}
}

// checkNewDuplicates is [Project.checkDistinct] without the duplicates that are already published.
func (x *extender) checkNewDuplicates(included []Release) []diag.Finding {
	old := slices.DeleteFunc(slices.Clone(included), func(r Release) bool { return !x.inBase[r.Name] })
	known := x.checkDistinct(old)
	return slices.DeleteFunc(x.checkDistinct(included), func(f diag.Finding) bool {
		return slices.ContainsFunc(known, func(k diag.Finding) bool { return k.Message == f.Message })
	})
}

// render renders a release in the target's metadata form, and records what went wrong or was lost.
func (x *extender) render(out *Output, release Release) fbc.Bundle {
	rendered, inForm, err := release.renderInForm(x.target.Metadata)
	x.findings = append(x.findings, diag.FindingsOf(err, release.At.File)...)
	if !inForm {
		x.unconverted = append(x.unconverted, release.Version)
	}
	if release.renderedWith(propertyObject) && !hasProperty(rendered, propertyObject) {
		out.lostReleases = append(out.lostReleases, release)
	}
	return rendered
}
