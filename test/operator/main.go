// Command operator is a small operator for the example's MeshLens resource. It
// shows how to use pkg/selector: one release runs any stream that it ships, and
// a bad spec.version becomes a status condition instead of an outage.
package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/olmcompat/olmcompat/pkg/selector"
)

func main() {
	streams := flag.String("streams", "streams.json", "this release's table, as olmcompat sync writes it")
	istio := flag.String("istio", "", "the mesh's Istio version; without it, compatibility is not checked")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(*streams, *istio); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(streamsFile, istio string) error {
	data, err := os.ReadFile(streamsFile)
	if err != nil {
		return err
	}
	streams, err := selector.Parse(data)
	if err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	addMeshLens(scheme)
	if err := appsv1.AddToScheme(scheme); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).For(&MeshLens{}).Owns(&appsv1.Deployment{}).
		Complete(&reconciler{Client: manager.GetClient(), streams: streams, istio: istio})
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
