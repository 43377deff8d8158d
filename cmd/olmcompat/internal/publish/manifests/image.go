package manifests

import (
	"fmt"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// longestTag is what a ClusterCatalog allows after the first colon, be that a port's.
const longestTag = 127

// imageForV1 spells out what the kubelet takes for granted under OLM v0.
func imageForV1(text string) (string, error) {
	if err := registry.RequireHost(text); err != nil {
		return "", err
	}
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return "", fmt.Errorf("OLM v1 cannot pull %s: %w", text, err)
	}
	full := reference.TagNameOnly(named).String()
	if _, tag, _ := strings.Cut(full, ":"); len(tag) > longestTag && !strings.Contains(full, "@") {
		return "", fmt.Errorf(
			"OLM v1 takes at most %d characters after the first colon of %s; shorten it, or give a digest",
			longestTag,
			text,
		)
	}
	return full, nil
}

// lastNeedingCache is the last OpenShift released before extractContent.cacheDir became optional.
// An empty folder will not do there, as opm then refuses to start.
var lastNeedingCache = version.Minor{Major: 4, Minor: 18}

// checkScratch says whether the cluster's OLM v0 can serve an image with neither opm nor a cache.
func (in install) checkScratch() ([]diag.Finding, error) {
	const hint = "publish the image without --base scratch, and leave --scratch out"
	openshift := in.matrix.Target(in.built.Target).Platform.Versions().And(in.with)[axis.OpenShift]
	f := diag.Finding{
		Rule:     diag.RuleInstallRefused,
		Severity: diag.Warning,
		Hint:     "on an older one, " + hint,
		Message:  "--scratch needs an OLM v0 of mid-2025 or later, as in OpenShift 4.20; earlier ones want a cache that the image lacks",
	}
	switch {
	case openshift.IsZero() || openshift.Minor() == version.Minor{Major: 4, Minor: lastNeedingCache.Minor + 1}:
		return []diag.Finding{f}, nil
	case openshift.Minor().Compare(lastNeedingCache) <= 0:
		f.Severity, f.Message, f.Hint = diag.Error, fmt.Sprintf(
			"OpenShift %s cannot serve a catalog image that has neither opm nor a cache",
			openshift.Minor(),
		), hint
		return nil, &diag.RefusedError{Findings: []diag.Finding{f}}
	}
	return nil, nil
}
