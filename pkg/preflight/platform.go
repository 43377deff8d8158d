package preflight

import (
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const maxOpenShift = "olm.maxOpenShiftVersion"

// keepOutHint is for a release that does not suit a target. A support row does not take out what is published.
const keepOutHint = "keep it out of that catalog, with the target's operator or, " +
	"if it is not yet published there, a support row for the platform"

// CheckUnquotedLimit is the [Refusal.Check] of an olm.maxOpenShiftVersion that is written as a number and
// so loses a digit, as 4.20 does. Unlike the other problems of its rule, it does not depend on the platform.
const CheckUnquotedLimit = "number"

// platformFacts is what a bundle's own files say about the platforms that it runs on.
type platformFacts struct {
	minKubernetes  version.Version
	removedAPIs    []removedAPI
	features       []featureUse
	privilegedPods []privilegedPod
	// openShiftVersions is the value of the annotation platform.VersionsAnnotation.
	openShiftVersions   string
	openShiftVersionsAt location
}

func (r *bundleReader) readMinKubernetes() {
	text := r.Spec.MinKubeVersion
	if text == "" {
		return
	}
	var err error
	r.minKubernetes, err = semver.Parse(strings.TrimPrefix(text, "v"))
	if err != nil {
		r.refusals.refuse(v0Only, "minKubeVersion", r.csvAt.child("spec", "minKubeVersion")).
			reasonf("OLM cannot read its minKubeVersion %q, so its CSV stays Pending", text).
			hint("write three numbers, such as 1.29.0")
	}
}

func (f *bundleFacts) readOpenShiftVersions(annotations bundle.Manifest) {
	f.openShiftVersions = textAt(annotations.JSON, "annotations", platform.VersionsAnnotation)
	if f.openShiftVersions != "" {
		f.openShiftVersionsAt = location{file: annotations.Path}.child("annotations", platform.VersionsAnnotation)
	}
}

// checkPlatform finds the reasons why a bundle does not suit a platform. If the platform is not known,
// a removed API counts unless the bundle limits itself to OpenShift versions that still serve it.
func (f *bundleFacts) checkPlatform(found *refusalList, entry *fbc.Bundle, on platform.Platform) {
	mismatch := func(olms []graph.OLM, check string, at location) refusalBuilder {
		return found.add(Refusal{
			Rule:        diag.RulePlatformMismatch,
			OLM:         olms,
			Check:       check,
			Hint:        keepOutHint,
			alwaysError: len(olms) == 0,
			at:          at,
		})
	}
	var unknown version.Minor
	kubernetes := on.Kubernetes.Minor()
	// A cluster whose patch is not known is taken to have the newest.
	if kubernetes != unknown && !on.Kubernetes.Set().Overlaps(version.AtLeast(version.Core(f.minKubernetes))) {
		mismatch(v0Only, "minKubeVersion", f.csvAt.child("spec", "minKubeVersion")).
			reasonf("its minKubeVersion is %s, so its CSV stays Pending", f.minKubernetes)
	}
	limit := openShiftLimit(entry, found)
	if limit != unknown && on.IsOpenShift() && isOlderOpenShift(limit, on.OpenShift) {
		mismatch(neither, maxOpenShift, location{property: maxOpenShift}).
			reasonf("its %s is %s, so the cluster can go no further", maxOpenShift, limit)
	}
	claimed, err := platform.ParseVersionsAnnotation(f.openShiftVersions)
	if err != nil {
		found.flag(diag.RulePlatformMismatch, false, "unreadableVersions", f.openShiftVersionsAt).
			reasonf("its %s, %q, cannot be read", platform.VersionsAnnotation, f.openShiftVersions).
			hint("write it like v4.17, =v4.17 or v4.17-v4.20")
	} else if on.IsOpenShift() && !claimed.Touches(on.OpenShift) {
		mismatch(neither, platform.VersionsAnnotation, f.openShiftVersionsAt).
			reasonf("its %s is %q", platform.VersionsAnnotation, f.openShiftVersions)
	}
	if ends := claimed.BoundaryMinors(); limit == unknown && !claimed.IsOpen() && len(ends) > 0 {
		limit = ends[len(ends)-1]
	}
	newestKubernetes := platform.OpenShift(limit).Kubernetes
	for _, api := range f.removedAPIs {
		mayRunWithoutAPI := newestKubernetes.IsZero() || newestKubernetes.Minor().Compare(api.since) >= 0
		if kubernetes != unknown && kubernetes.Compare(api.since) >= 0 {
			mismatch(api.olms, "removedAPI", api.at).reasonf("%s", api.reason)
		} else if kubernetes == unknown && mayRunWithoutAPI {
			found.refuse(api.olms, "removedAPI", api.at).reasonf("%s", api.reason).hint(api.hint)
		}
	}
}

// isOlderOpenShift reports whether a is older than b. It compares the Kubernetes
// versions that they are built on, because OpenShift 4.23 and 5.0 are the same release.
func isOlderOpenShift(a, b version.Minor) bool {
	if x, y := platform.OpenShift(a).Kubernetes, platform.OpenShift(b).Kubernetes; !x.IsZero() && !y.IsZero() {
		a, b = x.Minor(), y.Minor()
	}
	return a.Compare(b) < 0
}

// openShiftLimit reads olm.maxOpenShiftVersion as OLM does. It returns zero if the bundle has none,
// or if the value cannot be trusted, in which case it adds the problem to found.
func openShiftLimit(entry *fbc.Bundle, found *refusalList) version.Minor {
	const hint = `write it once, as text such as "4.20"`
	// OpenShift 4.6 is the first that honors the property, so a lower number has lost a zero.
	const firstWithLimits = 6
	var values []string
	for _, p := range entry.Properties {
		if p.Type == maxOpenShift {
			values = append(values, string(p.Value))
		}
	}
	if len(values) == 0 {
		return version.Minor{}
	}
	text, at := strings.Trim(values[0], `"`), location{property: maxOpenShift}
	limit, err := semver.ParseTolerant(text)
	isNumber := text == values[0]
	isMajorMinor := err == nil && limit.EQ(version.Version{Major: limit.Major, Minor: limit.Minor})
	losesZero := limit.Minor > 0 && limit.Minor%10 == 0 || limit.Major == 4 && limit.Minor < firstWithLimits
	switch {
	case len(values) > 1 || !isMajorMinor:
		found.flag(diag.RulePlatformUpgradeBlocked, true, "value", at).
			reasonf("OLM cannot use the %s %s, and so blocks every upgrade of OpenShift",
				maxOpenShift, textutil.List(values)).
			hint(hint)
	case isNumber && losesZero:
		found.flag(diag.RulePlatformMismatch, true, CheckUnquotedLimit, at).
			reasonf("its %s is a number, and reaches the catalog as %s", maxOpenShift, strings.TrimRight(text, "0")).
			hint(hint)
	default:
		return version.MinorOf(limit)
	}
	return version.Minor{}
}

// BlocksOpenShiftUpgrade reports whether the bundle's olm.maxOpenShiftVersion keeps a cluster
// from upgrading to the given platform. The refusal is meaningful only if it does.
func BlocksOpenShiftUpgrade(entry *fbc.Bundle, to platform.Platform) (refusal Refusal, blocks bool) {
	var faults refusalList
	limit := openShiftLimit(entry, &faults)
	if len(faults) > 0 {
		// OLM blocks every upgrade for a value that it cannot use, and a number that has lost its zero is long past.
		refusal = faults[0]
		refusal.Rule = diag.RulePlatformUpgradeBlocked
		refusal.Reason = "holds the cluster where it is: " + refusal.Reason
		return refusal, to.IsOpenShift()
	}
	refusal = Refusal{
		Rule:   diag.RulePlatformUpgradeBlocked,
		OLM:    neither,
		Check:  maxOpenShift,
		Reason: "holds the cluster at OpenShift " + limit.String(),
		at:     location{property: maxOpenShift},
	}
	hasLimit := limit != version.Minor{}
	return refusal, hasLimit && to.IsOpenShift() && isOlderOpenShift(limit, to.OpenShift)
}
