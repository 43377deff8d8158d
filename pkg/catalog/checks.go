package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	propertyObject      = "olm.bundle.object"
	propertyCSVMetadata = "olm.csv.metadata"
	propertyDeprecated  = "olm.deprecated"
)

func hasProperty(b fbc.Bundle, propertyType string) bool {
	return slices.ContainsFunc(b.Properties, func(p fbc.Property) bool { return p.Type == propertyType })
}

func (p *Project) checkChannels(target matrix.Target, channels []matrix.Channel) []diag.Finding {
	var findings []diag.Finding
	makers, used := map[string]matrix.ChannelRule{}, map[string]bool{}
	for _, channel := range channels {
		if other, taken := makers[channel.Name]; taken {
			findings = append(findings, p.finding(
				diag.Error,
				diag.RuleDuplicateChannel,
				channel.Rule.At,
				fmt.Sprintf(
					"%s and %s (line %d) both make a channel named %s",
					channel.Rule.Name,
					other.Name,
					other.At.Line,
					channel.Name,
				),
				fmt.Sprintf("rename one, as in stable-%s-{%[1]s} beside stable-{operator}", p.Matrix.Operand().Name),
			))
		}
		makers[channel.Name], used[channel.Rule.Name] = channel.Rule, true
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
	if _, ok := p.Matrix.DefaultOf(channels); !ok {
		findings = append(findings, p.noDefault(target, where, channels))
	}
	return findings
}

// checkPlatforms names the releases that the support rows keep out of every target.
func (p *Project) checkPlatforms() []diag.Finding {
	m := p.Matrix
	if !m.ConstrainsPlatform() {
		return nil
	}
	var meant, held version.Set
	for _, target := range p.targets() {
		meant, held = meant.Union(target.Operator), held.Union(version.Of(m.ReleasesIn(target, p.Versions())...))
	}
	unfit := slices.DeleteFunc(p.Versions(), func(v version.Version) bool {
		_, withdrawn := m.Withdrawn(v)
		return withdrawn || held.Contains(v) || !meant.Contains(v)
	})
	if len(unfit) == 0 {
		return nil
	}
	severity := diag.Info // old releases outlive their platforms
	if !slices.ContainsFunc(
		p.Versions(),
		func(v version.Version) bool { return held.Contains(v) && v.GT(unfit[len(unfit)-1]) },
	) {
		severity = diag.Warning
	}
	return []diag.Finding{
		p.about(
			unfit,
			severity,
			diag.RulePlatformMismatch,
			m.At("support"),
			"no target holds %s: the support rows give it the whole of no target's OpenShift or Kubernetes",
			"widen those rows, or add a target",
		),
	}
}

func (p *Project) noDefault(target matrix.Target, where string, channels []matrix.Channel) diag.Finding {
	name := p.Matrix.DefaultChannel
	hint := "let a release into it, or set defaultChannel to a channel that has one"
	names := make([]string, len(channels))
	for i, channel := range channels {
		names[i] = channel.Name
	}
	isRule := slices.ContainsFunc(p.Matrix.Channels, func(r matrix.ChannelRule) bool { return r.Name == name })
	if meant := textutil.Closest(name, names); meant != "" && !isRule {
		hint = fmt.Sprintf("did you mean %q? If not, %s", meant, hint)
	}
	f := p.finding(
		diag.Error,
		diag.RuleDefaultChannel,
		target.At,
		fmt.Sprintf("the default channel %s has no release%s", name, where),
		hint,
	)
	f.Channel = name
	return f
}

// checkHead warns of a head that differs from the member before it only in its release field.
func (p *Project) checkHead(channel matrix.Channel, members []Release) []diag.Finding {
	head := members[len(members)-1]
	if len(members) < 2 || version.Compare(members[len(members)-2].Version, head.Version) != 0 || head.Release == "" {
		return nil
	}
	return []diag.Finding{
		p.finding(
			diag.Warning,
			diag.RuleNoUpgradePath,
			head.At,
			fmt.Sprintf(
				"OLM v1 tells %s, the head of %s, from other builds of %s only with its BundleReleaseSupport feature on",
				head.Name,
				channel.Name,
				head.Version,
			),
			"give the rebuild a patch number of its own",
		),
	}
}

// checkBundle finds what opm validate would reject in one bundle, or OLM would not install.
func (p *Project) checkBundle(release Release, rendered fbc.Bundle) []diag.Finding {
	var findings []diag.Finding
	refuse := func(at diag.Position, message, hint string) {
		f := p.finding(diag.Error, diag.RuleBundleMismatch, at, message, hint)
		f.Versions = []string{release.Version.String()}
		findings = append(findings, f)
	}
	if err := checkImage(rendered.Image); err != nil {
		at := p.Matrix.At("image")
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
				hint = "remove " + scheme + ":// from it, or list the release in avoid; opm renders such a bundle, but since v1.64 will not validate or serve its catalog"
			}
			refuse(
				release.LocateImage(related.Image),
				fmt.Sprintf("%s uses %q, which is not an image name: %v", release.Name, related.Image, err),
				hint,
			)
		}
	}
	if normal := fmt.Sprintf(
		"%s-v%s-%s",
		release.Package,
		release.Version,
		release.Release,
	); release.Release != "" &&
		(release.Name != normal || len(release.Version.Build) > 0) {
		refuse(
			release.At,
			fmt.Sprintf(
				"%s has spec.release, so opm requires the name %s and a version without build metadata",
				release.Name,
				normal,
			),
			"rename it, or remove spec.release",
		)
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

func checkImage(image string) error {
	if image == "" {
		return nil
	}
	_, err := reference.ParseNormalizedNamed(image)
	return err
}

// checkDistinct finds two releases that OLM could not tell apart.
func (p *Project) checkDistinct(releases []Release) []diag.Finding {
	var findings []diag.Finding
	names, versions, images := map[string]Release{}, map[string]Release{}, map[string]Release{}
	clash := func(seen map[string]Release, key string, release Release) (Release, bool) {
		other, taken := seen[key]
		seen[key] = cmp.Or(other, release)
		return other, taken && key != ""
	}
	imageClash := false
	for _, release := range releases {
		if other, taken := clash(names, release.Name, release); taken {
			findings = append(findings, p.finding(
				diag.Error,
				diag.RuleBundleMismatch,
				release.At,
				fmt.Sprintf(
					"%s and %s (%s) are both named %s",
					release.Version,
					other.Version,
					other.At,
					release.Name,
				),
				"correct metadata.name in one of them",
			))
		}
		full := release.Version.String()
		if release.Release != "" {
			full += "-" + release.Release
		}
		if other, taken := clash(versions, full, release); taken {
			findings = append(findings, p.finding(
				diag.Error,
				diag.RuleBundleMismatch,
				release.At,
				fmt.Sprintf(
					"%s and %s (%s) both have version %s",
					release.Name,
					other.Name,
					other.At,
					full,
				),
				"correct spec.version in one of them",
			))
		} else if other, taken := clash(images, release.Image, release); taken && release.rendered == nil && !imageClash {
			imageClash = true
			findings = append(findings, p.finding(
				diag.Error,
				diag.RuleBundleMismatch,
				p.Matrix.At("image"),
				fmt.Sprintf(
					"%s and %s would share the image %s",
					other.Name,
					release.Name,
					release.Image,
				),
				"put {version} in image, or {name} if rebuilds share a version",
			))
		}
	}
	return findings
}
