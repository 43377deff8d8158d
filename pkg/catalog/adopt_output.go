package catalog

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func (x *extension) output() (Output, []diag.Finding) {
	c := &fbc.Catalog{Channels: x.channels, Others: x.record.Others}
	out := Output{Target: x.target.Name, Sources: x.Bundles(), Catalog: c}
	messages := map[fbc.Reference]string{}
	for _, d := range x.record.Deprecations {
		for _, e := range d.Entries {
			messages[e.Reference] = e.Message
		}
	}
	for _, channel := range x.channels {
		described := x.rules[channel.Name]
		if described.Name == "" {
			described = matrix.Channel{
				Name: channel.Name,
				Rule: matrix.ChannelRule{Name: channel.Name, Jumps: matrix.JumpsPublished, At: channel.At},
			}
		}
		described.Members = slices.CompactFunc(
			(&Project{Releases: x.releasesIn(channel)}).Versions(),
			func(a, b version.Version) bool { return version.Compare(a, b) == 0 },
		)
		if len(described.Members) > 0 {
			out.Channels = append(out.Channels, described)
		}
	}
	c.Packages, c.Deprecations = []fbc.Package{x.listing(out.Channels)}, x.deprecations(c, out.Channels)
	for i, channel := range out.Channels {
		out.Channels[i].Rule.Deprecated = cmp.Or(
			channel.Rule.Deprecated,
			messages[fbc.Reference{Schema: fbc.SchemaChannel, Name: channel.Name}],
		)
	}
	converted := x.addBundles(&out)
	out.Unchanged = x.own && !converted && reflect.DeepEqual(c.Channels, x.record.Channels) &&
		reflect.DeepEqual(c.Deprecations, x.record.Deprecations) &&
		(x.record.Packages[0].At.File == "" || reflect.DeepEqual(c.Packages, x.record.Packages)) &&
		c.Packages[0].DefaultChannel == x.record.Packages[0].DefaultChannel
	return out, x.findings
}

// listing leaves a target its own default channel, unless the matrix names one that no target has had.
func (x *extension) listing(channels []matrix.Channel) fbc.Package {
	listing := x.record.Packages[0]
	chosen, exists := x.Matrix.DefaultOf(channels)
	isOld := slices.ContainsFunc(
		slices.Collect(maps.Values(x.Published)),
		func(c *fbc.Catalog) bool { return c.Packages[0].DefaultChannel == chosen.Name },
	)
	unstated := x.Matrix.At("defaultChannel").Line == x.Matrix.At("").Line
	switch lost := x.channel(listing.DefaultChannel) == nil; {
	case exists && (lost || !isOld && !unstated && !x.target.Frozen):
		listing.DefaultChannel = chosen.Name
	case lost && (listing.DefaultChannel == "" || slices.ContainsFunc(x.record.Channels, func(c fbc.Channel) bool { return c.Name == listing.DefaultChannel })):
		x.findings = append(x.findings, x.noDefault(x.target, "", channels))
		return listing
	}
	if c := x.channel(listing.DefaultChannel); listing.At.File == "" && c != nil { // no file has the package
		listing = x.Project.listing(listing.DefaultChannel, x.releasesIn(*c))
		listing.At = x.Matrix.At("package")
	}
	if !x.target.Frozen {
		listing.Icon, listing.Description = cmp.Or(
			x.Icon,
			listing.Icon,
		), cmp.Or(
			x.Matrix.Description,
			listing.Description,
		)
	}
	return listing
}

// deprecations keeps the published ones that still have their subject, and adds or rewords those that the matrix has.
func (x *extension) deprecations(c *fbc.Catalog, channels []matrix.Channel) []fbc.Deprecations {
	if x.target.Frozen {
		return x.record.Deprecations
	}
	members, all := published.Members(c), fbc.Deprecations{Package: x.Matrix.Package}
	if len(x.record.Deprecations) > 0 {
		all = x.record.Deprecations[0]
	}
	all.Entries = slices.DeleteFunc(slices.Clone(all.Entries), func(e fbc.Deprecation) bool {
		return e.Reference.Schema == fbc.SchemaChannel && x.channel(e.Reference.Name) == nil ||
			e.Reference.Schema == fbc.SchemaBundle && !slices.Contains(members, e.Reference.Name)
	})
	for _, ending := range endings(x.Matrix, channels) {
		for _, e := range ending.Entries {
			if i := slices.IndexFunc(
				all.Entries,
				func(old fbc.Deprecation) bool { return old.Reference == e.Reference },
			); i < 0 {
				all.Entries, all.At = append(all.Entries, e), cmp.Or(all.At, e.At)
			} else if strings.TrimSpace(
				all.Entries[i].Message,
			) != strings.TrimSpace(
				e.Message,
			) {
				all.Entries[i] = e
			}
		}
	}
	if len(all.Entries) == 0 {
		return slices.DeleteFunc(
			slices.Clone(x.record.Deprecations),
			func(d fbc.Deprecations) bool { return len(d.Entries) > 0 },
		)
	}
	return []fbc.Deprecations{all}
}

// addBundles takes each published bundle as it is, unless another form is asked for. Only new ones are checked.
func (x *extension) addBundles(out *Output) (converted bool) {
	members, form := published.Members(out.Catalog), x.target.Metadata
	convert := form != formOf(x.record)
	var included []Release
	for _, b := range x.record.Bundles {
		release := x.byName[b.Name]
		if _, listed := slices.BinarySearch(members, b.Name); !listed && x.here[b.Name] {
			continue
		}
		if release.Bundle != nil && (convert || b.Properties == nil) {
			converted = converted || b.Properties != nil
			release.Image = cmp.Or(b.Image, release.Image)
			b = x.render(out, release, form)
		}
		out.Catalog.Bundles = append(out.Catalog.Bundles, b)
	}
	var left []version.Version
	for _, release := range x.Releases {
		_, listed := slices.BinarySearch(members, release.Name)
		switch {
		case listed && !x.here[release.Name]:
			rendered := x.render(out, release, form)
			out.Catalog.Bundles, x.findings = append(
				out.Catalog.Bundles,
				rendered,
			), append(
				x.findings,
				x.checkBundle(release, rendered)...)
			included = append(included, release)
		case listed:
			included = append(included, release)
		case !x.anywhere[release.Name] && !x.target.Frozen && x.stays(release) && !x.isPruned(release):
			left = append(left, release.Version)
		}
	}
	if len(x.unconverted) > 0 {
		x.findings = append(x.findings, x.wrongForm(x.unconverted, x.target))
	}
	known := x.checkDistinct(slices.DeleteFunc(slices.Clone(included), func(r Release) bool { return !x.here[r.Name] }))
	x.findings = append(x.findings, slices.DeleteFunc(x.checkDistinct(included), func(f diag.Finding) bool {
		return slices.ContainsFunc(known, func(old diag.Finding) bool { return old.Message == f.Message })
	})...)
	if left = x.Matrix.ReleasesIn(x.target, left); len(left) > 0 {
		x.findings = append(x.findings, x.about(
			left,
			diag.Warning,
			diag.RuleUncoveredRelease,
			x.Matrix.At("channels"),
			"no channel takes %s, which the catalog therefore leaves out: a published channel takes only what is above its head",
			"widen a channel; give a prerelease one with prereleases: only; give a backport a channel for its minor, or name it in the mend of the channel that it is for; or list it in avoid",
		))
	}
	return converted
}

func (x *extension) render(out *Output, release Release, form fbc.Metadata) fbc.Bundle {
	rendered, asked, err := release.renderIn(form)
	if x.findings = append(x.findings, diag.FindingsOf(err, release.At.File)...); !asked {
		x.unconverted = append(x.unconverted, release.Version)
	}
	if release.renderedWith(propertyObject) && !hasProperty(rendered, propertyObject) {
		out.lost = append(out.lost, release)
	}
	return rendered
}
