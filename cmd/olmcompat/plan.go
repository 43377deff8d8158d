package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type planOptions struct {
	request                  plan.Request
	cluster                  plan.Cluster
	operator, target, format string
	with, to                 map[string][]string
	// istio and toIstio are short for an entry of with and of to.
	istio, toIstio string
}

func newPlan() *cobra.Command {
	o := planOptions{request: plan.Request{Strategy: plan.InPlace, OLM: graph.V0}, format: "text"}
	cmd := &cobra.Command{
		Use:   "plan [MATRIX] --operator VERSION --with NAME=VERSION... --to NAME=VERSION...",
		Short: "Plan an upgrade of the operator together with its operand and platform",
		Long: `Print the shortest route to the versions in --to on which every step is safe,
as a runbook. Where there is none, print the route that comes closest, and exit
with status 1. Nothing is read from or done to a cluster.`,
		Example: `  olmcompat plan --operator 1.87.0 --with istio=1.22 --to istio=1.30
  olmcompat plan --operator 1.87.0 --with istio=1.22 --to istio=1.30 --to operator=latest
  olmcompat plan --operator 0.45.0 --with kafka=3.8 --with openshift=4.16 --to kafka=4.0 --to openshift=4.18
  olmcompat plan compat/sailoperator.yaml --operator 1.25.2 --istio 1.23 --to-istio 1.30 --strategy RevisionBased --olm v1`,
		Args: cobra.MaximumNArgs(1),
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.operator, "operator", "", "the installed release")
	versionsVar(cmd, &o.with, "with", "a version that runs now; may be repeated")
	versionsVar(cmd, &o.to, "to", "a version to reach, or operator=RELEASE or operator=latest; may be repeated")
	flags.StringVar(&o.istio, "istio", "", "short for --with istio=`VERSION`")
	flags.StringVar(&o.toIstio, "to-istio", "", "short for --to istio=`VERSION`")
	flags.StringVar(&o.request.Stream, "version", "", "the stream, if one is chosen")
	flags.StringVar(&o.request.Channel, "channel", "",
		"the channel followed (default: the operand's channel that holds the release, else the default channel)")
	choiceFlag(cmd, &o.request.Strategy, "strategy",
		"how Istio is upgraded: in place, or as a new revision beside the old", plan.InPlace, plan.RevisionBased)
	choiceFlag(cmd, &o.request.OLM, "olm", "the OLM that the cluster runs", graph.V0, graph.V1)
	choiceFlag(cmd, &o.format, "format", "the output's format", "text", "markdown", "json")
	targetFlag(cmd, &o.target)
	clusterNameFlags(cmd, &o.cluster)
	requireFlags(cmd, "operator")
	cmd.MarkFlagsOneRequired("to", "to-istio")
	return cmd
}

// clusterNameFlags adds the flags that name the objects in a runbook's commands.
func clusterNameFlags(cmd *cobra.Command, c *plan.Cluster) {
	flags := cmd.Flags()
	flags.StringVar(&c.Name, "name", "", "the name of the Subscription or ClusterExtension (default: the package)")
	flags.StringVarP(&c.Namespace, "namespace", "n", "", "the operator's namespace (default: the package)")
	flags.StringVar(&c.Resource, "resource", "",
		`the name of the resource that picks the stream (default: the package, or "default" for an Istio)`)
	flags.StringVar(&c.ResourceNamespace, "resource-namespace", "",
		"that resource's namespace (default: the operator's, or "+plan.DefaultResourceNamespace+" for Istio)")
}

func (o *planOptions) run(cmd *cobra.Command, args []string) (err error) {
	if o.request.Operator, err = version.Parse(o.operator); err != nil {
		return fmt.Errorf("--operator: %w", err)
	}
	with, err := single("with", o.with)
	if err != nil {
		return err
	}
	to, err := single("to", o.to)
	if err != nil {
		return err
	}
	if o.request.ToOperator, err = parseReleaseGoal(to[matrix.OperatorKey]); err != nil {
		return fmt.Errorf("--to %s: %w", matrix.OperatorKey, err)
	}
	delete(to, matrix.OperatorKey)
	m, err := loadMatrix(args)
	if err != nil {
		return err
	}
	project, err := loadForEdges(cmd, m)
	if err != nil {
		return err
	}
	built, err := project.BuildTarget(o.target)
	if err != nil {
		return err
	}
	m = project.Matrix
	planner, err := plan.New(plan.Config{Matrix: m, Catalog: built, Project: project, TargetNamed: o.target != ""})
	if err != nil {
		return err
	}
	if o.request.With, err = m.ParseVersions(with, map[string]string{axis.Istio: o.istio}); err != nil {
		return fmt.Errorf("the version to start from: %w", err)
	}
	if o.request.To, err = m.ParseVersions(to, map[string]string{axis.Istio: o.toIstio}); err != nil {
		return fmt.Errorf("the version to go to: %w", err)
	}
	route, err := planner.Plan(o.request)
	if err != nil {
		return err
	}
	printChosenTarget(cmd, o.target, route.Target)
	if err := o.print(cmd, route); err != nil {
		return err
	}
	if !route.Safe {
		return errNo
	}
	return nil
}

// parseReleaseGoal returns the releases of which a plan should reach the newest. It returns none for "".
func parseReleaseGoal(text string) (version.Set, error) {
	switch {
	case text == "":
		return version.Set{}, nil
	case strings.EqualFold(text, "latest"):
		return version.All(), nil
	}
	return version.ParseSet(text)
}

func (o *planOptions) print(cmd *cobra.Command, route *plan.Plan) error {
	book, err := route.Runbook(o.cluster)
	if err != nil {
		return err
	}
	switch o.format {
	case "json":
		err = printJSON(cmd, route.JSON())
	case "markdown":
		_, err = io.WriteString(cmd.OutOrStdout(), book.Markdown())
	default:
		_, err = io.WriteString(cmd.OutOrStdout(), book.Text())
	}
	return err
}
