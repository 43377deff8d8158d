package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/plan"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type planOptions struct {
	request                  plan.Request
	cluster                  plan.Cluster
	operator, target, format string
}

func newPlan() *cobra.Command {
	o := planOptions{request: plan.Request{Strategy: plan.InPlace}, cluster: plan.Cluster{OLM: graph.V0}, format: "text"}
	cmd := &cobra.Command{
		Use:   "plan [MATRIX] --operator VERSION --istio VERSION --to-istio VERSION",
		Short: "Plan an upgrade of the operator and Istio together",
		Long: `Print the shortest route to an Istio version on which every state is supported,
as a runbook. Where there is none, print the route with the fewest unsupported
states, and exit with status 1. Nothing is read from or done to a cluster.`,
		Example: `  olmcompat plan --operator 1.87.0 --istio 1.22 --to-istio 1.30
  olmcompat plan --operator 2.5.0 --version v2.4 --channel stable --istio 1.23 --to-istio 1.26
  olmcompat plan compat/sailoperator.yaml --operator 1.25.2 --istio 1.23 --to-istio 1.30 --strategy RevisionBased --olm v1`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.operator, "operator", "", "the installed release")
	flags.StringVar(&o.request.Istio, "istio", "", "the Istio version that runs now")
	flags.StringVar(&o.request.ToIstio, "to-istio", "", "the Istio version to reach")
	flags.StringVar(&o.request.Stream, "version", "", "the value of spec.version, if it is set")
	flags.StringVar(&o.request.Channel, "channel", "", "the channel followed (default: the Istio channel that holds the release, else the default channel)")
	choiceFlag(cmd, &o.request.Strategy, "strategy", "how Istio is upgraded: one minor at a time, or up to two", plan.InPlace, plan.RevisionBased)
	choiceFlag(cmd, &o.cluster.OLM, "olm", "the OLM that the commands are for", graph.V0, graph.V1)
	choiceFlag(cmd, &o.format, "format", "the output's format", "text", "markdown", "json")
	targetFlag(cmd, &o.target)
	clusterNameFlags(cmd, &o.cluster)
	requireFlags(cmd, "operator", "istio", "to-istio")
	return cmd
}

func clusterNameFlags(cmd *cobra.Command, c *plan.Cluster) {
	flags := cmd.Flags()
	flags.StringVar(&c.Name, "name", "", "the name of the Subscription or ClusterExtension (default: the package)")
	flags.StringVarP(&c.Namespace, "namespace", "n", "", "the operator's namespace (default: the package)")
	flags.StringVar(&c.Resource, "resource", "", `the name of the resource that has spec.version (default: the package, or "default" for an Istio)`)
	flags.StringVar(&c.ResourceNamespace, "resource-namespace", plan.DefaultResourceNamespace, "that resource's namespace")
}

func (o *planOptions) run(cmd *cobra.Command, args []string) (err error) {
	if o.request.Operator, err = version.Parse(o.operator); err != nil {
		return fmt.Errorf("--operator: %w", err)
	}
	project, built, err := buildTarget(cmd, args, o.target)
	if err != nil {
		return err
	}
	planner, err := plan.New(project.Matrix, built)
	if err != nil {
		return err
	}
	route, err := planner.Plan(o.request)
	if err != nil {
		return err
	}
	if err := o.print(cmd, route); err != nil || route.Safe {
		return err
	}
	return errNo
}

func (o *planOptions) print(cmd *cobra.Command, route *plan.Plan) error {
	book, err := route.Runbook(o.cluster)
	switch {
	case err != nil:
	case o.format == "json":
		err = printJSON(cmd, route)
	case o.format == "markdown":
		_, err = io.WriteString(cmd.OutOrStdout(), book.Markdown())
	default:
		_, err = io.WriteString(cmd.OutOrStdout(), book.Text())
	}
	return err
}
