package preflight

import (
	"fmt"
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
			r.faults.refuse(
				v0Only,
				"minKubeVersion",
				r.csv.in("spec", "minKubeVersion"),
				"write three numbers, such as 1.29.0",
				"OLM cannot read its minKubeVersion %q, so its CSV stays Pending",
				text,
			)
		}
	}
}

func (r *release) readClaim(annotations bundle.Manifest) {
	if r.claim = textAt(annotations.JSON, "annotations", platform.VersionsAnnotation); r.claim != "" {
		r.claimAt = place{file: annotations.Path}.in("annotations", platform.VersionsAnnotation)
	}
}

func (r *release) checkPlatform(found *faults, entry *fbc.Bundle, on platform.Platform) {
	const keepOut = "keep it out of that catalog, with the target's operator or a support row for the platform"
	mismatch := func(olms []graph.OLM, check string, at place, reason string) {
		*found = append(
			*found,
			Refusal{
				Rule:   diag.RulePlatformMismatch,
				OLM:    olms,
				Check:  check,
				Reason: reason,
				Hint:   keepOut,
				grave:  len(olms) == 0,
				at:     at,
			},
		)
	}
	var unknown version.Minor
	openshift, kubernetes := on.OpenShift, on.Kubernetes.Minor()
	if kubernetes != unknown && version.MinorOf(r.minKubernetes).Compare(kubernetes) > 0 {
		mismatch(
			v0Only,
			"minKubeVersion",
			r.csv.in("spec", "minKubeVersion"),
			fmt.Sprintf("its minKubeVersion is %s, so its CSV stays Pending", r.minKubernetes),
		)
	}
	limit := limitOf(entry, found)
	if limit != unknown && openshift != unknown && before(limit, openshift) {
		mismatch(
			neither,
			maxOpenShift,
			place{property: maxOpenShift},
			fmt.Sprintf("its %s is %s, so the cluster can go no further", maxOpenShift, limit),
		)
	}
	claimed, err := platform.ParseVersionsAnnotation(r.claim)
	if err == nil && openshift != unknown && !claimed.Touches(openshift) {
		mismatch(
			neither,
			platform.VersionsAnnotation,
			r.claimAt,
			fmt.Sprintf("its %s is %q", platform.VersionsAnnotation, r.claim),
		)
	}
	if ends := claimed.Ends(); limit == unknown && !claimed.IsOpen() && len(ends) > 0 {
		limit = ends[len(ends)-1]
	}
	newest := platform.OpenShift(limit).Kubernetes
	for _, api := range r.removed {
		if kubernetes != unknown && kubernetes.Compare(api.since) >= 0 {
			mismatch(both, "removedAPI", api.at, api.reason)
		} else if kubernetes == unknown && (newest.IsZero() || newest.Minor().Compare(api.since) >= 0) {
			found.refuse(
				both,
				"removedAPI",
				api.at,
				"move it to the API's v1; or, for an old release, give the matrix targets that leave it out",
				"%s",
				api.reason,
			)
		}
	}
}

// before goes by the Kubernetes under each, since OpenShift 4.23 and 5.0 are one release.
func before(a, b version.Minor) bool {
	if x, y := platform.OpenShift(a).Kubernetes, platform.OpenShift(b).Kubernetes; !x.IsZero() && !y.IsZero() {
		a, b = x.Minor(), y.Minor()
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
		found.flag(
			diag.RulePlatformUpgradeBlocked,
			true,
			"value",
			at,
			hint,
			"OLM cannot use the %s %s, and so blocks every upgrade of OpenShift",
			maxOpenShift,
			textutil.List(values),
		)
	case isNumber && (limit.Minor > 0 && limit.Minor%10 == 0 || limit.Major == 4 && limit.Minor < firstWithLimits):
		found.flag(
			diag.RulePlatformMismatch,
			true,
			"number",
			at,
			hint,
			"its %s is a number, and reaches the catalog as %s",
			maxOpenShift,
			strings.TrimRight(text, "0"),
		)
	default:
		return version.MinorOf(limit)
	}
	return version.Minor{}
}

// Blocks returns why OpenShift will not upgrade to a version while the bundle is installed.
func Blocks(entry *fbc.Bundle, on platform.Platform) (Refusal, bool) {
	limit := limitOf(entry, new(faults))
	return Refusal{
		Rule: diag.RulePlatformUpgradeBlocked, OLM: neither, Check: maxOpenShift, at: place{property: maxOpenShift},
		Reason: "holds the cluster at OpenShift " + limit.String(),
	}, limit != version.Minor{} && on.IsOpenShift() && before(limit, on.OpenShift)
}
