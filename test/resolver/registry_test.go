package resolver

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"

	olmregistry "github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Cleanup(func())
	Context() context.Context
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
}

// servedCatalog is a catalog behind the gRPC server that opm serve runs.
type servedCatalog struct{ client client.Interface }

// serve returns an error for a catalog that opm refuses.
func serve(t tester, catalog fs.FS) (servedCatalog, error) {
	t.Helper()
	dir, err := os.MkdirTemp("", "olmcompat-registry-")
	must(t, err)
	store, err := cache.New(dir, cache.WithFormat(cache.FormatJSON))
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(store.Close(), os.RemoveAll(dir))) })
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

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
