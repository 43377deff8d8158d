package lint

import (
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	ruleMultipleHeads  = "multiple-heads"
	ruleCycle          = "cycle"
	ruleNoUpgradePath  = "no-upgrade-path"
	ruleDowngradeEdge  = "downgrade-edge"
	ruleBadSkipRange   = "bad-skiprange"
	ruleUnknownKey     = "unknown-key"
	ruleDefaultChannel = "default-channel"
	rulePrerelease     = "prerelease-in-stable"
	ruleInvalid        = "invalid-catalog"

	rulePackageRemoved     = "package-removed"
	ruleChannelRemoved     = "channel-removed"
	ruleSubscriberStranded = "subscriber-stranded"
	ruleRouteRemoved       = "route-removed"
	ruleBundleChanged      = "bundle-changed"
	ruleNothingPublished   = "nothing-published"

	ruleIstioUnsupported = "istio-unsupported"
	ruleIstioGap         = "istio-gap"
	ruleUncoveredRelease = "uncovered-release"
	ruleOpenRange        = "open-range"
	ruleWindowUncovered  = "window-uncovered"
	ruleAvoidedRelease   = "avoided-release"
	ruleGateJumped       = "gate-jumped"
	ruleGateBounded      = "gate-bounded"

	ruleStreamDropped      = "stream-dropped"
	ruleNoSharedStream     = "no-shared-stream"
	ruleEnumShrunk         = "enum-shrunk"
	ruleStreamImageMissing = "stream-image-missing"

	ruleCRDVersionRemoved = "crd-version-removed"
	ruleSelectorChanged   = "selector-changed"
	ruleBundleMismatch    = "bundle-mismatch"
	ruleMetadataFormat    = "metadata-format"

	ruleStaleWaiver   = "stale-waiver"
	ruleStaleBaseline = "stale-baseline"
)

// need is the input without which a rule may find nothing.
type need int

const (
	needsCatalog need = iota
	needsMatrix
	needsPublished
)

type rule struct {
	name    string
	needs   need
	summary string
}

func rules() []rule {
	return []rule{
		{ruleMultipleHeads, needsCatalog, "A channel has several entries that nothing replaces or skips."},
		{ruleCycle, needsCatalog, "Entries replace each other in a ring, or upgrades never end."},
		{ruleNoUpgradePath, needsCatalog, "A member of a channel never reaches its head."},
		{ruleDowngradeEdge, needsCatalog, "An edge leads to a lower version."},
		{ruleBadSkipRange, needsCatalog, "A skipRange is malformed, misread by OLM, empty or too wide."},
		{ruleUnknownKey, needsCatalog, "A key, schema, property type or annotation is misspelt, and so ignored."},
		{ruleDefaultChannel, needsCatalog, "The default channel is unset, missing, empty or deprecated."},
		{rulePrerelease, needsCatalog, "A stable channel holds a prerelease."},
		{ruleInvalid, needsCatalog, "opm validate rejects the catalog for a reason that has no rule of its own, or it is empty."},

		{rulePackageRemoved, needsPublished, "A published package is gone."},
		{ruleChannelRemoved, needsPublished, "A published channel is gone."},
		{ruleSubscriberStranded, needsPublished, "A member of a published channel can no longer reach its head."},
		{ruleRouteRemoved, needsPublished, "A release of another channel can no longer switch to a channel."},
		{ruleBundleChanged, needsPublished, "A published bundle has another image or content."},
		{ruleNothingPublished, needsPublished, "There is no published package to compare with."},

		{ruleIstioUnsupported, needsMatrix, "An Istio channel holds a release that does not support its Istio, or a minor has no release."},
		{ruleIstioGap, needsMatrix, "There is no supported way from one Istio minor to the next."},
		{ruleUncoveredRelease, needsMatrix, "A release is in no support row, or in no channel."},
		{ruleOpenRange, needsMatrix, "A row gives every future release to an Istio that has reached its end of life."},
		{ruleWindowUncovered, needsMatrix, "A channel's head does not serve the Istio minors that covers asks for."},
		{ruleAvoidedRelease, needsMatrix, "An install or upgrade lands on a withdrawn release."},
		{ruleGateJumped, needsMatrix, "An upgrade jumps over a stepping stone."},
		{ruleGateBounded, needsMatrix, "A gate ends, so later releases can be reached around it."},
		{"empty-channel", needsMatrix, "A channel of the matrix has no release."},
		{"duplicate-channel", needsMatrix, "Two channel rules make one name."},

		{ruleStreamDropped, needsCatalog, "An upgrade takes away a value of spec.version."},
		{ruleNoSharedStream, needsCatalog, "An upgrade joins two releases that have no Istio minor in common."},
		{ruleEnumShrunk, needsMatrix, "A value leaves an enum in a CRD's schema."},
		{ruleStreamImageMissing, needsCatalog, "An offline mirror would miss a stream's image."},

		{ruleCRDVersionRemoved, needsCatalog, "A CRD loses a version that an earlier release on the route stored."},
		{ruleSelectorChanged, needsMatrix, "A Deployment keeps its name and changes its selector."},
		{ruleBundleMismatch, needsCatalog, "A bundle disagrees with its name, folder, package, matrix or catalog entry."},
		{ruleMetadataFormat, needsCatalog, "Bundles carry the wrong form of metadata for the OpenShift version."},
		{bundle.RuleDropped, needsMatrix, "opm would drop or reject a file of a bundle."},
		{bundle.RuleDependency, needsMatrix, "A bundle declares a dependency that OLM cannot read, so it never installs."},
		{bundle.RuleStray, needsMatrix, "A bundle holds a file that is no manifest."},

		{diag.RuleUnreadable, needsCatalog, "A file or object cannot be read."},
		{"stray-file", needsCatalog, "A catalog's folder holds a file that opm would choke on."},
		{"duplicate-key", needsCatalog, "A key is set twice, and opm keeps only the last."},
		{"encoding", needsCatalog, "A catalog file is in an encoding that opm misreads."},
		{ruleStaleWaiver, needsCatalog, "A waiver matches nothing."},
		{ruleStaleBaseline, needsCatalog, "The baseline lists faults that are gone."},
	}
}

func ruleNamed(name string) rule {
	all := rules()
	if i := slices.IndexFunc(all, func(r rule) bool { return r.name == name }); i >= 0 {
		return all[i]
	}
	return rule{}
}

// Rules returns every kind of finding.
func Rules() []diag.Rule {
	var described []diag.Rule
	for _, r := range rules() {
		described = append(described, diag.Rule{
			Name: r.name, Summary: r.summary, URL: "https://github.com/olmcompat/olmcompat/blob/main/docs/rules.md#" + r.name,
		})
	}
	return described
}

// canSetAside is false for findings that mean lint has not seen everything, or that are about the lists themselves.
func canSetAside(rule string) bool {
	return rule != diag.RuleUnreadable && rule != ruleStaleWaiver && rule != ruleStaleBaseline
}
