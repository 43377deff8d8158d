package lint

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// WaiversFile is where waivers are looked for, in the current folder.
const WaiversFile = ".olmcompat-waivers.yaml"

// waiver allows the findings that match all that it names.
type waiver struct {
	rule string
	// pkg and channel may hold the wildcards of [path.Match].
	pkg, channel string
	// versions must hold all of a finding's, so that a fault which spreads shows again.
	versions *version.Set
	// message is part of the finding's.
	message, reason string
	at              diag.Position
}

type waivers struct {
	file string
	list []waiver
}

func (w waiver) allows(f diag.Finding) bool {
	outside := func(text string) bool {
		v, err := semver.Parse(text)
		return err != nil || !w.versions.Contains(v)
	}
	return w.rule == f.Rule && matches(w.pkg, f.Package) && matches(w.channel, f.Channel) &&
		strings.Contains(f.Message, w.message) &&
		(w.versions == nil || len(f.Versions) > 0 && !slices.ContainsFunc(f.Versions, outside))
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // checked when it was read
	return pattern == "" || pattern == name || matched
}

func (ws waivers) apply(report *Report, seen scope) {
	used := make([]bool, len(ws.list))
	report.Findings = slices.DeleteFunc(report.Findings, func(f diag.Finding) (waived bool) {
		for i, w := range ws.list {
			if w.allows(f) {
				used[i], waived = true, true
			}
		}
		if waived {
			report.Waived++
		}
		return waived
	})
	for i, w := range ws.list {
		if !used[i] && seen.covers(w.rule, w.pkg) {
			report.Findings = append(report.Findings, diag.Finding{
				Rule:     diag.RuleStaleWaiver,
				Severity: diag.Warning,
				Position: w.at,
				Package:  w.pkg,
				Channel:  w.channel,
				Message: fmt.Sprintf(
					"this waiver of %s matches no finding",
					w.rule,
				),
				Hint: "remove it, or it will hide the next such fault",
			})
		}
	}
}

// waiverFor writes the waiver that would allow a finding.
func waiverFor(f diag.Finding) string {
	text := fmt.Sprintf("{rule: %s, package: %s", f.Rule, cmp.Or(f.Package, `"*"`))
	if f.Channel != "" {
		text += fmt.Sprintf(", channel: %q", f.Channel)
	}
	return text + `, reason: "why"}`
}
