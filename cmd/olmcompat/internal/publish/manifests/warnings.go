package manifests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// warnings returns what the user should know before applying the manifests.
func (in *installation) warnings(olm graph.OLM) []diag.Finding {
	var findings []diag.Finding
	warn := func(rule, message, hint string) {
		findings = append(findings, in.finding(diag.Warning, rule, message, hint))
	}
	gapRule := lint.GapRule(in.matrix.Operand())
	running := in.matrix.DescribeVersions(in.versions)
	release := in.release.Version
	if in.pinned {
		format := "no channel ends with %s, so the operator starts at %s and each upgrade waits for approval"
		if olm == graph.V1 {
			format = "no channel ends with %s, so the operator is kept at %s by its version"
		}
		warn(gapRule, fmt.Sprintf(format, running, release), "run olmcompat check before each upgrade")
	}
	for _, gate := range in.migrations {
		const format = "channel %s has an upgrade that needs the migration %s first, so the manifests ask for %s"
		warn(diag.RuleGateJumped, fmt.Sprintf(format, in.channel.Name, gate.Manual, olmobject.HoldMethod(olm)),
			"on a cluster that has a release of "+gate.To.String()+", you may let OLM follow the channel")
	}
	if in.unnameableChannel {
		const format = "a ClusterExtension cannot name the channel %s, so the operator is kept at %s by its version"
		warn(diag.RuleOLMV1, fmt.Sprintf(format, in.channel.Name, release),
			"add a channel like it whose name has only lower-case letters, digits, hyphens and dots")
	}
	if in.stream != "" {
		const format = "%s works with %s only if its resource sets %s to %s"
		warn(gapRule, fmt.Sprintf(format, release, running, in.matrix.Field(), in.stream), "")
	}
	for _, mismatch := range in.evaluator.SupportOf(release).Evaluate(in.stream, in.versions).Mismatches {
		warn(gapRule, mismatch.Explain(release.String()), "")
	}
	if in.deprecation != "" {
		warn(diag.RuleDeprecated, strings.Join(strings.Fields(in.deprecation), " "), "")
	}
	findings = append(findings, in.preflightWarnings(olm)...)
	if olm == graph.V1 {
		const format = "an OLM v1 that still uses spec.serviceAccount " +
			"needs %s bound to a role that can install the bundle"
		message := fmt.Sprintf(format, in.request().InstallerAccount())
		findings = append(findings, in.finding(diag.Info, diag.RuleOLMV1, message, ""))
	}
	return findings
}

func (in *installation) finding(severity diag.Severity, rule, message, hint string) diag.Finding {
	return diag.Finding{
		Rule:     rule,
		Severity: severity,
		Message:  in.matrix.Package + ": " + message,
		Hint:     hint,
		Package:  in.matrix.Package,
		Channel:  in.channel.Name,
	}
}

// preflightWarnings warns if OLM would refuse to install the release, or to upgrade to it where the manifests
// are applied over an earlier release of the channel. It also warns of what could not be checked.
func (in *installation) preflightWarnings(olm graph.OLM) []diag.Finding {
	pkg, checker, assessor := in.graph, in.checker, in.assessor
	to, _ := pkg.Release(in.release.Name)
	var findings []diag.Finding
	refusalsFrom := func(from *graph.Release) []preflight.Refusal {
		assessment := assessor.Assess(in.state(olm, from), upgrade.Operator{To: to})
		for _, reason := range assessment.Reasons(upgrade.Unreadable, upgrade.NoManifests, upgrade.NoOLM) {
			finding := in.finding(diag.Warning, diag.RuleNoPrediction, reason.String(), "")
			if !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Message == finding.Message }) {
				findings = append(findings, finding)
			}
		}
		return assessment.Refusals()
	}
	if refusals := refusalsFrom(nil); len(refusals) > 0 {
		hint := refusals[0].Hint
		if refusals[0].Rule == diag.RuleOLMV1Unsupported {
			hint = "use --olm v0"
		}
		return append(findings, in.refusalWarning(olm, refusals, "to install "+to.Name, hint))
	}

	channel := pkg.Channel(in.channel.Name)
	var blocked []graph.Release
	var newestRefusals []preflight.Refusal
	for _, from := range channel.Members() {
		if !channel.Accepts(to.Name, from) {
			continue
		}
		if refusals := refusalsFrom(&from); len(refusals) > 0 {
			blocked, newestRefusals = append(blocked, from), refusals
		}
	}
	if len(blocked) == 0 {
		return findings
	}
	newest := blocked[len(blocked)-1]
	hint := newestRefusals[0].Remedy()
	if olm == graph.V1 {
		advisor := assessor.Advise(in.state(olm, &newest))
		on := in.platform().With(in.versions)
		works := func(r graph.Release) bool { return advisor.Works(r.Version) }
		hint = checker.Workaround(pkg, in.request().Name, []string{channel.Name}, newest, to, on, works)
	}
	if hint != "" {
		hint = fmt.Sprintf("from %s, %s", newest, hint)
	}
	what := fmt.Sprintf(
		"the upgrade to %s on a cluster that has %s",
		to,
		graph.DescribeReleases(blocked, pkg.Releases()),
	)
	return append(findings, in.refusalWarning(olm, newestRefusals, what, hint))
}

// state describes the cluster to which the manifests are applied. installed is nil if it lacks the operator.
func (in *installation) state(olm graph.OLM, installed *graph.Release) upgrade.State {
	running := upgrade.Running{}
	for name, v := range in.versions {
		running[name] = []axis.Version{v}
	}
	return upgrade.State{
		Catalog:   &upgrade.Catalog{Name: in.catalog.Target, Graph: in.graph, Platform: in.platform()},
		OLM:       olm,
		Channels:  []string{in.channel.Name},
		Installed: installed,
		Running:   running,
		Resources: []upgrade.Resource{{Stream: cmp.Or(in.stream, matrix.DefaultStream)}},
	}
}

func (in *installation) refusalWarning(olm graph.OLM, refusals []preflight.Refusal, what, hint string) diag.Finding {
	rule := refusals[0].Rule
	if rule == diag.RuleOLMV1Unsupported {
		rule = diag.RuleOLMV1
	}
	return in.finding(
		diag.Warning,
		rule,
		fmt.Sprintf("OLM %s refuses %s: %s", olm, what, preflight.Summary(refusals)),
		hint,
	)
}
