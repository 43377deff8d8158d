package preflight

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/internal/prose"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/target"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const maxOpenShift = "olm.maxOpenShiftVersion"

// platformNeeds is what a bundle's own files say of where it runs.
type platformNeeds struct {
	minKubernetes version.Version
	removed       []removedAPI
	// claim is the value of target.ClaimKey, and claimAt its place.
	claim   string
	claimAt place
}

type removedAPI struct {
	since  version.Minor
	reason string
	at     place
}

func (r *reading) readMinKubernetes() {
	var err error
	if text := r.Spec.MinKubeVersion; text != "" {
		if r.minKubernetes, err = semver.Parse(strings.TrimPrefix(text, "v")); err != nil {
			r.faults.refuse(v0Only, "minKubeVersion", r.csv.in("spec", "minKubeVersion"), "write three numbers, such as 1.29.0", "OLM cannot read its minKubeVersion %q, so its CSV stays Pending", text)
		}
	}
}

func (r *release) readClaim(annotations bundle.Manifest) {
	if r.claim = textAt(annotations.JSON, "annotations", target.ClaimKey); r.claim != "" {
		r.claimAt = place{file: annotations.Path}.in("annotations", target.ClaimKey)
	}
}

func (r *release) checkPlatform(found *faults, entry *fbc.Bundle, on axis.With) {
	const keepOut = "keep it out of that catalog, with the target's operator or a support row for the platform"
	mismatch := func(olms []graph.OLM, check string, at place, reason string) {
		*found = append(*found, Refusal{Rule: rulename.PlatformMismatch, OLM: olms, Check: check, Reason: reason, Hint: keepOut, grave: len(olms) == 0, at: at})
	}
	var unknown version.Minor
	openshift, kubernetes := on[profile.OpenShift].Minor(), on[profile.Kubernetes].Minor()
	if kubernetes != unknown && version.MinorOf(r.minKubernetes).Compare(kubernetes) > 0 {
		mismatch(v0Only, "minKubeVersion", r.csv.in("spec", "minKubeVersion"), fmt.Sprintf("its minKubeVersion is %s, so its CSV stays Pending", r.minKubernetes))
	}
	limit := limitOf(entry, found)
	if limit != unknown && openshift != unknown && before(limit, openshift) {
		mismatch(neither, maxOpenShift, place{property: maxOpenShift}, fmt.Sprintf("its %s is %s, so the cluster can go no further", maxOpenShift, limit))
	}
	claimed, err := target.Claimed(r.claim)
	if err == nil && openshift != unknown && !claimed.Touches(openshift) {
		mismatch(neither, target.ClaimKey, r.claimAt, fmt.Sprintf("its %s is %q", target.ClaimKey, r.claim))
	}
	if ends := claimed.Ends(); limit == unknown && !claimed.IsOpen() && len(ends) > 0 {
		limit = ends[len(ends)-1]
	}
	newest, limited := target.KubernetesUnder(limit)
	for _, api := range r.removed {
		if kubernetes != unknown && kubernetes.Compare(api.since) >= 0 {
			mismatch(both, "removedAPI", api.at, api.reason)
		} else if kubernetes == unknown && (!limited || newest.Compare(api.since) >= 0) {
			found.refuse(both, "removedAPI", api.at, "move it to the API's v1; or, for an old release, give the matrix targets that leave it out", "%s", api.reason)
		}
	}
}

// before goes by the Kubernetes under each, since OpenShift 4.23 and 5.0 are one release.
func before(a, b version.Minor) bool {
	x, knowsA := target.KubernetesUnder(a)
	y, knowsB := target.KubernetesUnder(b)
	if knowsA && knowsB {
		a, b = x, y
	}
	return a.Compare(b) < 0
}

// limitOf reads olm.maxOpenShiftVersion as OLM does. It is zero if there is none that can be trusted.
func limitOf(entry *fbc.Bundle, found *faults) version.Minor {
	const hint, firstWithLimits = `write it once, as text such as "4.20"`, 6
	var values []string
	for _, p := range entry.Properties {
		if p.Type == maxOpenShift {
			values = append(values, string(p.Value))
		}
	}
	if len(values) == 0 {
		return version.Minor{}
	}
	text, at := strings.Trim(values[0], `"`), place{property: maxOpenShift}
	limit, err := semver.ParseTolerant(text)
	switch isNumber := text == values[0]; {
	case len(values) > 1 || err != nil || !limit.EQ(version.Version{Major: limit.Major, Minor: limit.Minor}):
		found.flag(rulename.PlatformUpgradeBlocked, true, "value", at, hint, "OLM cannot use the %s %s, and so blocks every upgrade of OpenShift", maxOpenShift, prose.List(values))
	case isNumber && (limit.Minor > 0 && limit.Minor%10 == 0 || limit.Major == 4 && limit.Minor < firstWithLimits):
		found.flag(rulename.PlatformMismatch, true, "number", at, hint, "its %s is a number, and reaches the catalog as %s", maxOpenShift, strings.TrimRight(text, "0"))
	default:
		return version.MinorOf(limit)
	}
	return version.Minor{}
}

// Blocks returns why OpenShift will not upgrade to a version while the bundle is installed.
func Blocks(entry *fbc.Bundle, openshift version.Minor) (Refusal, bool) {
	limit := limitOf(entry, new(faults))
	return Refusal{
		Rule: rulename.PlatformUpgradeBlocked, OLM: neither, Check: maxOpenShift, at: place{property: maxOpenShift},
		Reason: "holds the cluster at OpenShift " + limit.String(),
	}, limit != version.Minor{} && openshift != version.Minor{} && before(limit, openshift)
}
