package profile

import (
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// Instance is one version that runs, or that a resource asks for.
type Instance struct {
	// Version is zero if it is unknown.
	Version axis.Version
	// Source names the object that shows it.
	Source string
}

// Observation holds every instance of an axis in a cluster.
type Observation struct {
	Found []Instance
	// Unknowns holds the reasons why some other version may be running too.
	Unknowns []string
	// Absent is true if everything could be read and no instance was found. Unknowns then says only that.
	Absent bool

	axis axis.Axis
}

// Findable reports whether there is a way to find the axis's versions in a cluster.
func (p Profile) Findable() bool { return p.find != nil }

// Observe finds the versions that a cluster runs. Whatever it cannot read goes into the result's Unknowns.
func (p Profile) Observe(ctx context.Context, store kube.Store) Observation {
	obs := Observation{axis: p.Axis}
	if p.find == nil {
		obs.addUnknown("the matrix does not say where its version shows (the key find in axes)")
	} else {
		p.find(ctx, store, &obs)
	}
	return obs
}

// Versions returns each known version once, oldest first.
func (obs *Observation) Versions() []axis.Version {
	var all []axis.Version
	for _, instance := range obs.Found {
		if !instance.Version.IsZero() {
			all = append(all, instance.Version)
		}
	}
	return axis.Sorted(all)
}

func (obs *Observation) addUnknown(format string, args ...any) {
	obs.Unknowns = append(obs.Unknowns, fmt.Sprintf(format, args...))
}

// noteIfAbsent ends a search. If that found nothing, it records what was looked for.
func (obs *Observation) noteIfAbsent(sought string) {
	obs.Absent = len(obs.Found) == 0 && len(obs.Unknowns) == 0
	if obs.Absent {
		obs.addUnknown("found no %s", sought)
	}
}

// add records an instance. If the text is not a version, the instance's version is unknown.
func (obs *Observation) add(source, text string) {
	v, err := obs.axis.Parse(text)
	obs.Found = append(obs.Found, Instance{v, source})
	if err != nil {
		obs.addUnknown("%s shows no version", source)
	}
}

// list lists a kind, and records a failure as an unknown.
func (obs *Observation) list(ctx context.Context, store kube.Store, k kube.Kind, filter kube.Filter) []kube.Object {
	objects, err := store.List(ctx, k, filter)
	if err != nil {
		obs.addUnknown("cannot list %ss: %v", k.Name, err)
	}
	if obs.axis.Name == axis.Istio {
		return slices.DeleteFunc(slices.Clone(objects), isOpenShiftsOwnIstio)
	}
	return objects
}

// addField records the version in a field of each object of a kind. If the field is optional, an object
// that leaves it unset is skipped.
func (obs *Observation) addField(ctx context.Context, store kube.Store, k kube.Kind, path string, optional bool) {
	for _, o := range obs.list(ctx, store, k, kube.Filter{Fields: []string{path}}) {
		value, err := o.Field(path)
		if err != nil {
			obs.addUnknown("%v", err)
		} else if value != "" || !optional {
			obs.add(o.String(), value)
		}
	}
}

// findDeclared looks where the axis's "find" in the matrix says: in a field of some kind, or in the tag of an image.
func findDeclared(ctx context.Context, store kube.Store, obs *Observation) {
	find := obs.axis.Find
	if find.Kind != "" {
		obs.addField(ctx, store, kube.Kind{Group: find.Group, Name: find.Kind}, find.Field, false)
		obs.noteIfAbsent(find.Kind)
		return
	}
	runsImage := func(w workload) (container, bool) { return w.containerWithImage(find.Image) }
	imageTag := func(_ workload, c container) string { return c.tag() }
	obs.addWorkloads(ctx, store, deploymentKind, runsImage, imageTag)
	obs.addWorkloads(ctx, store, statefulSetKind, runsImage, imageTag)
	obs.noteIfAbsent("Deployment or StatefulSet that runs " + find.Image)
}
