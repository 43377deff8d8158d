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

// lastOpenShifts lets a plan to OpenShift 5 pass through every 4.x.
var lastOpenShifts = []version.Minor{{Major: 4, Minor: 22}}

// findKubernetes asks the server or, in a dump, the nodes.
func findKubernetes(ctx context.Context, store kube.Store, s *Observation) {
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
	for _, openshift := range Of(axis.Builtin(axis.OpenShift)).Look(ctx, store).Found {
		s.add(openshift.Source, platform.OpenShift(openshift.Version.Minor()).Kubernetes.String())
	}
	s.doubtIfNone("Node or ClusterVersion in the dump")
}

// findOpenShift finds nothing, and has no doubt, on any other Kubernetes.
// During an upgrade it finds both ends.
func findOpenShift(ctx context.Context, store kube.Store, s *Observation) {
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
	return []kubectl.Task{
		kubectl.Do(
			fmt.Sprintf(
				"Upgrade the cluster with the tool that made it. Go on only when the server and every node show %s.",
				u.To,
			),
			kubectl.In("", "version"),
			kubectl.In("", "get", "nodes"),
		),
	}
}

func upgradeOpenShift(u Upgrade) []kubectl.Task {
	return []kubectl.Task{
		kubectl.Do(
			fmt.Sprintf(
				"Upgrade the cluster, in its console or with oc adm upgrade. Go on only when this shows %s and no longer Progressing, and the CatalogSource serves the catalog for it.",
				u.To,
			),
			kubectl.In("", "get", "clusterversion/version"),
		),
	}
}
