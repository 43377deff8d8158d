package lint

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/matrix"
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

func rules(operand profile.Profile, field string) []rule {
	title, one, line := operand.Title, prose.A(operand.Title), operand.Title+" "+string(operand.By)
	return []rule{
		{rulename.MultipleHeads, needsCatalog, "A channel has several entries that nothing replaces or skips."},
		{rulename.Cycle, needsCatalog, "Entries replace each other in a ring, or upgrades never end."},
		{rulename.NoUpgradePath, needsCatalog, "A member of a channel never reaches its head."},
		{rulename.DowngradeEdge, needsCatalog, "An edge leads to a lower version."},
		{rulename.BadSkipRange, needsCatalog, "A skipRange is malformed, misread by OLM, empty or too wide."},
		{rulename.UnknownKey, needsCatalog, "A key, schema, property type or annotation is misspelt, and so ignored."},
		{rulename.DefaultChannel, needsCatalog, "The default channel is unset, missing, empty or deprecated."},
		{rulename.Prerelease, needsCatalog, "A stable channel holds a prerelease."},
		{rulename.Invalid, needsCatalog, "opm validate rejects the catalog for a reason that has no rule of its own, or it is empty."},

		{rulename.PackageRemoved, needsPublished, "A published package is gone."},
		{rulename.ChannelRemoved, needsPublished, "A published channel is gone."},
		{rulename.SubscriberStranded, needsPublished, "A member of a published channel can no longer reach its head."},
		{rulename.RouteRemoved, needsPublished, "A release of another channel can no longer switch to a channel."},
		{rulename.BundleChanged, needsPublished, "A published bundle has another image or content."},
		{rulename.JumpOpened, needsPublished, "A release can be reached in one hop from further away than anything published allowed."},
		{rulename.NothingPublished, needsPublished, "There is no published package to compare with."},

		{operand.Unsupported, needsMatrix, fmt.Sprintf("A%s channel holds a release that does not support its %s, or a %s has no release.", one[1:], title, operand.By)},
		{operand.Gap, needsMatrix, "There is no supported way from one " + line + " to the next."},
		{rulename.UncoveredRelease, needsMatrix, "A release is in no support row, or in no channel."},
		{rulename.OpenRange, needsMatrix, "A row gives every future release to " + one + " that has reached its end of life."},
		{rulename.WindowUncovered, needsMatrix, "A channel's head does not serve the " + line + "s that covers asks for."},
		{rulename.AvoidedRelease, needsMatrix, "An install or upgrade lands on a withdrawn release."},
		{rulename.GateJumped, needsMatrix, "An upgrade jumps over a stepping stone."},
		{rulename.GateBounded, needsMatrix, "A gate ends, so later releases can be reached around it."},
		{rulename.EmptyChannel, needsMatrix, "A channel of the matrix has no release."},
		{rulename.DuplicateChannel, needsMatrix, "Two channel rules make one name."},

		{rulename.StreamDropped, needsCatalog, "An upgrade takes away a value of " + field + "."},
		{rulename.NoSharedStream, needsCatalog, "An upgrade joins two releases that have no " + line + " in common."},
		{rulename.StreamsDrift, needsMatrix, "A matrix that follows its bundles lags behind them."},
		{rulename.EnumShrunk, needsMatrix, "A value leaves an enum in a CRD's schema."},
		{rulename.StreamImageMissing, needsCatalog, "An offline mirror would miss a stream's image."},

		{rulename.CRDVersionRemoved, needsCatalog, "A CRD loses a version that an earlier release on the route stored."},
		{rulename.SelectorChanged, needsMatrix, "A Deployment keeps its name and changes its selector."},
		{rulename.BundleMismatch, needsCatalog, "A bundle disagrees with its name, folder, package, matrix or catalog entry."},
		{rulename.MetadataFormat, needsCatalog, "Bundles carry the wrong form of metadata for the OpenShift version."},
		{bundle.RuleDropped, needsMatrix, "opm would drop or reject a file of a bundle."},
		{bundle.RuleDependency, needsMatrix, "A bundle declares a dependency that OLM cannot read, so it never installs."},
		{bundle.RuleStray, needsMatrix, "A bundle holds a file that is no manifest."},

		{diag.RuleUnreadable, needsCatalog, "A file or object cannot be read."},
		{rulename.StrayFile, needsCatalog, "A catalog's folder holds a file that opm would choke on."},
		{rulename.DuplicateKey, needsCatalog, "A key is set twice, and opm keeps only the last."},
		{rulename.Encoding, needsCatalog, "A catalog file is in an encoding that opm misreads."},
		{rulename.StaleWaiver, needsCatalog, "A waiver matches nothing."},
		{rulename.StaleBaseline, needsCatalog, "The baseline lists faults that are gone."},
		{rulename.PlatformMismatch, needsMatrix, "A release does not work with the OpenShift or Kubernetes of a catalog."},
		{rulename.MissingGrain, needsMatrix, "A row names whole majors of an axis that goes by minor."},
		{rulename.CRDIncompatible, needsMatrix, "A CRD changes in a way that OLM v1 refuses."},
		{rulename.InstallRefused, needsMatrix, "OLM cannot install a bundle."},
		{rulename.OLMV1Unsupported, needsCatalog, "Only OLM v0 installs a bundle."},
		{rulename.InstallModeDropped, needsCatalog, "An upgrade fails under an OperatorGroup that worked before."},
		{rulename.ImmutableChanged, needsMatrix, "An upgrade changes a field that the API server keeps fixed."},
		{rulename.PlatformUpgradeBlocked, needsCatalog, "A subscriber blocks the cluster's move to the next target, or is stranded by it."},
		{rulename.ImageUnmirrored, needsMatrix, "An offline mirror would miss an image."},
		{rulename.ImageStale, needsCatalog, "A release has an earlier release's image."},
		{rulename.BadExample, needsMatrix, "An alm-examples entry is no JSON, or the CRD refuses it."},
		{rulename.ReleaseLeftOut, needsCatalog, "The rolling channel never gets the newest release."},
		{rulename.DependencyUnmet, needsCatalog, "Nothing in a whole catalog provides a required package or API."},

		{rulename.GuardStuck, needsCatalog, "A guard would hold an upgrade for good."},
		{rulename.GuardHarm, needsMatrix, "A held upgrade changes a CRD under the release that goes on running."},
		{rulename.GuardDrift, needsMatrix, "A release lacks its guard, or its table claims more than the matrix."},

		{rulename.StaleDate, needsMatrix, "asOf is missing, or older than the newest release."},
		{rulename.SupportEnded, needsMatrix, "The newest release supports " + one + " that has ended by the matrix's dates."},
		{rulename.MissingDates, needsMatrix, "A target asks for lifecycle data, and a release has no dates."},
	}
}

func ruleNamed(name string) rule {
	all := allRules()
	if i := slices.IndexFunc(all, func(r rule) bool { return r.name == name }); i >= 0 {
		return all[i]
	}
	return rule{}
}

func rulesOf(m *matrix.Matrix) []rule { return rules(profile.Of(m.Operand()), m.Field()) }

// allRules has those of the usual operand, and then the ones that are named otherwise for any other.
var allRules = sync.OnceValue(func() []rule {
	return append(rulesOf(&matrix.Matrix{}), rulesOf(&matrix.Matrix{Axes: []axis.Axis{profile.Builtin("operand")}})...)
})

// Rules returns every kind of finding.
func Rules() []diag.Rule { return describeRules(allRules()) }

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

func describeRules(all []rule) []diag.Rule {
	var described []diag.Rule
	for _, r := range all {
		if !slices.ContainsFunc(described, func(earlier diag.Rule) bool { return earlier.Name == r.name }) {
			described = append(described, diag.Rule{
				Name: r.name, Summary: r.summary, URL: "https://github.com/olmcompat/olmcompat/blob/main/docs/rules.md#" + r.name,
			})
		}
	}
	return described
}

// canSetAside is false for findings that mean lint has not seen everything, or that are about the lists themselves.
func canSetAside(rule string) bool {
	return rule != diag.RuleUnreadable && rule != rulename.StaleWaiver && rule != rulename.StaleBaseline
}
