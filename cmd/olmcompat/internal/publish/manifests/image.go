package manifests

import (
	"fmt"
	"strings"

	"go.podman.io/image/v5/docker/reference"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// maxTagLength is how many characters a ClusterCatalog allows after the first colon of an image without a digest.
const maxTagLength = 127

// imageForV1 returns an image's fully qualified name, with a tag. OLM v1 does not
// fill in the defaults that the kubelet applies to a CatalogSource's image.
func imageForV1(text string) (string, error) {
	if err := registry.RequireHost(text); err != nil {
		return "", err
	}
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return "", fmt.Errorf("OLM v1 cannot pull %s: %w", text, err)
	}
	full := reference.TagNameOnly(named).String()
	// The ClusterCatalog's validation counts from the first colon even if that starts a port, so this is not the tag.
	_, afterColon, _ := strings.Cut(full, ":")
	if len(afterColon) > maxTagLength && registry.Split(full).Digest == "" {
		const format = "OLM v1 takes at most %d characters after the first colon of %s; shorten it, or give a digest"
		return "", fmt.Errorf(format, maxTagLength, text)
	}
	return full, nil
}

// checkScratch checks that the cluster's OLM v0 can serve an image that has neither opm nor a
// cache. It returns an error if it cannot, and a warning if that is not known.
func (in *installation) checkScratch() ([]diag.Finding, error) {
	const hint = "publish the image without --base scratch, and leave --scratch out"
	on := in.platform().With(in.versions)
	switch {
	case !on.IsOpenShift():
		return []diag.Finding{{
			Rule:     diag.RuleInstallRefused,
			Severity: diag.Warning,
			Message: "--scratch needs an OLM v0 of mid-2025 or later, as in OpenShift 4.20; " +
				"earlier ones want a cache that the image lacks",
			Hint: "on an older one, " + hint,
		}}, nil
	case on.Lacks(platform.CatalogsWithoutCache):
		const format = "OpenShift %s cannot serve a catalog image that has neither opm nor a cache"
		return nil, &diag.RefusedError{Findings: []diag.Finding{{
			Rule:     diag.RuleInstallRefused,
			Severity: diag.Error,
			Message:  fmt.Sprintf(format, on.OpenShift),
			Hint:     hint,
		}}}
	}
	return nil, nil
}
