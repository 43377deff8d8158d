package catalog

import (
	"fmt"
	"slices"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// checkChannels reports two rules that make the same channel, rules that make none, and a missing default
// channel.
func (p *Project) checkChannels(target matrix.Target, channels []matrix.Channel) []diag.Finding {
	var findings []diag.Finding
	ruleOf := map[string]matrix.ChannelRule{}
	used := map[string]bool{}
	for _, channel := range channels {
		if other, taken := ruleOf[channel.Name]; taken {
			message := fmt.Sprintf("%s and %s (line %d) both make a channel named %s",
				channel.Rule.Name, other.Name, other.At.Line, channel.Name)
			hint := fmt.Sprintf("rename one, as in stable-%s-{%[1]s} beside stable-{operator}", p.Matrix.Operand().Name)
			at := channel.Rule.At
			findings = append(findings, p.finding(diag.Error, diag.RuleDuplicateChannel, at, message, hint))
		}
		ruleOf[channel.Name] = channel.Rule
		used[channel.Rule.Name], used[channel.Name] = true, true
	}
	where := ""
	if target.Name != "" {
		where = " in target " + target.Name
	}
	for _, rule := range p.Matrix.Channels {
		if !used[rule.Name] && rule.Name != p.Matrix.DefaultChannel {
			findings = append(findings, p.finding(diag.Info, diag.RuleEmptyChannel, rule.At,
				fmt.Sprintf("channel %s has no release%s, so it is left out", rule.Name, where), ""))
		}
	}
	if _, ok := p.Matrix.DefaultChannelOf(channels); !ok {
		findings = append(findings, p.noDefaultChannelFinding(target, where, channels))
	}
	return findings
}

// checkMinorsAreNamed refuses a range across majors from which channels or lifecycle data would be made, as
// they would silently lack the minor versions that it does not name.
func (p *Project) checkMinorsAreNamed(targets []matrix.Target) error {
	if slices.ContainsFunc(targets, func(t matrix.Target) bool { return t.Lifecycle }) {
		if err := p.Matrix.CheckLines(axis.Builtin(axis.OpenShift)); err != nil {
			return err
		}
	}
	return p.Matrix.CheckChannels()
}

// checkPlatforms reports the releases that no target holds because they support no target's platform.
func (p *Project) checkPlatforms() []diag.Finding {
	m := p.Matrix
	if !m.ConstrainsPlatform() {
		return nil
	}
	var requested, placed version.Set
	for _, target := range p.targets() {
		requested = requested.Union(target.Operator)
		placed = placed.Union(version.Of(m.ReleasesIn(target, p.Versions())...))
	}
	unplaced := slices.DeleteFunc(p.Versions(), func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return withdrawn || placed.Contains(v) || !requested.Contains(v)
	})
	if len(unplaced) == 0 {
		return nil
	}
	// It is normal for old releases to outlive their platforms, so only the newest are worth a warning.
	severity := diag.Warning
	newest := unplaced[len(unplaced)-1]
	if slices.ContainsFunc(p.Versions(), func(v version.Version) bool { return placed.Contains(v) && v.GT(newest) }) {
		severity = diag.Info
	}
	return []diag.Finding{p.findingAbout(unplaced, severity, diag.RulePlatformMismatch, m.PositionOf("support"),
		"no target holds %s: the support rows give it the whole of no target's OpenShift or Kubernetes",
		"widen those rows, or add a target")}
}

// noDefaultChannelFinding reports that the default channel is empty. where is appended to the message.
func (p *Project) noDefaultChannelFinding(target matrix.Target, where string, channels []matrix.Channel) diag.Finding {
	name := p.Matrix.DefaultChannel
	hint := "let a release into it, or set defaultChannel to a channel that has one"
	names := make([]string, len(channels))
	for i, channel := range channels {
		names[i] = channel.Name
	}
	isRule := slices.ContainsFunc(p.Matrix.Channels, func(r matrix.ChannelRule) bool { return r.Name == name })
	if closest := textutil.Closest(name, names); closest != "" && !isRule {
		hint = fmt.Sprintf("did you mean %q? If not, %s", closest, hint)
	}
	message := fmt.Sprintf("the default channel %s has no release%s", name, where)
	f := p.finding(diag.Error, diag.RuleDefaultChannel, target.At, message, hint)
	f.Channel = name
	return f
}

// checkRebuildAtHead warns if a channel's head differs from the previous member only in spec.release.
func (p *Project) checkRebuildAtHead(channel matrix.Channel, members []Release) []diag.Finding {
	head := members[len(members)-1]
	if len(members) < 2 || version.Compare(members[len(members)-2].Version, head.Version) != 0 || head.Release == "" {
		return nil
	}
	const format = "OLM v1 distinguishes %s, the head of %s, from other builds of %s " +
		"only if its BundleReleaseSupport feature is on"
	message := fmt.Sprintf(format, head.Name, channel.Name, head.Version)
	const hint = "give the rebuild a patch number of its own"
	return []diag.Finding{p.finding(diag.Warning, diag.RuleNoUpgradePath, head.At, message, hint)}
}

// checkBundle reports what would make opm validate reject a bundle, or keep OLM from installing it.
func (p *Project) checkBundle(release Release, rendered fbc.Bundle) []diag.Finding {
	var findings []diag.Finding
	refuse := func(at diag.Position, message, hint string) {
		f := p.finding(diag.Error, diag.RuleBundleMismatch, at, message, hint)
		f.Versions = []string{release.Version.String()}
		findings = append(findings, f)
	}
	if err := checkImage(rendered.Image); err != nil {
		at := p.Matrix.PositionOf("image")
		if release.rendered != nil {
			at = release.At
		}
		refuse(
			at,
			fmt.Sprintf("%q, the image of %s, is not an image name: %v", rendered.Image, release.Name, err),
			"write it as registry/repository:tag, in lower case up to the tag",
		)
	}
	for _, related := range rendered.RelatedImages {
		if err := checkImage(related.Image); err != nil && related.Image != rendered.Image {
			hint := "correct it in relatedImages or the deployment"
			if scheme, _, found := strings.Cut(related.Image, "://"); found {
				hint = "remove " + scheme + ":// from it, or list the release in avoid; " +
					"opm renders such a bundle, but since v1.64 will not validate or serve its catalog"
			}
			refuse(
				release.LocateImage(related.Image),
				fmt.Sprintf("%s uses %q, which is not an image name: %v", release.Name, related.Image, err),
				hint,
			)
		}
	}
	requiredName := fmt.Sprintf("%s-v%s-%s", release.Package, release.Version, release.Release)
	if release.Release != "" && (release.Name != requiredName || len(release.Version.Build) > 0) {
		message := fmt.Sprintf("%s has spec.release, so opm requires the name %s and a version without build metadata",
			release.Name, requiredName)
		refuse(release.At, message, "rename it, or remove spec.release")
	}
	if hasProperty(rendered, propertyDeprecated) {
		refuse(
			release.At,
			fmt.Sprintf("%s has the %s property, so OLM v0 will not upgrade to it", release.Name, propertyDeprecated),
			"list it in avoid",
		)
	}
	return findings
}

// checkImage parses an image name with the library that opm validate uses. An empty name is allowed.
func checkImage(image string) error {
	if image == "" {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(image)
	return err
}

// checkDistinct reports releases that share a name, a version or an image, which OLM could not tell apart.
func (p *Project) checkDistinct(releases []Release) []diag.Finding {
	var findings []diag.Finding
	refuse := func(at diag.Position, message, hint string) {
		findings = append(findings, p.finding(diag.Error, diag.RuleBundleMismatch, at, message, hint))
	}
	names, versions, images := firstReleases{}, firstReleases{}, firstReleases{}
	imageReported := false
	for _, release := range releases {
		if other, taken := names.claim(release.Name, release); taken {
			message := fmt.Sprintf("%s and %s (%s) are both named %s",
				release.Version, other.Version, other.At, release.Name)
			refuse(release.At, message, "correct metadata.name in one of them")
		}
		fullVersion := release.Version.String()
		if release.Release != "" {
			fullVersion += "-" + release.Release
		}
		if other, taken := versions.claim(fullVersion, release); taken {
			message := fmt.Sprintf("%s and %s (%s) both have version %s",
				release.Name, other.Name, other.At, fullVersion)
			refuse(release.At, message, "correct spec.version in one of them")
			continue
		}
		// One image pattern causes all such clashes, so one finding is enough.
		if other, taken := images.claim(release.Image, release); taken && release.rendered == nil && !imageReported {
			imageReported = true
			message := fmt.Sprintf("%s and %s would share the image %s", other.Name, release.Name, release.Image)
			refuse(
				p.Matrix.PositionOf("image"),
				message,
				"put {version} in image, or {name} if rebuilds share a version",
			)
		}
	}
	return findings
}

// firstReleases remembers the first release that had each key.
type firstReleases map[string]Release

// claim records a release under a key, or returns the release that has the key already. An empty key is never taken.
func (f firstReleases) claim(key string, release Release) (other Release, taken bool) {
	other, taken = f[key]
	if !taken {
		f[key] = release
	}
	return other, taken && key != ""
}

func (p *Project) wrongFormFinding(releases []version.Version, target matrix.Target) diag.Finding {
	return p.findingAbout(
		releases,
		diag.Warning,
		diag.RuleMetadataFormat,
		target.At,
		"the source catalog has %s in the csv form, which cannot be turned into the object form",
		"give the bundle folders or images in bundles instead",
	)
}

// findingAbout returns a finding about some releases. The format has one %s, which is replaced by their
// versions.
func (p *Project) findingAbout(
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
