package resolver

import (
	"io/fs"
	"net"
	"testing"

	olmregistry "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
)

// servedCatalog is a catalog behind the gRPC server that opm serve runs.
type servedCatalog struct{ client client.Interface }

// serve returns an error for a catalog that opm refuses.
func serve(t *testing.T, catalog fs.FS) (servedCatalog, error) {
	t.Helper()
	store, err := cache.New(t.TempDir(), cache.WithFormat(cache.FormatJSON))
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	if err := cache.LoadOrRebuild(t.Context(), store, catalog); err != nil {
		return servedCatalog{}, err
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	rpc := grpc.NewServer()
	api.RegisterRegistryServer(rpc, server.NewRegistryServer(store))
	go func() { _ = rpc.Serve(listener) }()
	t.Cleanup(rpc.Stop)

	dialled, err := client.NewClient(listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { must(t, dialled.Close()) })
	return servedCatalog{dialled}, nil
}

func (c servedCatalog) ClientsForNamespaces(...string) map[olmregistry.CatalogKey]client.Interface {
	return map[olmregistry.CatalogKey]client.Interface{{Name: sourceName, Namespace: namespace}: c.client}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
