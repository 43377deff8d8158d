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

// WaiversFile is the default file of waivers, in the current folder.
const WaiversFile = ".olmcompat-waivers.yaml"

// waiver accepts the findings that match all its fields. An empty field matches anything.
type waiver struct {
	rule string
	// pkg and channel may hold the wildcards of [path.Match].
	pkg, channel string
	// versions must hold all of a finding's, so that a problem which spreads is reported again.
	versions *version.Set
	// message must be a part of the finding's message.
	message, reason string
	at              diag.Position
}

type waivers struct {
	// file is how hints refer to the file. If there is none yet, it also gives the schema.
	file string
	list []waiver
}

func (w waiver) allows(f diag.Finding) bool {
	// A stored waiver may know an unused row by the rule that it used to be a part of.
	isFormerRule := f.Rule == diag.RuleUnusedRow &&
		(w.rule == diag.RuleIstioUnsupported || w.rule == diag.RuleOperandUnsupported)
	return (w.rule == f.Rule || isFormerRule) && matches(w.pkg, f.Package) && matches(w.channel, f.Channel) &&
		strings.Contains(f.Message, w.message) && w.allowsVersions(f.Versions)
}

func (w waiver) allowsVersions(versions []string) bool {
	if w.versions == nil {
		return true
	}
	for _, text := range versions {
		if v, err := semver.Parse(text); err != nil || !w.versions.Contains(v) {
			return false
		}
	}
	return len(versions) > 0
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // The pattern was validated when it was read.
	return pattern == "" || pattern == name || matched
}

// apply removes the waived findings from the report, and reports the waivers that are stale.
func (ws waivers) apply(report *Report, linted runScope) {
	used := make([]bool, len(ws.list))
	report.Findings = slices.DeleteFunc(report.Findings, func(f diag.Finding) (waived bool) {
		for i, w := range ws.list {
			if w.allows(f) {
				used[i] = true
				waived = true
			}
		}
		if waived {
			report.Waived++
		}
		return waived
	})
	for i, w := range ws.list {
		if !used[i] && linted.covers(w.rule, w.pkg) {
			report.Findings = append(report.Findings, diag.Finding{
				Rule:     diag.RuleStaleWaiver,
				Severity: diag.Warning,
				Position: w.at,
				Package:  w.pkg,
				Channel:  w.channel,
				Message:  fmt.Sprintf("this waiver of %s matches no finding", w.rule),
				Hint:     "remove it, or it will hide the next such fault",
			})
		}
	}
}

// waiverFor returns the YAML of a waiver that would accept a finding.
func waiverFor(f diag.Finding) string {
	text := fmt.Sprintf("{rule: %s, package: %s", f.Rule, cmp.Or(f.Package, `"*"`))
	if f.Channel != "" {
		text += fmt.Sprintf(", channel: %q", f.Channel)
	}
	return text + `, reason: "why"}`
}
