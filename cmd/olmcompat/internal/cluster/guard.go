package cluster

import (
	"context"
	"log/slog"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
)

// Guard holds an operator's upgrade until the new release suits the cluster.
// In the operator's pod, the zero value is fine. An operator that is written
// in Go imports the module pkg/guard instead, which needs no Kubernetes library.
type Guard struct {
	// Kubeconfig is as for [Connect].
	Kubeconfig string
	// Namespace and CSV name the operator that runs.
	Namespace, CSV string
}

func (g Guard) connect() (*kube.Live, error) { return connect(g.Kubeconfig, "") }

// Run returns only when the context ends. It logs what fails, and tries again.
func (g Guard) Run(ctx context.Context, log *slog.Logger) {
	guard.Run(ctx, g.connect, guard.Operator{Namespace: g.Namespace, CSV: g.CSV}, log)
}

// Probe fails until OLM can see the guard's condition.
func (g Guard) Probe(ctx context.Context) error {
	return guard.Probe(ctx, g.connect, guard.Operator{Namespace: g.Namespace, CSV: g.CSV})
}
