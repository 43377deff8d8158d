package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// Istio is a control plane that runs, or that Sail has been asked to run.
type Istio struct {
	// Version is a version, a minor where no more is known, or "" if unknown.
	Version string `json:"version"`
	// Source names the object that tells of it.
	Source string `json:"source"`
}

// controlPlanes is every Istio of a cluster.
type controlPlanes struct {
	found []Istio
	// doubts are the reasons why some other version may be running.
	doubts []string
}

var (
	istioVersion = regexp.MustCompile(`^v?(\d+\.\d+(?:\.\d+)?)(?:$|[-+_])`)
	pilotImage   = regexp.MustCompile(`(?:^|[/-])(?:pilot|istiod)(?:-[^/]*)?(?:$|[:@][^/]*$)`)
	// upstreamImage is Istio's own, or a mirror's copy, and needs no other sign.
	upstreamImage = regexp.MustCompile(`(?:^|/)istio(?:-release)?/pilot(?:$|[:@][^/]*$)`)
)

// istioVersionIn reads "1.24.3-distroless", "v1.24-latest" and the like.
func istioVersionIn(text string) string {
	match := istioVersion.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	if _, err := version.Parse(match[1]); err != nil {
		return ""
	}
	return match[1]
}

func givenMesh(versions []string) (controlPlanes, error) {
	var m controlPlanes
	for _, text := range versions {
		v := istioVersionIn(strings.TrimSuffix(strings.TrimSpace(text), ".x"))
		if v == "" {
			return m, fmt.Errorf("%q is not an Istio version such as 1.24 or 1.24.3", text)
		}
		m.found = append(m.found, Istio{v, "given"})
	}
	return m, nil
}

func (c *Cluster) findMesh(ctx context.Context) controlPlanes {
	var m controlPlanes
	for _, k := range []kind{sailRevisionKind, sailIstioKind, deploymentKind} {
		objects, err := c.store.list(ctx, k)
		if err != nil {
			m.doubt("cannot list %ss: %v", k.name, err)
		}
		for _, o := range objects {
			if k == deploymentKind {
				m.addDeployment(o)
			} else {
				m.addSail(o)
			}
		}
	}
	if len(m.found) == 0 && len(m.doubts) == 0 {
		m.doubt("found no istiod Deployment and no Istio of Sail's")
	}
	return m
}

func (m *controlPlanes) doubt(format string, args ...any) {
	m.doubts = append(m.doubts, fmt.Sprintf(format, args...))
}

func (m *controlPlanes) add(o object, v string) {
	m.found = append(m.found, Istio{v, o.String()})
	if v == "" {
		m.doubt("%s shows no version", o)
	}
}

func (m *controlPlanes) addSail(o object) {
	value, err := o.specVersion()
	if err != nil {
		m.doubt("%v", err)
		return
	}
	m.add(o, istioVersionIn(value))
}

type deployment struct {
	Spec struct {
		Replicas *int
		Template struct {
			Metadata struct{ Labels map[string]scalar }
			Spec     struct{ Containers []container }
		}
	}
	Status struct {
		ObservedGeneration        int64
		Replicas, UpdatedReplicas int
	}
}

type container struct {
	Name, Image string
	Args        []string
}

func (m *controlPlanes) addDeployment(o object) {
	d, err := decode[deployment](o)
	if err != nil {
		m.doubt("%v", err)
		return
	}
	discovery, isIstiod := d.istiod(o)
	if scaledAway := d.Spec.Replicas != nil && *d.Spec.Replicas == 0 && d.Status.Replicas == 0; !isIstiod || scaledAway {
		return
	}
	// An image pinned by digest has no tag, and a vendor's tag may be its own
	// product's version. Labels come second, as they outlive "kubectl set image".
	candidates := []string{imageTag(discovery.Image), m.versionOfOwner(o)}
	for _, label := range []string{"app.kubernetes.io/version", "operator.istio.io/version"} {
		candidates = append(candidates, string(d.Spec.Template.Metadata.Labels[label]), string(o.Metadata.Labels[label]))
	}
	candidates = append(candidates, strings.TrimPrefix(string(o.Metadata.Labels["helm.sh/chart"]), "istiod-"))
	m.add(o, firstIstioVersion(candidates))
	if d.isRollingOut(o) {
		m.doubt("%s is rolling out, so its earlier version may still run", o)
	}
}

// firstIstioVersion prefers a 1.x, since Istio has had no other major since 2018.
func firstIstioVersion(candidates []string) (other string) {
	for _, text := range candidates {
		v := istioVersionIn(text)
		if strings.HasPrefix(v, "1.") {
			return v
		}
		if other == "" {
			other = v
		}
	}
	return other
}

// istiod returns the container that runs istiod. Helm, istioctl and Sail share
// one chart; vendors change its names or its labels, but seldom both.
func (d deployment) istiod(o object) (discovery container, isIstiod bool) {
	containers := d.Spec.Template.Spec.Containers
	for _, c := range containers {
		discovers := c.Name == "discovery" || slices.Contains(c.Args, "discovery")
		if discovers && pilotImage.MatchString(c.Image) || upstreamImage.MatchString(c.Image) {
			return c, true
		}
	}
	labelled := func(labels map[string]scalar) bool {
		return labels["app"] == "istiod" || labels["istio"] == "pilot" || labels["istio"] == "istiod"
	}
	i := slices.IndexFunc(containers, func(c container) bool { return c.Name == "discovery" || pilotImage.MatchString(c.Image) })
	if i >= 0 {
		discovery = containers[i]
	} else if len(containers) == 1 {
		discovery = containers[0]
	}
	named := o.Metadata.Name == "istiod" || strings.HasPrefix(o.Metadata.Name, "istiod-") && (i >= 0 || o.Metadata.Labels["istio.io/rev"] != "")
	return discovery, named || labelled(o.Metadata.Labels) || labelled(d.Spec.Template.Metadata.Labels)
}

func (d deployment) isRollingOut(o object) bool {
	status := d.Status
	return status.ObservedGeneration > 0 && (status.ObservedGeneration < o.Metadata.Generation || status.UpdatedReplicas < status.Replicas)
}

func (m *controlPlanes) versionOfOwner(o object) string {
	for _, owner := range o.Metadata.OwnerReferences {
		for _, istio := range m.found {
			if istio.Source == describe(owner.Kind, "", owner.Name) {
				return istio.Version
			}
		}
	}
	return ""
}

func imageTag(image string) string {
	image, _, _ = strings.Cut(image, "@")
	_, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return tag
}

// running is one version of Istio.
type running struct {
	text  string
	minor version.Minor
	// set holds that version, or its whole minor if the patch is unknown.
	set version.Set
}

func (r running) in(supported version.Set) bool { return !supported.Intersect(r.set).IsEmpty() }

// versions returns each known version once, oldest first.
func (m *controlPlanes) versions() []running {
	var all []running
	for _, istio := range m.found {
		v, err := version.Parse(istio.Version)
		if err != nil || slices.ContainsFunc(all, func(r running) bool { return r.text == istio.Version }) {
			continue
		}
		r := running{istio.Version, version.MinorOf(v), version.Of(v)}
		if r.text == r.minor.String() {
			r.set = r.minor.Set()
		}
		all = append(all, r)
	}
	slices.SortStableFunc(all, func(a, b running) int { return a.minor.Compare(b.minor) })
	return all
}
