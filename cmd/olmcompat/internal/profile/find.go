package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// Instance is one version that runs, or has been asked for.
type Instance struct {
	// Version is zero if it is unknown.
	Version axis.Version
	// Source names the object that tells of it.
	Source string
}

// Observation is every instance of an axis in a cluster.
type Observation struct {
	Found []Instance
	// Unknowns are the reasons why some other version may be running.
	Unknowns []string
	// Absent says that all could be read, and that the one doubt is that none was found.
	Absent bool

	axis axis.Axis
}

// Findable reports whether a cluster can be asked for the axis's version.
func (p Profile) Findable() bool { return p.find != nil }

// Look finds the versions that a cluster runs.
func (p Profile) Look(ctx context.Context, store kube.Store) Observation {
	s := Observation{axis: p.Axis}
	if p.find == nil {
		s.doubt("its row of axes in the matrix has no find")
	} else {
		p.find(ctx, store, &s)
	}
	return s
}

// Versions returns each known version once, oldest first.
func (s *Observation) Versions() []axis.Version {
	var all []axis.Version
	for _, instance := range s.Found {
		if !instance.Version.IsZero() {
			all = append(all, instance.Version)
		}
	}
	return axis.Sorted(all)
}

func (s *Observation) doubt(format string, args ...any) {
	s.Unknowns = append(s.Unknowns, fmt.Sprintf(format, args...))
}

func (s *Observation) doubtIfNone(sought string) {
	if s.Absent = len(s.Found) == 0 && len(s.Unknowns) == 0; s.Absent {
		s.doubt("found no %s", sought)
	}
}

func (s *Observation) add(source, text string) {
	v, err := s.axis.Parse(text)
	if s.Found = append(s.Found, Instance{v, source}); err != nil {
		s.doubt("%s shows no version", source)
	}
}

func (s *Observation) list(ctx context.Context, store kube.Store, k kube.Kind, only kube.Filter) []kube.Object {
	objects, err := store.List(ctx, k, only)
	if err != nil {
		s.doubt("cannot list %ss: %v", k.Name, err)
	}
	return objects
}

// addField adds a field of each object of a kind.
func (s *Observation) addField(ctx context.Context, store kube.Store, k kube.Kind, path string, optional bool) {
	for _, o := range s.list(ctx, store, k, kube.Filter{}) {
		if value, err := o.Field(path); err != nil {
			s.doubt("%v", err)
		} else if value != "" || !optional {
			s.add(o.String(), value)
		}
	}
}

// findDeclared goes by the axis's own finder.
func findDeclared(ctx context.Context, store kube.Store, s *Observation) {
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

// workload is a Deployment or a StatefulSet.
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

// addWorkloads adds the version of each workload that runs the axis. A store may call find at any later time.
func (s *Observation) addWorkloads(ctx context.Context, store kube.Store, k kube.Kind,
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
		if status := w.Status; status.ObservedGeneration > 0 &&
			(status.ObservedGeneration < o.Metadata.Generation || status.UpdatedReplicas < status.Replicas) {
			s.doubt("%s is rolling out, so its earlier version may still run", o)
		}
	}
}
