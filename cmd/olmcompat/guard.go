package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/lategc"
)

func newGuard() *cobra.Command {
	var operator guard.Operator
	var kubeconfig string
	var probe bool
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Hold an operator's upgrade until the new release suits the cluster",
		Long: `Hold an operator's upgrade under OLM v0 until the new release suits the cluster.

This runs in a Deployment that sync and release add to a bundle if the matrix has
guard. It keeps a marker that makes OLM pass over the releases which have dropped
what runs, and sets the operator's Upgradeable condition as a backstop. No failure
ends it, and outside OLM v0 it does nothing.`,
		Example: `  olmcompat guard --namespace operators --csv meshlens.v2.0.0`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			lategc.Cancel()
			connect := func() (*kube.Client, error) { return kube.Connect(kubeconfig, "") }
			if !probe {
				guard.Run(cmd.Context(), connect, operator, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
				return nil
			}
			if err := guard.Probe(cmd.Context(), connect, operator); err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), err)
				return errNo
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "the kubeconfig, if not that of the pod or of kubectl")
	flags.StringVar(&operator.Namespace, "namespace", "",
		"the operator's namespace (default: $POD_NAMESPACE, or the pod's)")
	flags.StringVar(&operator.CSV, "csv", "", "the `NAME` of the CSV that runs (default: $OPERATOR_CONDITION_NAME)")
	flags.BoolVar(&probe, "probe", false, "only look, and exit 1 unless OLM can see the guard's condition")
	return cmd
}
