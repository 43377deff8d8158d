// Package guard is "olmcompat guard" for an operator that is written in Go. It
// holds an upgrade under OLM v0 until the new release suits the cluster.
//
// It imports no Kubernetes library, so it raises none of an operator's. With
// controller-runtime:
//
//	g := &guard.Guard{Client: mgr.GetHTTPClient(), Host: mgr.GetConfig().Host}
//	err := errors.Join(mgr.Add(g), mgr.AddReadyzCheck("guard", g.Ready))
//
// The matrix then says guard: {runs: operator}, which gives each bundle its
// table and rights, and no container.
package guard

//go:generate go -C ../../test run ./guardcopy

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/pkg/guard/internal/guard"
	"github.com/olmcompat/olmcompat/pkg/guard/internal/kube"
)

// Guard is that of one operator.
type Guard struct {
	// Client is logged in to the API server at the URL Host.
	Client *http.Client
	Host   string
	// Log is the default one if nil.
	Log *slog.Logger
	// Namespace and CSV name the operator, if its pod is not to.
	Namespace, CSV string

	ready atomic.Bool
}

func (g *Guard) connect() (*kube.Live, error) {
	server, err := url.Parse(g.Host)
	return kube.NewLive(cmp.Or(g.Client, http.DefaultClient), server), err
}

func (g *Guard) operator() guard.Operator { return guard.Operator{Namespace: g.Namespace, CSV: g.CSV} }

// Start guards until the context ends, and then returns nil. It logs what
// fails, and tries again. Outside OLM v0 it does nothing.
func (g *Guard) Start(ctx context.Context) error {
	guard.Run(ctx, g.connect, g.operator(), cmp.Or(g.Log, slog.Default()))
	return nil
}

// NeedLeaderElection is false, since a pod has to be ready before it can lead. Several guards agree.
func (*Guard) NeedLeaderElection() bool { return false }

// Ready fails until OLM can see the guard's condition, and never after. Without
// it in the pod's readiness, the first upgrade after an install can pass unjudged.
func (g *Guard) Ready(request *http.Request) error {
	if g.ready.Load() {
		return nil
	}
	err := guard.Probe(request.Context(), g.connect, g.operator())
	g.ready.CompareAndSwap(false, err == nil)
	return err
}
