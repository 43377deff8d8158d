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
		Short: "Hold an operator's upgrade until the new release supports the cluster",
		Long: `Hold an operator's upgrade until the new release supports what runs in the cluster. You do not
run this yourself: if the matrix has the key guard, sync and release add a Deployment to the
bundle that does.

The guard keeps an empty CSV, its marker, which makes OLM pass over the releases that do not
support the cluster. In case OLM starts such an upgrade anyway, it also keeps the operator's
Upgradeable condition false until it has checked the new release. It works only under OLM v0,
and otherwise does nothing.

Exit status: the guard runs until it is stopped, and after a failure it logs the cause and tries
again. With --probe, 0 if OLM can see the guard's condition, and 1 if not.`,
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
	flags.StringVar(&kubeconfig, "kubeconfig", "",
		"the kubeconfig `FILE` (default: the one that kubectl uses, or in a pod its service account)")
	flags.StringVar(&operator.Namespace, "namespace", "",
		"the `NAME` of the operator's namespace (default: $POD_NAMESPACE, or the pod's)")
	flags.StringVar(&operator.CSV, "csv", "", "the `NAME` of the CSV that runs (default: $OPERATOR_CONDITION_NAME)")
	flags.BoolVar(&probe, "probe", false,
		"only check that the guard's condition is set, as the pod's startup probe does")
	return cmd
}
