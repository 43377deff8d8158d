package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/registry"
)

var (
	deploymentKind  = kube.Kind{Group: "apps", Name: "Deployment"}
	statefulSetKind = kube.Kind{Group: "apps", Name: "StatefulSet"}
)

// workload is a Deployment or a StatefulSet.
type workload struct {
	object kube.Object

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

func (c container) tag() string { return registry.Split(c.Image).Tag }

func decodeWorkload(o kube.Object) (workload, error) {
	w, err := kube.Decode[workload](o)
	w.object = o
	return w, err
}

// containerWithImage returns the first container whose image's repository ends with the given path.
func (w workload) containerWithImage(path string) (container, bool) {
	for _, c := range w.Spec.Template.Spec.Containers {
		if strings.HasSuffix("/"+registry.Split(c.Image).Repository, "/"+path) {
			return c, true
		}
	}
	return container{}, false
}

func (w workload) isScaledToZero() bool {
	return w.Spec.Replicas != nil && *w.Spec.Replicas == 0 && w.Status.Replicas == 0
}

// isRollingOut reports whether pods of an earlier template may remain. A workload without a status is taken as settled.
func (w workload) isRollingOut() bool {
	status := w.Status
	if status.ObservedGeneration <= 0 {
		return false
	}
	return status.ObservedGeneration < w.object.Metadata.Generation || status.UpdatedReplicas < status.Replicas
}

// addWorkloads records the version of each workload in which match finds the axis's container.
// A store that watches goes on calling match afterwards, so match must not use the observation.
func (obs *Observation) addWorkloads(
	ctx context.Context, store kube.Store, k kube.Kind,
	match func(workload) (container, bool), versionOf func(workload, container) string,
) {
	keep := func(o kube.Object) bool {
		w, err := decodeWorkload(o)
		if err != nil {
			return true // so that it is reported below
		}
		_, matches := match(w)
		return matches && !w.isScaledToZero()
	}
	for _, o := range obs.list(ctx, store, k, kube.Filter{Key: fmt.Sprint(obs.axis), Keep: keep}) {
		w, err := decodeWorkload(o)
		if err != nil {
			obs.addUnknown("%v", err)
			continue
		}
		c, _ := match(w)
		obs.add(o.String(), versionOf(w, c))
		if w.isRollingOut() {
			obs.addUnknown("%s is rolling out, so its earlier version may still run", o)
		}
	}
}
