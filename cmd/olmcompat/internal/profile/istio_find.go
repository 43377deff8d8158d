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
	// pilotImage matches the names that vendors give to istiod's image. Other software may have such a name too.
	pilotImage = regexp.MustCompile(`(?:^|[/-])(?:pilot|istiod)(?:-[^/]*)?(?:$|[:@][^/]*$)`)
	// upstreamImage matches Istio's own image or a mirror's copy of it, which is proof enough.
	upstreamImage = regexp.MustCompile(`(?:^|/)istio(?:-release)?/pilot(?:$|[:@][^/]*$)`)
)

// findIstio finds each control plane that runs, or that Sail has been asked to run.
func findIstio(ctx context.Context, store kube.Store, obs *Observation) {
	obs.addField(ctx, store, kube.Kind{Group: sailGroup, Name: "IstioRevision"}, "spec.version", false)
	// An Istio resource may leave its version to the operator. Its revisions then show the version.
	hasRevisions := len(obs.Found) > 0
	obs.addField(ctx, store, kube.Kind{Group: sailGroup, Name: "Istio"}, "spec.version", hasRevisions)
	obs.addWorkloads(ctx, store, deploymentKind, istiodContainer, obs.istiodVersion)
	obs.noteIfAbsent("istiod Deployment and no Istio of Sail's")
}

// isOpenShiftsOwnIstio reports whether an object belongs to the control plane that OpenShift runs for Gateway API.
// That is not the user's mesh: they can neither choose its version nor remove it.
func isOpenShiftsOwnIstio(o kube.Object) bool {
	const name = "openshift-gateway"
	// Sail's resources are cluster-scoped. One whose field cannot be read counts as the user's.
	installsIn, _ := o.Field("spec.namespace")
	isNamed := strings.HasPrefix(strings.TrimPrefix(o.Metadata.Name, "istiod-"), name) ||
		o.Metadata.Labels["istio.io/rev"] == name
	return isNamed && cmp.Or(o.Metadata.Namespace, installsIn) == "openshift-ingress"
}

// istiodContainer reports whether a Deployment runs istiod, and returns the container if it can tell which.
// Helm, istioctl and Sail share one chart. Vendors change its names or its labels, but seldom both.
func istiodContainer(w workload) (istiod container, isIstiod bool) {
	containers := w.Spec.Template.Spec.Containers
	for _, c := range containers {
		runsDiscovery := c.Name == "discovery" || slices.Contains(c.Args, "discovery")
		if runsDiscovery && pilotImage.MatchString(c.Image) || upstreamImage.MatchString(c.Image) {
			return c, true
		}
	}

	// No container is proof by itself, so the Deployment's name or labels have to decide.
	likely := slices.IndexFunc(containers, func(c container) bool {
		return c.Name == "discovery" || pilotImage.MatchString(c.Image)
	})
	if likely >= 0 {
		istiod = containers[likely]
	} else if len(containers) == 1 {
		istiod = containers[0]
	}
	meta := w.object.Metadata
	isRevision := strings.HasPrefix(meta.Name, "istiod-") && (likely >= 0 || meta.Labels["istio.io/rev"] != "")
	labelled := hasIstiodLabel(meta.Labels) || hasIstiodLabel(w.Spec.Template.Metadata.Labels)
	return istiod, meta.Name == "istiod" || isRevision || labelled
}

func hasIstiodLabel(labels map[string]kube.Scalar) bool {
	return labels["app"] == "istiod" || labels["istio"] == "pilot" || labels["istio"] == "istiod"
}

// istiodVersion tries the image's tag, the owning revision and then the labels. An image that is pinned
// by digest has no tag, and a vendor's tag may be the version of its own product. Labels come last,
// because "kubectl set image" leaves them unchanged.
func (obs *Observation) istiodVersion(w workload, istiod container) string {
	labels, podLabels := w.object.Metadata.Labels, w.Spec.Template.Metadata.Labels
	candidates := []string{istiod.tag(), obs.ownerVersion(w.object)}
	for _, label := range []string{"app.kubernetes.io/version", "operator.istio.io/version"} {
		candidates = append(candidates, string(podLabels[label]), string(labels[label]))
	}
	candidates = append(candidates, strings.TrimPrefix(string(labels["helm.sh/chart"]), "istiod-"))

	// Prefer a 1.x, since Istio has had no other major version since 2018.
	var fallback string
	for _, text := range candidates {
		v, _ := obs.axis.Parse(text) // zero if the text is not a version
		if v.Minor().Major == 1 {
			return text
		}
		fallback = cmp.Or(fallback, v.String())
	}
	return fallback
}

// ownerVersion returns the version of the Sail resource that owns an object, or "".
func (obs *Observation) ownerVersion(o kube.Object) string {
	for _, owner := range o.Metadata.OwnerReferences {
		for _, istio := range obs.Found {
			if istio.Source == kube.Describe(owner.Kind, "", owner.Name) {
				return istio.Version.String()
			}
		}
	}
	return ""
}
