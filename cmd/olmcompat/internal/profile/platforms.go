package profile

import (
	"context"
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// lastOpenShiftMinors holds the last minor version of each major one, so that a plan to OpenShift 5
// passes through every 4.x.
var lastOpenShiftMinors = []version.Minor{{Major: 4, Minor: 22}}

var clusterVersionKind = kube.Kind{Group: "config.openshift.io", Name: "ClusterVersion"}

// clusterVersion is OpenShift's record of its own version. The newest update is first in the history.
type clusterVersion struct {
	Status struct {
		Desired struct{ Version kube.Scalar }
		History []struct{ State, Version kube.Scalar }
	}
}

// findKubernetes asks the API server for its version. In a dump it goes by the Nodes, or else by the OpenShift version.
func findKubernetes(ctx context.Context, store kube.Store, obs *Observation) {
	if server, isLive := store.(kube.Server); isLive {
		text, err := server.ServerVersion(ctx)
		if err != nil {
			obs.addUnknown("cannot read the server's version: %v", err)
			return
		}
		obs.add("the API server", text)
		return
	}
	obs.addField(ctx, store, kube.Kind{Name: "Node"}, "status.nodeInfo.kubeletVersion", false)
	if len(obs.Found) > 0 {
		return
	}
	for _, openshift := range Of(axis.Builtin(axis.OpenShift)).Observe(ctx, store).Found {
		obs.add(openshift.Source, platform.OpenShift(openshift.Version.Minor()).Kubernetes.String())
	}
	obs.noteIfAbsent("Node or ClusterVersion in the dump")
}

// findOpenShift reads the ClusterVersion. During an upgrade it finds the old version as well as the new.
// On any other Kubernetes it finds nothing, and that is not an unknown.
func findOpenShift(ctx context.Context, store kube.Store, obs *Observation) {
	for _, o := range obs.list(ctx, store, clusterVersionKind, kube.Filter{}) {
		cv, err := kube.Decode[clusterVersion](o)
		if err != nil {
			obs.addUnknown("%v", err)
			continue
		}
		obs.add(o.String(), string(cv.Status.Desired.Version))
		for _, update := range cv.Status.History {
			if update.Version != cv.Status.Desired.Version {
				obs.add(o.String(), string(update.Version))
			}
			if update.State == "Completed" {
				break
			}
		}
	}
}

func upgradeKubernetes(u Upgrade) []kubectl.Task {
	text := "Upgrade the cluster with the tool that made it. " +
		fmt.Sprintf("Go on only when the server and every node show %s.", u.To)
	return []kubectl.Task{kubectl.NewTask(text, kubectl.Command("", "version"), kubectl.Command("", "get", "nodes"))}
}

func upgradeOpenShift(u Upgrade) []kubectl.Task {
	text := "Upgrade the cluster, in its console or with oc adm upgrade. " +
		fmt.Sprintf("Go on only when this shows %s and no longer Progressing, ", u.To) +
		"and the CatalogSource serves the catalog for it."
	return []kubectl.Task{kubectl.NewTask(text, kubectl.Command("", "get", "clusterversion/version"))}
}
