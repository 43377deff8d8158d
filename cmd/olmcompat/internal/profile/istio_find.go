package profile

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

var (
	pilotImage = regexp.MustCompile(`(?:^|[/-])(?:pilot|istiod)(?:-[^/]*)?(?:$|[:@][^/]*$)`)
	// upstreamImage is Istio's own, or a mirror's copy, and needs no other sign.
	upstreamImage = regexp.MustCompile(`(?:^|/)istio(?:-release)?/pilot(?:$|[:@][^/]*$)`)
)

// findIstio finds each control plane that runs, or that Sail has been asked to run.
func findIstio(ctx context.Context, store kube.Store, s *Observation) {
	for _, kind := range sailKinds {
		// An Istio may leave its version to the operator, and then its revisions tell.
		s.addField(ctx, store, kube.Kind{Group: sailGroup, Name: kind}, "spec.version", len(s.Found) > 0)
	}
	s.addWorkloads(ctx, store, deploymentKind, istiod, func(o kube.Object, d workload, discovery container) string {
		// An image pinned by digest has no tag, and a vendor's tag may be its own
		// product's version. Labels come second, as they outlive "kubectl set image".
		_, tag := discovery.image()
		candidates := []string{tag, s.versionOfOwner(o)}
		for _, label := range []string{"app.kubernetes.io/version", "operator.istio.io/version"} {
			candidates = append(
				candidates,
				string(d.Spec.Template.Metadata.Labels[label]),
				string(o.Metadata.Labels[label]),
			)
		}
		return s.firstIstioVersion(
			append(candidates, strings.TrimPrefix(string(o.Metadata.Labels["helm.sh/chart"]), "istiod-")),
		)
	})
	s.doubtIfNone("istiod Deployment and no Istio of Sail's")
}

// firstIstioVersion prefers a 1.x, since Istio has had no other major since 2018.
func (s *Observation) firstIstioVersion(candidates []string) (other string) {
	for _, text := range candidates {
		v, _ := s.axis.Parse(text) // zero if it is none
		if v.Minor().Major == 1 {
			return text
		}
		other = cmp.Or(other, v.String())
	}
	return other
}

// istiod returns the container that runs istiod. Helm, istioctl and Sail share
// one chart; vendors change its names or its labels, but seldom both.
func istiod(o kube.Object, d workload) (discovery container, isIstiod bool) {
	containers := d.Spec.Template.Spec.Containers
	for _, c := range containers {
		discovers := c.Name == "discovery" || slices.Contains(c.Args, "discovery")
		if discovers && pilotImage.MatchString(c.Image) || upstreamImage.MatchString(c.Image) {
			return c, true
		}
	}
	labelled := func(labels map[string]kube.Scalar) bool {
		return labels["app"] == "istiod" || labels["istio"] == "pilot" || labels["istio"] == "istiod"
	}
	i := slices.IndexFunc(
		containers,
		func(c container) bool { return c.Name == "discovery" || pilotImage.MatchString(c.Image) },
	)
	if i >= 0 {
		discovery = containers[i]
	} else if len(containers) == 1 {
		discovery = containers[0]
	}
	named := o.Metadata.Name == "istiod" ||
		strings.HasPrefix(o.Metadata.Name, "istiod-") && (i >= 0 || o.Metadata.Labels["istio.io/rev"] != "")
	return discovery, named || labelled(o.Metadata.Labels) || labelled(d.Spec.Template.Metadata.Labels)
}

func (s *Observation) versionOfOwner(o kube.Object) string {
	for _, owner := range o.Metadata.OwnerReferences {
		for _, istio := range s.Found {
			if istio.Source == kube.Describe(owner.Kind, "", owner.Name) {
				return istio.Version.String()
			}
		}
	}
	return ""
}
