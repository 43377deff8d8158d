package lint

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// requiredInput is the input without which a rule may find nothing.
type requiredInput int

const (
	needsCatalog requiredInput = iota
	needsMatrix
	needsPublished
)

type rule struct {
	name    string
	needs   requiredInput
	summary string
}

// UnsupportedRule returns the name of the rule about a release that does not support the operand.
// The rule has another name if the operand is Istio, which users' waivers depend on.
func UnsupportedRule(operand axis.Axis) string {
	if operand.Name == axis.Istio {
		return diag.RuleIstioUnsupported
	}
	return diag.RuleOperandUnsupported
}

// GapRule is like [UnsupportedRule], for the rule about gaps between the operand's versions.
func GapRule(operand axis.Axis) string {
	if operand.Name == axis.Istio {
		return diag.RuleIstioGap
	}
	return diag.RuleOperandGap
}

// rules returns every rule, worded for an operand and for the field that selects its stream.
func rules(operand axis.Axis, field string) []rule {
	anOperand := textutil.WithArticle(operand.Title)
	operandVersion := operand.Title + " " + string(operand.By) + " version"
	unsupported := fmt.Sprintf("The channel for %s version has a release that does not support it, or no release does.",
		anOperand)
	return []rule{
		{diag.RuleMultipleHeads, needsCatalog, "A channel has several entries that nothing replaces or skips."},
		{diag.RuleCycle, needsCatalog, "Entries replace each other in a cycle, or upgrades never end."},
		{diag.RuleNoUpgradePath, needsCatalog, "A release in a channel cannot be upgraded to its head."},
		{diag.RuleDowngradeEdge, needsCatalog, "An edge leads to a lower version."},
		{diag.RuleBadSkipRange, needsCatalog, "A skipRange is malformed, misread by OLM, empty or too wide."},
		{diag.RuleUnknownKey, needsCatalog, "A key, schema, property type or annotation is misspelt, and so ignored."},
		{diag.RuleDefaultChannel, needsCatalog, "The default channel is unset, missing, empty or deprecated."},
		{diag.RulePrerelease, needsCatalog, "A stable channel holds a prerelease."},
		{
			diag.RuleInvalid,
			needsCatalog,
			"The catalog is empty, or opm rejects it for a reason that no other rule covers.",
		},

		{diag.RulePackageRemoved, needsPublished, "A published package is gone."},
		{diag.RuleChannelRemoved, needsPublished, "A published channel is gone."},
		{diag.RuleSubscriberStranded, needsPublished, "A published release can no longer be upgraded to the head."},
		{diag.RuleRouteRemoved, needsPublished, "A switch from one channel to another no longer works."},
		{diag.RuleBundleChanged, needsPublished, "A published bundle has another image or content."},
		{
			diag.RuleJumpOpened,
			needsPublished,
			"An upgrade skips more releases than the published catalog allowed.",
		},
		{diag.RuleNothingPublished, needsPublished, "There is no published package to compare with."},

		{UnsupportedRule(operand), needsMatrix, unsupported},
		{diag.RuleUnusedRow, needsMatrix, "A support row names only releases for which there is no bundle."},
		{GapRule(operand), needsMatrix, "No supported upgrade leads from one " + operandVersion + " to the next."},
		{diag.RuleUncoveredRelease, needsMatrix, "A release is in no support row, or in no channel."},
		{
			diag.RuleOpenRange,
			needsMatrix,
			"A row promises that every future release supports " + anOperand + " that is past its end of life.",
		},
		{
			diag.RuleWindowUncovered,
			needsMatrix,
			"A channel's head supports fewer " + operandVersion + "s than its key covers asks for.",
		},
		{diag.RuleAvoidedRelease, needsMatrix, "An install or upgrade lands on a withdrawn release."},
		{diag.RuleGateJumped, needsMatrix, "An upgrade skips a release that a gate requires."},
		{diag.RuleGateBounded, needsMatrix, "A gate's range ends, so upgrades to later releases can skip it."},
		{diag.RuleEmptyChannel, needsMatrix, "A channel of the matrix has no release."},
		{diag.RuleDuplicateChannel, needsMatrix, "Two rows of channels produce the same name."},

		{diag.RuleStreamDropped, needsCatalog, "An upgrade takes away a value of " + field + "."},
		{
			diag.RuleNoSharedStream,
			needsCatalog,
			"The two releases of an upgrade have no " + operandVersion + " in common.",
		},
		{diag.RuleStreamsDrift, needsMatrix, "The matrix lacks changes in the bundles that it follows."},
		{
			diag.RuleStreamMissing,
			needsMatrix,
			"No stream installs the newest " + operandVersion + " of the newest release.",
		},
		{diag.RuleEnumShrunk, needsMatrix, "A value leaves an enum in a CRD's schema."},
		{diag.RuleStreamImageMissing, needsCatalog, "An offline mirror would miss a stream's image."},

		{
			diag.RuleCRDVersionRemoved,
			needsCatalog,
			"A CRD drops a version in which an earlier release stored its resources.",
		},
		{diag.RuleSelectorChanged, needsMatrix, "A Deployment keeps its name and changes its selector."},
		{
			diag.RuleBundleMismatch,
			needsCatalog,
			"A bundle disagrees with its name, folder, package, matrix or catalog entry.",
		},
		{diag.RuleMetadataFormat, needsCatalog, "Bundles carry the wrong form of metadata for the OpenShift version."},
		{diag.RuleBundleFileDropped, needsMatrix, "opm would drop or reject a file of a bundle."},
		{
			diag.RuleBadDependency,
			needsMatrix,
			"A bundle declares a dependency that OLM cannot read, so it never installs.",
		},
		{diag.RuleBundleStrayFile, needsMatrix, "A bundle holds a file that is not a manifest."},

		{diag.RuleUnreadable, needsCatalog, "A file or object cannot be read."},
		{diag.RuleStrayFile, needsCatalog, "A catalog's folder holds a file that opm would fail on."},
		{diag.RuleDuplicateKey, needsCatalog, "A key is set twice, and opm keeps only the last."},
		{diag.RuleEncoding, needsCatalog, "A catalog file is in an encoding that opm misreads."},
		{diag.RuleStaleWaiver, needsCatalog, "A waiver matches nothing."},
		{diag.RuleStaleBaseline, needsCatalog, "The baseline lists faults that are gone."},
		{
			diag.RulePlatformMismatch,
			needsMatrix,
			"A release does not work with the OpenShift or Kubernetes of a catalog.",
		},
		{diag.RuleMissingGranularity, needsMatrix, "A row names major versions where minor versions are needed."},
		{diag.RuleCRDIncompatible, needsMatrix, "A CRD changes in a way that OLM v1 refuses."},
		{diag.RuleInstallRefused, needsMatrix, "OLM cannot install a bundle."},
		{
			diag.RuleConversionUnserved,
			needsMatrix,
			"A CRD's conversion webhook uses a Service that nothing creates.",
		},
		{diag.RuleHubValidator, needsMatrix, "The hubs' validators refuse a bundle that OLM installs."},
		{diag.RuleOLMV1Unsupported, needsCatalog, "Only OLM v0 installs a bundle."},
		{diag.RuleInstallModeDropped, needsCatalog, "An upgrade fails under an OperatorGroup that worked before."},
		{diag.RuleImmutableChanged, needsMatrix, "An upgrade changes a field that the API server keeps fixed."},
		{
			diag.RulePlatformUpgradeBlocked,
			needsCatalog,
			"A release blocks the upgrade to the next OpenShift, or is stranded by it.",
		},
		{diag.RuleImageUnmirrored, needsMatrix, "An offline mirror would miss an image."},
		{diag.RuleImageStale, needsCatalog, "A release has an earlier release's image."},
		{diag.RuleBadExample, needsMatrix, "An alm-examples entry is not JSON, or the CRD refuses it."},
		{diag.RuleReleaseLeftOut, needsCatalog, "A channel such as stable never gets the newest release."},
		{diag.RuleDependencyUnmet, needsCatalog, "Nothing in the catalog provides a required package or API."},
		{diag.RuleDependencyConflict, needsCatalog, "A release cannot share a namespace with what it depends on."},
		{diag.RuleNotChecked, needsCatalog, "Whether OLM completes an install or upgrade could not be checked."},

		{diag.RuleGuardStuck, needsCatalog, "A guard would never allow an upgrade."},
		{diag.RuleGuardBypassed, needsCatalog, "An upgrade drops support before the subscriber has a guard."},
		{diag.RuleGuardHarm, needsMatrix, "A held upgrade changes a CRD that the running release still needs."},
		{diag.RuleGuardDrift, needsMatrix, "A release lacks its guard, or its table claims more than the matrix."},

		{diag.RuleStaleDate, needsMatrix, "asOf is missing, or older than the newest release."},
		{
			diag.RuleSupportEnded,
			needsMatrix,
			"The newest release supports " + anOperand + " that is past its end of life.",
		},
		{diag.RuleMissingDates, needsMatrix, "A target asks for lifecycle data, and a release has no dates."},
	}
}

// ruleNamed returns the zero rule if there is none of that name.
func ruleNamed(name string) rule {
	all := allRules()
	if i := slices.IndexFunc(all, func(r rule) bool { return r.name == name }); i >= 0 {
		return all[i]
	}
	return rule{}
}

func rulesOf(m *matrix.Matrix) []rule { return rules(m.Operand(), m.Field()) }

// allRules returns the rules for the default operand, followed by those for any other, of which two have other names.
var allRules = sync.OnceValue(func() []rule {
	return append(rulesOf(&matrix.Matrix{}), rulesOf(&matrix.Matrix{Axes: []axis.Axis{axis.Builtin("operand")}})...)
})

// Rules returns every kind of finding.
func Rules() []diag.Rule { return describeRules(allRules()) }

// rules returns the rules, worded for the operands of the run's matrices.
func (in *inputs) rules() []diag.Rule {
	if len(in.projects) == 0 {
		return Rules()
	}
	var all []rule
	for _, name := range slices.Sorted(maps.Keys(in.projects)) {
		all = append(all, rulesOf(in.projects[name].Matrix)...)
	}
	return describeRules(all)
}

// describeRules converts rules for output. Of several with the same name, it keeps the first.
func describeRules(all []rule) []diag.Rule {
	var described []diag.Rule
	for _, r := range all {
		if !slices.ContainsFunc(described, func(earlier diag.Rule) bool { return earlier.Name == r.name }) {
			described = append(described, diag.Rule{
				Name:    r.name,
				Summary: r.summary,
				URL:     "https://github.com/olmcompat/olmcompat/blob/main/docs/rules.md#" + r.name,
			})
		}
	}
	return described
}

// canSuppress reports whether a waiver or the baseline may hide a rule's findings. They may not hide
// that lint has not seen everything, nor that they are stale themselves.
func canSuppress(rule string) bool {
	return rule != diag.RuleUnreadable && rule != diag.RuleStaleWaiver && rule != diag.RuleStaleBaseline
}
