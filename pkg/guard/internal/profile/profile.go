// Code generated from the root module by go generate. DO NOT EDIT.

package profile

import "cmp"
import "context"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/axis"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/kube"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/kubectl"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/rulename"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/target"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "regexp"
import "slices"
import "strings"

type Instance struct {
	Version axis.Version

	Source string
}

type Sighting struct {
	Found []Instance

	Doubts []string

	Absent bool

	axis axis.Axis
}

func (p Profile) Findable() bool { return p.find != nil }

func (p Profile) Look(ctx context.Context, store kube.Store) Sighting {
	s := Sighting{axis: p.Axis}
	if p.find == nil {
		s.doubt("its row of axes in the matrix has no find")
	} else {
		p.find(ctx, store, &s)
	}
	return s
}

func (s *Sighting) Versions() []axis.Version {
	var all []axis.Version
	for _, instance := range s.Found {
		if !instance.Version.IsZero() {
			all = append(all, instance.Version)
		}
	}
	return axis.Sorted(all)
}

func (s *Sighting) doubt(format string, args ...any) {
	s.Doubts = append(s.Doubts, fmt.Sprintf(format, args...))
}

func (s *Sighting) doubtIfNone(sought string) {
	if s.Absent = len(s.Found) == 0 && len(s.Doubts) == 0; s.Absent {
		s.doubt("found no %s", sought)
	}
}

func (s *Sighting) add(source, text string) {
	v, err := s.axis.Parse(text)
	if s.Found = append(s.Found, Instance{v, source}); err != nil {
		s.doubt("%s shows no version", source)
	}
}

func (s *Sighting) list(ctx context.Context, store kube.Store, k kube.Kind, only kube.Filter) []kube.Object {
	objects, err := store.List(ctx, k, only)
	if err != nil {
		s.doubt("cannot list %ss: %v", k.Name, err)
	}
	return objects
}

func (s *Sighting) addField(ctx context.Context, store kube.Store, k kube.Kind, path string, optional bool) {
	for _, o := range s.list(ctx, store, k, kube.Filter{}) {
		if value, err := o.Field(path); err != nil {
			s.doubt("%v", err)
		} else if value != "" || !optional {
			s.add(o.String(), value)
		}
	}
}

func findDeclared(ctx context.Context, store kube.Store, s *Sighting) {
	find := s.axis.Find
	if find.Kind != "" {
		s.addField(ctx, store, kube.Kind{Group: find.Group, Name: find.Kind}, find.Field, false)
		s.doubtIfNone(find.Kind)
		return
	}
	for _, k := range []kube.Kind{deploymentKind, {Group: "apps", Name: "StatefulSet"}} {
		s.addWorkloads(ctx, store, k, func(_ kube.Object, w workload) (container, bool) {
			for _, c := range w.Spec.Template.Spec.Containers {
				if repository, _ := c.image(); strings.HasSuffix("/"+repository, "/"+find.Image) {
					return c, true
				}
			}
			return container{}, false
		}, func(_ kube.Object, _ workload, c container) string {
			_, tag := c.image()
			return tag
		})
	}
	s.doubtIfNone("Deployment or StatefulSet that runs " + find.Image)
}

var deploymentKind = kube.Kind{Group: "apps", Name: "Deployment"}

type workload struct {
	Spec struct {
		Replicas *int
		Template struct {
			Metadata struct{ Labels map[string]kube.Scalar }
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

func (c container) image() (repository, tag string) {
	image, _, _ := strings.Cut(c.Image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon], image[colon+1:]
	}
	return image, ""
}

func (s *Sighting) addWorkloads(ctx context.Context, store kube.Store, k kube.Kind,
	find func(kube.Object, workload) (container, bool), versionOf func(kube.Object, workload, container) string,
) {
	only := kube.Filter{Purpose: fmt.Sprint(s.axis), Keep: func(o kube.Object) bool {
		w, err := kube.Decode[workload](o)
		scaledAway := w.Spec.Replicas != nil && *w.Spec.Replicas == 0 && w.Status.Replicas == 0
		_, runs := find(o, w)
		return err != nil || runs && !scaledAway
	}}
	for _, o := range s.list(ctx, store, k, only) {
		w, err := kube.Decode[workload](o)
		if err != nil {
			s.doubt("%v", err)
			continue
		}
		c, _ := find(o, w)
		s.add(o.String(), versionOf(o, w, c))
		if status := w.Status; status.ObservedGeneration > 0 && (status.ObservedGeneration < o.Metadata.Generation || status.UpdatedReplicas < status.Replicas) {
			s.doubt("%s is rolling out, so its earlier version may still run", o)
		}
	}
}

const Istio = "istio"

const IstioNamespace = "istio-system"

const sailGroup = "sailoperator.io"

var sailKinds = []string{"IstioRevision", "Istio"}

func (p *Profile) forIstio() {
	p.Unsupported, p.Gap, p.Flag, p.Example = rulename.IstioUnsupported, rulename.IstioGap, "--istio", "1.30"
	p.Revisions, p.Namespace, p.Resource = true, IstioNamespace, "default"
	p.installers, p.kinds = []string{"sailoperator", "servicemeshoperator3"}, sailKinds
	p.find, p.upgrade = findIstio, upgradeIstio
}

var (
	pilotImage = regexp.MustCompile(`(?:^|[/-])(?:pilot|istiod)(?:-[^/]*)?(?:$|[:@][^/]*$)`)

	upstreamImage = regexp.MustCompile(`(?:^|/)istio(?:-release)?/pilot(?:$|[:@][^/]*$)`)
)

func findIstio(ctx context.Context, store kube.Store, s *Sighting) {
	for _, kind := range sailKinds {

		s.addField(ctx, store, kube.Kind{Group: sailGroup, Name: kind}, "spec.version", len(s.Found) > 0)
	}
	s.addWorkloads(ctx, store, deploymentKind, istiod, func(o kube.Object, d workload, discovery container) string {

		_, tag := discovery.image()
		candidates := []string{tag, s.versionOfOwner(o)}
		for _, label := range []string{"app.kubernetes.io/version", "operator.istio.io/version"} {
			candidates = append(candidates, string(d.Spec.Template.Metadata.Labels[label]), string(o.Metadata.Labels[label]))
		}
		return s.firstIstioVersion(append(candidates, strings.TrimPrefix(string(o.Metadata.Labels["helm.sh/chart"]), "istiod-")))
	})
	s.doubtIfNone("istiod Deployment and no Istio of Sail's")
}

func (s *Sighting) firstIstioVersion(candidates []string) (other string) {
	for _, text := range candidates {
		v, _ := s.axis.Parse(text)
		if v.Minor().Major == 1 {
			return text
		}
		other = cmp.Or(other, v.String())
	}
	return other
}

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
	i := slices.IndexFunc(containers, func(c container) bool { return c.Name == "discovery" || pilotImage.MatchString(c.Image) })
	if i >= 0 {
		discovery = containers[i]
	} else if len(containers) == 1 {
		discovery = containers[0]
	}
	named := o.Metadata.Name == "istiod" || strings.HasPrefix(o.Metadata.Name, "istiod-") && (i >= 0 || o.Metadata.Labels["istio.io/rev"] != "")
	return discovery, named || labelled(o.Metadata.Labels) || labelled(d.Spec.Template.Metadata.Labels)
}

func (s *Sighting) versionOfOwner(o kube.Object) string {
	for _, owner := range o.Metadata.OwnerReferences {
		for _, istio := range s.Found {
			if istio.Source == kube.Describe(owner.Kind, "", owner.Name) {
				return istio.Version.String()
			}
		}
	}
	return ""
}

const AgentLag = 1

const (
	restartWorkloads = "Restart the workloads and gateways, so that their proxies are upgraded too."
	leaveRevision    = "Move every workload, gateway and revision tag to the new revision, and restart the workloads. Point any ztunnel at it too, without changing its version."
)

func upgradeIstio(u Upgrade) []kubectl.Task {
	istiod := kubectl.In("", "get", "deployments", "--all-namespaces", "-l", "app=istiod", "-o", "wide")
	const how = "with the tool and settings that installed it (istioctl, Helm or the Sail operator)"
	var tasks []kubectl.Task
	if u.To.Minor().Minor > u.From.Minor().Minor+AgentLag {
		tasks = append(tasks, kubectl.Do("This step skips a minor, which Istio's CNI agent and ztunnel cannot. If this lists istio-cni-node or ztunnel, stop, and go one minor at a time, as the InPlace strategy does.",
			kubectl.In("", "get", "daemonsets", "--all-namespaces")))
	}
	if u.Revisions {
		tasks = append(tasks,
			kubectl.Task{Text: fmt.Sprintf("Install the control plane of Istio %s as a new revision, %s.", u.To, how)},
			kubectl.Task{Text: leaveRevision},
			kubectl.Do(fmt.Sprintf("Remove the revision of %s. Go on only when this no longer lists it: the operator must support both until then.", u.From), istiod))
	} else {
		tasks = append(tasks,
			kubectl.Do(fmt.Sprintf("Upgrade Istio's control plane %s. Wait until istiod is ready and its image is of %s.", how, u.To), istiod),
			kubectl.Task{Text: restartWorkloads})
	}
	return append(tasks, kubectl.Task{Text: fmt.Sprintf("Only then upgrade the CNI agent and after it ztunnel, if you run them, to %s.", u.To)})
}

const (
	Kubernetes = "kubernetes"
	OpenShift  = "openshift"
)

func Platforms() []axis.Axis { return []axis.Axis{Builtin(Kubernetes), Builtin(OpenShift)} }

func IsPlatform(name string) bool { return name == Kubernetes || name == OpenShift }

var lastOpenShifts = []version.Minor{{Major: 4, Minor: 22}}

func Implied(with axis.With) axis.With {
	kubernetes, known := target.KubernetesUnder(with[OpenShift].Minor())
	if !known {
		return with
	}
	return axis.With{Kubernetes: axis.OfMinor(kubernetes)}.And(with)
}

func findKubernetes(ctx context.Context, store kube.Store, s *Sighting) {
	if server, isLive := store.(kube.Server); isLive {
		if text, err := server.Version(ctx); err != nil {
			s.doubt("cannot read the server's version: %v", err)
		} else {
			s.add("the API server", text)
		}
		return
	}
	s.addField(ctx, store, kube.Kind{Name: "Node"}, "status.nodeInfo.kubeletVersion", false)
	if len(s.Found) > 0 {
		return
	}
	for _, openshift := range Of(Builtin(OpenShift)).Look(ctx, store).Found {
		s.add(openshift.Source, Implied(axis.With{OpenShift: openshift.Version})[Kubernetes].String())
	}
	s.doubtIfNone("Node or ClusterVersion in the dump")
}

func findOpenShift(ctx context.Context, store kube.Store, s *Sighting) {
	for _, o := range s.list(ctx, store, kube.Kind{Group: "config.openshift.io", Name: "ClusterVersion"}, kube.Filter{}) {
		fields, err := kube.Decode[struct {
			Status struct {
				Desired struct{ Version kube.Scalar }
				History []struct{ State, Version kube.Scalar }
			}
		}](o)
		if err != nil {
			s.doubt("%v", err)
			continue
		}
		s.add(o.String(), string(fields.Status.Desired.Version))
		for _, update := range fields.Status.History {
			if update.Version != fields.Status.Desired.Version {
				s.add(o.String(), string(update.Version))
			}
			if update.State == "Completed" {
				break
			}
		}
	}
}

func upgradeKubernetes(u Upgrade) []kubectl.Task {
	return []kubectl.Task{kubectl.Do(
		fmt.Sprintf("Upgrade the cluster with the tool that made it. Go on only when the server and every node show %s.", u.To),
		kubectl.In("", "version"), kubectl.In("", "get", "nodes"),
	)}
}

func upgradeOpenShift(u Upgrade) []kubectl.Task {
	return []kubectl.Task{kubectl.Do(
		fmt.Sprintf("Upgrade the cluster, in its console or with oc adm upgrade. Go on only when this shows %s and no longer Progressing, and the CatalogSource serves the catalog for it.", u.To),
		kubectl.In("", "get", "clusterversion/version"),
	)}
}

type Profile struct {
	axis.Axis

	Unsupported, Gap string

	Flag string

	Revisions bool

	Namespace, Resource string

	Example string

	installers, kinds []string
	find              func(context.Context, kube.Store, *Sighting)
	upgrade           func(Upgrade) []kubectl.Task

	lastMinors []version.Minor
}

func Builtin(name string) axis.Axis {
	return axis.Axis{Name: name, Title: cmp.Or(titles[name], name), By: axis.Minor, Step: 1}
}

var titles = map[string]string{Istio: "Istio", Kubernetes: "Kubernetes", OpenShift: "OpenShift"}

func Of(a axis.Axis) Profile {
	p := Profile{
		Axis: a, Unsupported: rulename.OperandUnsupported, Gap: rulename.OperandGap, Flag: "--with " + a.Name + "=VERSION",
		Example: map[axis.Grain]string{axis.Minor: "1.0", axis.Major: "1"}[a.By],
	}
	switch a.Name {
	case Istio:
		p.forIstio()
	case Kubernetes:
		p.find, p.upgrade = findKubernetes, upgradeKubernetes
	case OpenShift:
		p.find, p.upgrade, p.lastMinors = findOpenShift, upgradeOpenShift, lastOpenShifts
	}
	if a.Find != (axis.Finder{}) {
		p.find = findDeclared
	}
	return p
}

func (p Profile) IsInstaller(pkg string, kinds ...string) bool {
	return slices.Contains(p.installers, pkg) || slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(p.kinds, kind) })
}

type Upgrade struct {
	From, To axis.Version

	Revisions bool
}
