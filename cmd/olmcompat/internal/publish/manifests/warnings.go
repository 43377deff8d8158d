package manifests

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/preflight"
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

// preflightWarnings warns if OLM would refuse to install the release. Under OLM v1 it also warns of
// the upgrades that would be refused if the manifests were applied over an earlier release of the channel.
func (in *installation) preflightWarnings(olm graph.OLM) []diag.Finding {
	pkg, err := graph.New(in.catalog.Catalog, in.matrix.Package)
	if err != nil {
		return nil // a catalog that was just built has its package
	}
	checker := preflight.NewChecker(in.matrix, in.catalog.Sources...)
	warning := func(refusals []preflight.Refusal, what, hint string) []diag.Finding {
		rule := refusals[0].Rule
		if rule == diag.RuleOLMV1Unsupported {
			rule = diag.RuleOLMV1
		}
		message := fmt.Sprintf("OLM %s refuses %s: %s", olm, what, preflight.Summary(refusals))
		return []diag.Finding{in.finding(diag.Warning, rule, message, hint)}
	}
	to, _ := pkg.Release(in.release.Name)
	cluster := in.platform().With(in.versions)
	refusals := checker.CheckInstall(pkg.Bundle(to.Name), cluster)
	refusals = slices.DeleteFunc(refusals, func(r preflight.Refusal) bool { return !r.RefusedBy(olm) })
	if len(refusals) > 0 {
		hint := refusals[0].Hint
		if refusals[0].Rule == diag.RuleOLMV1Unsupported {
			hint = "use --olm v0"
		}
		return warning(refusals, "to install "+in.release.Name, hint)
	}
	if olm != graph.V1 {
		return nil
	}
	channel := pkg.Channel(in.channel.Name)
	var blocked []graph.Release
	for _, from := range channel.Members() {
		if channel.Accepts(to.Name, from) && len(checker.CheckStep(pkg, olm, from, to, cluster)) > 0 {
			blocked = append(blocked, from)
		}
	}
	if len(blocked) == 0 {
		return nil
	}
	newest := blocked[len(blocked)-1]
	isSupported := func(r graph.Release) bool {
		return in.evaluator.SupportOf(r.Version).Evaluate(in.stream, in.versions).Allows()
	}
	hint := checker.Workaround(pkg, in.request().Name, []string{channel.Name}, newest, to, cluster, isSupported)
	if hint != "" {
		hint = fmt.Sprintf("from %s, %s", newest, hint)
	}
	what := fmt.Sprintf(
		"the upgrade to %s on a cluster that has %s",
		to,
		graph.DescribeReleases(blocked, pkg.Releases()),
	)
	return warning(checker.CheckStep(pkg, olm, newest, to, cluster), what, hint)
}
