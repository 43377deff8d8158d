package hub

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// findings reports where the hub's index falls short of the matrix.
func (p *indexPlan) findings() []diag.Finding {
	var findings []diag.Finding
	for _, channel := range p.ideal.Channels {
		findings = append(findings, p.channelFindings(channel)...)
	}
	findings = append(findings, p.releaseFindings()...)
	findings = append(findings, p.droppedSkipsFindings()...)
	if len(p.added) > 0 && len(p.ideal.Catalog.Deprecations) > 0 {
		findings = append(findings, diag.Finding{
			Rule:     diag.RuleNotPublished,
			Severity: diag.Info,
			Position: p.project.Matrix.PositionOf("eol"),
			Message:  "the hub has no deprecations, so its users are not told that a channel has ended",
		})
	}
	return append(findings, p.abandonedChannelFindings()...)
}

// releaseFindings reports the releases that cannot be added.
func (p *indexPlan) releaseFindings() []diag.Finding {
	m := p.project.Matrix
	var findings []diag.Finding
	report := func(severity diag.Severity, releases []version.Version, key, format, hint string) {
		if len(releases) > 0 {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleNotPublished,
				Severity: severity,
				Position: m.PositionOf(key),
				Versions: version.Strings(releases),
				Message:  fmt.Sprintf(format, p.describe(releases)),
				Hint:     hint,
			})
		}
	}
	hint := fmt.Sprintf("add a channel stable without {%s}, whose users %s", m.Operand().Name, p.protection())
	if n := len(p.noSafeChannel); n > 0 && p.isBackport(p.noSafeChannel[n-1]) {
		hint = offerChannel(p.index.DefaultChannel(), p.noSafeChannel[n-1])
	}
	report(p.severityOfOmitting(p.noSafeChannel), p.noSafeChannel, "channels",
		"%s cannot be added: the hub has no safe channel for that", hint)
	hint = "first publish the releases that the gate requires"
	if n := len(p.unreachable); n > 0 && p.isBackport(p.unreachable[n-1]) {
		hint = offerChannel(p.index.DefaultChannel(), p.unreachable[n-1]) + ", or add stable-{operator} for every minor"
	}
	report(p.severityOfOmitting(p.unreachable), p.unreachable, "channels",
		"%s cannot be added: on this hub a new bundle must follow the head of a channel, and jump no gate", hint)
	report(diag.Warning, p.deadEnds(), "channels",
		"no published release upgrades from %s, so its users have to wait for one that does", "")
	report(diag.Warning, p.withoutFiles, "bundles",
		"%s is left out: a rendered catalog has no bundle files to copy to the hub",
		"list the bundles' folders or images under bundles")
	report(diag.Info, p.bypassed, "channels",
		"%s is left out: no later release replaces or skips it, so the hub's index would drop it", "")
	return findings
}

// isBackport reports whether the hub already has a full release above v.
func (p *indexPlan) isBackport(v version.Version) bool {
	return slices.ContainsFunc(p.before.Entries, func(e published.HubEntry) bool {
		return e.Version.GT(v) && !version.IsPrerelease(e.Version)
	})
}

// deadEnds returns the new backports that head all their channels, and from which no higher bundle has an edge.
func (p *indexPlan) deadEnds() []version.Version {
	var releases []version.Version
	for _, a := range p.added {
		hasUpgrade := slices.ContainsFunc(p.index.Entries, func(e published.HubEntry) bool {
			sharesChannel := slices.ContainsFunc(e.Channels, func(name string) bool {
				return slices.Contains(a.Channels, name)
			})
			return e.Version.GT(a.Version) && (sharesChannel || e.Accepts(a.HubEntry))
		})
		if p.isBackport(a.Version) && !hasUpgrade {
			releases = append(releases, a.Version)
		}
	}
	return releases
}

// droppedSkipsFindings reports each new bundle whose own spec.skips names a release that its copy will not upgrade.
func (p *indexPlan) droppedSkipsFindings() []diag.Finding {
	var findings []diag.Finding
	for _, a := range p.added {
		dropped := slices.DeleteFunc(slices.Clone(a.release.Skips), func(name string) bool {
			skipped, _ := p.index.Find(name)
			return a.Replaces == name || slices.Contains(a.Skips, name) || skipped.Name != "" && a.Accepts(skipped)
		})
		if len(dropped) > 0 {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleNotPublished,
				Severity: diag.Warning,
				Position: a.release.At,
				Message:  "the hub's copy has the matrix's edges, and so does not skip " + textutil.List(dropped),
				Hint:     "to have a release skipped, list it in avoid",
			})
		}
	}
	return findings
}

// severityOfOmitting is an error if the user asked for the releases, or if one is newer than
// everything in the index. An old release that the hub never had should not block a new one.
func (p *indexPlan) severityOfOmitting(releases []version.Version) diag.Severity {
	newest := slices.MaxFunc(append(versionsOf(p.index.Entries), version.Version{}), version.Compare)
	if p.userChose || slices.ContainsFunc(releases, newest.LT) {
		return diag.Error
	}
	return diag.Warning
}

// channelFindings explains why a channel of the matrix is missing from the hub, or lacks releases there.
func (p *indexPlan) channelFindings(channel matrix.Channel) []diag.Finding {
	m := p.project.Matrix
	f := diag.Finding{
		Rule:     diag.RuleChannelWithheld,
		Severity: diag.Warning,
		Position: channel.Rule.At,
		Channel:  channel.Name,
		Hint: fmt.Sprintf(
			"on this hub, have those users subscribe to %s and %s",
			p.fallbackChannel(),
			p.protection(),
		),
	}
	promised := p.promisedVersions(channel)
	head, exists := p.index.Head(channel.Name)
	releases := p.withheld[channel.Name]
	alreadyUnsupported := p.unsupportedMembers(p.before, channel)
	switch {
	case len(alreadyUnsupported) > 0 && len(p.unsupportedMembers(p.index, channel)) > 0:
		releases = alreadyUnsupported
		f.Rule = lint.UnsupportedRule(m.Operand())
		f.Message = fmt.Sprintf("channel %s already holds %s on the hub, unfit for %s, so nothing is added to it",
			channel.Name, p.describe(releases), promised)
	case len(releases) > 0 && exists:
		f.Message = fmt.Sprintf("channel %s stays at %s: the hub would add %s to it as well, unfit for %s",
			channel.Name, head.Version, p.describe(releases), promised)
	case len(releases) > 0:
		f.Message = fmt.Sprintf("channel %s is not published: the hub would put %s in it as well, unfit for %s",
			channel.Name, p.describe(releases), promised)
	case len(p.missingFrom[channel.Name]) > 0:
		releases = p.missingFrom[channel.Name]
		f.Hint = ""
		const format = "channel %s goes without %s: " +
			"a bundle has the same edges in all its channels, and they do not suit this one"
		f.Message = fmt.Sprintf(format, channel.Name, p.describe(releases))
	case !exists:
		f.Severity = diag.Info
		f.Message = "channel " + channel.Name + " is not on the hub, where only a new bundle can start a channel"
		if promised == "" {
			f.Hint = ""
		}
	case channel.Rule.Keep > 0 && len(p.index.Annotated(channel.Name)) > channel.Rule.Keep:
		f.Rule, f.Severity, f.Hint = diag.RuleNotPublished, diag.Info, ""
		f.Message = fmt.Sprintf(
			"channel %s holds %d releases on the hub, whose index cannot drop the old ones as keep asks",
			channel.Name,
			len(p.index.Annotated(channel.Name)),
		)
	default:
		return nil
	}
	f.Versions = version.Strings(releases)
	return []diag.Finding{f}
}

// promisedVersions names the operand and platform versions that a channel is for, or returns "".
func (p *indexPlan) promisedVersions(channel matrix.Channel) string {
	m := p.project.Matrix
	others := m.DescribeVersions(channel.With)
	if len(channel.Lines) == 0 {
		return others
	}
	operand := m.Operand().Title + " " + strings.Join(version.Strings(channel.Lines), " and ")
	if others == "" {
		return operand
	}
	return operand + " on " + others
}

// abandonedChannelFindings reports the channels of the hub's newest bundle that the matrix does not continue.
func (p *indexPlan) abandonedChannelFindings() []diag.Finding {
	if len(p.added) == 0 || len(p.before.Entries) == 0 {
		return nil
	}
	var findings []diag.Finding
	newest := p.before.Entries[len(p.before.Entries)-1]
	for _, name := range newest.Channels {
		if slices.ContainsFunc(p.ideal.Channels, func(c matrix.Channel) bool { return c.Name == name }) {
			continue
		}
		findings = append(findings, diag.Finding{
			Rule:     diag.RuleChannelRemoved,
			Severity: diag.Warning,
			Position: p.project.Matrix.PositionOf("channels"),
			Channel:  name,
			Message:  fmt.Sprintf("the hub's channel %s is not in the matrix, and stays at %s", name, newest.Version),
			Hint:     "add it to channels, or its subscribers get no more upgrades",
		})
	}
	return findings
}

// fallbackChannel returns the channel to suggest to users whose operand version has none of its own.
func (p *indexPlan) fallbackChannel() string {
	for _, channel := range p.ideal.Channels {
		if channel.Name == p.index.DefaultChannel() && !channel.IsForAnyLine() {
			return channel.Name
		}
	}
	return "stable"
}

// protection says how the users of the fallback channel keep a release that works with their operand.
func (p *indexPlan) protection() string {
	if m := p.project.Matrix; len(m.Streams) > 0 {
		return "set " + m.Field()
	}
	return "approve each upgrade by hand"
}

// describe names releases briefly, as ranges among all the releases that are known.
func (p *indexPlan) describe(releases []version.Version) string {
	all := slices.Concat(p.project.Versions(), versionsOf(p.before.Entries), p.withoutFiles)
	slices.SortFunc(all, version.Compare)
	all = slices.CompactFunc(all, version.Version.Equals)
	return version.Describe(slices.SortedFunc(slices.Values(releases), version.Compare), all)
}
