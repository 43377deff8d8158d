package hub

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// findings says where the hub's index falls short of the matrix.
func (p *plan) findings() []diag.Finding {
	var findings []diag.Finding
	for _, channel := range p.ideal.Channels {
		findings = append(findings, p.aboutChannel(channel)...)
	}
	m := p.project.Matrix
	note := func(severity diag.Severity, releases []version.Version, key, format, hint string) {
		if len(releases) > 0 {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleNotPublished,
				Severity: severity,
				Position: m.At(key),
				Versions: version.Strings(releases),
				Message:  fmt.Sprintf(format, p.describe(releases)),
				Hint:     hint,
			})
		}
	}
	// History that the hub never had is no reason to hold back a new release, unless it was asked for.
	severityOf := func(releases []version.Version) diag.Severity {
		newest := slices.MaxFunc(append(versionsOf(p.index.Entries), version.Version{}), version.Compare)
		if p.asked || slices.ContainsFunc(releases, newest.LT) {
			return diag.Error
		}
		return diag.Warning
	}
	note(
		severityOf(p.unsafe),
		p.unsafe,
		"channels",
		"%s cannot be added: the hub has no safe channel for that",
		fmt.Sprintf(
			"add a channel stable without {%s}, whose users choose their %s with %s",
			m.Operand().Name,
			m.Operand().Title,
			m.Field(),
		),
	)
	note(
		severityOf(p.unreachable),
		p.unreachable,
		"channels",
		"%s cannot be added: on this hub a new bundle must follow the head of a channel, and jump no gate",
		"publish stepping stones first; a backport needs a channel that it heads, such as stable-{operator}",
	)
	note(
		diag.Warning,
		p.rendered,
		"bundles",
		"%s came rendered, with no files to give the hub",
		"list the bundles' folders or images under bundles",
	)
	note(
		diag.Info,
		p.passed,
		"channels",
		"%s is left out: later releases pass it by, so the hub's index would drop it",
		"",
	)
	var withdrawn []version.Version
	for _, name := range p.index.Channels() {
		for _, v := range versionsOf(p.index.Members(name)) {
			if _, is := m.Withdrawn(v); is && !slices.ContainsFunc(withdrawn, v.Equals) {
				withdrawn = append(withdrawn, v)
			}
		}
	}
	note(diag.Warning, withdrawn, "avoid", "the hub's index keeps %s: a published bundle cannot be withdrawn there", "")
	if len(p.added) > 0 && len(p.ideal.Catalog.Deprecations) > 0 {
		findings = append(findings, diag.Finding{
			Rule:     diag.RuleNotPublished,
			Severity: diag.Info,
			Position: m.At("eol"),
			Message:  "the hub has no deprecations, so its users are not told that a channel has ended",
		})
	}
	return append(findings, p.abandoned()...)
}

func (p *plan) aboutChannel(channel matrix.Channel) []diag.Finding {
	m := p.project.Matrix
	f := diag.Finding{
		Rule:     diag.RuleChannelWithheld,
		Severity: diag.Warning,
		Position: channel.Rule.At,
		Channel:  channel.Name,
	}
	f.Hint = fmt.Sprintf("on this hub, have those users subscribe to %s and set %s", p.fallback(), m.Field())
	promise := m.Name(channel.With)
	if len(channel.Lines) > 0 {
		promise = strings.TrimSuffix(
			m.Operand().Title+" "+strings.Join(version.Strings(channel.Lines), " and ")+" on "+promise,
			" on ",
		)
	}
	head, exists := p.index.Head(channel.Name)
	releases := p.withheld[channel.Name]
	switch already := p.strangers(p.before, channel); {
	case len(already) > 0 && len(p.strangers(p.index, channel)) > 0:
		releases, f.Rule = already, lint.UnsupportedRule(m.Operand())
		f.Message = fmt.Sprintf(
			"channel %s already holds %s on the hub, unfit for %s, so nothing is added to it",
			channel.Name,
			p.describe(releases),
			promise,
		)
	case len(releases) > 0 && exists:
		f.Message = fmt.Sprintf(
			"channel %s stays at %s: the hub would add %s to it as well, unfit for %s",
			channel.Name,
			head.Version,
			p.describe(releases),
			promise,
		)
	case len(releases) > 0:
		f.Message = fmt.Sprintf(
			"channel %s is not published: the hub would put %s in it as well, unfit for %s",
			channel.Name,
			p.describe(releases),
			promise,
		)
	case len(p.missed[channel.Name]) > 0:
		releases, f.Hint = p.missed[channel.Name], ""
		f.Message = fmt.Sprintf(
			"channel %s goes without %s, whose one set of edges does not fit there",
			channel.Name,
			p.describe(releases),
		)
	case !exists:
		f.Severity, f.Message = diag.Info, fmt.Sprintf(
			"channel %s is not on the hub, where only a new bundle can start a channel",
			channel.Name,
		)
		if promise == "" {
			f.Hint = ""
		}
	default:
		return nil
	}
	f.Versions = version.Strings(releases)
	return []diag.Finding{f}
}

// abandoned names the hub's channels that the new bundles leave behind.
func (p *plan) abandoned() []diag.Finding {
	if len(p.added) == 0 || len(p.before.Entries) == 0 {
		return nil
	}
	var findings []diag.Finding
	newest := p.before.Entries[len(p.before.Entries)-1]
	for _, name := range newest.Channels {
		if !slices.ContainsFunc(p.ideal.Channels, func(c matrix.Channel) bool { return c.Name == name }) {
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleChannelRemoved,
				Severity: diag.Warning,
				Position: p.project.Matrix.At("channels"),
				Channel:  name,
				Message: fmt.Sprintf(
					"the hub's channel %s is not in the matrix, and stays at %s",
					name,
					newest.Version,
				),
				Hint: "add it to channels, or its subscribers get no more upgrades",
			})
		}
	}
	return findings
}

// fallback is the channel for users whose operand has none.
func (p *plan) fallback() string {
	for _, channel := range p.ideal.Channels {
		if channel.Name == p.index.DefaultChannel() && !channel.Promises() {
			return channel.Name
		}
	}
	return "stable"
}

func (p *plan) describe(releases []version.Version) string {
	all := slices.Concat(p.project.Versions(), versionsOf(p.before.Entries), p.rendered)
	slices.SortFunc(all, version.Compare)
	return version.Describe(
		slices.SortedFunc(slices.Values(releases), version.Compare),
		slices.CompactFunc(all, version.Version.Equals),
	)
}
