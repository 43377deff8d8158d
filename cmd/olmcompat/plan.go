package main

import (
	"fmt"
	"io"
	"slices"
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
	names                    plan.Cluster
	operator, target, format string
	clusterFlags
	// istio and toIstio are short for an entry of with and of to.
	istio, toIstio string
}

func newPlan() *cobra.Command {
	o := planOptions{request: plan.Request{Strategy: plan.InPlace, OLM: graph.V0}, format: "text"}
	cmd := &cobra.Command{
		Use:   "plan [MATRIX...] [--operator VERSION --with NAME=VERSION... | --from FILE] --to NAME=VERSION...",
		Short: "Plan the upgrades of operators, their operands and the platform",
		Long: `Find the shortest route to the versions in --to on which every step is safe, and print its steps
with their commands. If no route is safe, plan prints the one that comes closest and says what
is wrong with it. It never changes a cluster.

Without --operator, the plan is for all the operators of a cluster or a dump, which is read as
check reads it. It uses the published catalogs, and needs no matrix.

With --operator, the plan is for one operator, in the catalog that its matrix generates. No
cluster is read, so say what runs with --with. These flags are only for such a plan: --version,
--channel, --olm, --target, --name, --namespace, --resource and --resource-namespace.

Exit status: 0 if the plan is safe. 1 if it is unsafe or unknown. 2 if the input cannot be read
or the request makes no sense, as with a downgrade or an unknown channel.`,
		Example: `  olmcompat plan --operator 1.87.0 --with istio=1.22 --to istio=1.30
  olmcompat plan --operator 1.87.0 --with istio=1.22 --to istio=1.30 --to operator=latest
  olmcompat plan --operator 0.45.0 --with kafka=3.8 --with openshift=4.16 --to kafka=4.0 --to openshift=4.18
  olmcompat plan compat/sailoperator.yaml --operator 1.25.2 --istio 1.23 --to-istio 1.30 --strategy RevisionBased --olm v1
  olmcompat plan --from dump.yaml --catalog catalogs --to openshift=4.20 --to istio=1.30`,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.operator, "operator", "", "plan for one operator, of which this `VERSION` is installed")
	o.add(cmd,
		"a version to reach, such as istio=1.30; may be repeated. With --operator, also operator=VERSION, or "+
			"operator=latest for the newest release that is neither a prerelease nor withdrawn")
	flags.StringVar(&o.istio, "istio", "", "short for --with istio=`VERSION`")
	flags.StringVar(&o.toIstio, "to-istio", "", "short for --to istio=`VERSION`")
	flags.StringVar(&o.request.Stream, "version", "", "the `STREAM` that the custom resource asks for, if any")
	flags.StringVar(&o.request.Channel, "channel", "",
		"the `NAME` of the subscribed channel (default: the channel for the operand's version if it has the "+
			"release, otherwise the default channel)")
	choiceFlag(cmd, &o.request.Strategy, "strategy",
		"how Istio is upgraded: in place, or as a new revision beside the old one, which may skip a minor version "+
			"unless Sail installs it", plan.InPlace, plan.RevisionBased)
	choiceFlag(cmd, &o.request.OLM, "olm", "the OLM that the cluster runs", graph.V0, graph.V1)
	choiceFlag(cmd, &o.format, "format", "the output format", "text", "markdown", "json")
	targetFlag(cmd, &o.target)
	clusterNameFlags(cmd, &o.names)
	cmd.MarkFlagsOneRequired("to", "to-istio")
	return cmd
}

// clusterNameFlags adds the flags that name the objects in a runbook's commands.
func clusterNameFlags(cmd *cobra.Command, c *plan.Cluster) {
	flags := cmd.Flags()
	flags.StringVar(&c.Name, "name", "",
		"the `NAME` of the Subscription or ClusterExtension (default: the package)")
	flags.StringVarP(&c.Namespace, "namespace", "n", "",
		"the `NAME` of the operator's namespace (default: the package)")
	flags.StringVar(&c.Resource, "resource", "",
		"the `NAME` of the custom resource that picks the stream (default: the package, or default for Sail's Istio)")
	flags.StringVar(&c.ResourceNamespace, "resource-namespace", "",
		"the `NAME` of that resource's namespace (default: the operator's, or "+
			plan.DefaultResourceNamespace+" for Istio)")
}

func (o *planOptions) run(cmd *cobra.Command, args []string) error {
	isGiven := cmd.Flags().Changed
	if isGiven("operator") {
		forCluster := []string{"from", "kubeconfig", "context", "catalog", "timeout"}
		if i := slices.IndexFunc(forCluster, isGiven); i >= 0 {
			return fmt.Errorf("--%s is for a plan of a whole cluster, which takes no --operator", forCluster[i])
		}
		if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
			return err
		}
		return o.planOperator(cmd, args)
	}
	forOperator := []string{
		"version",
		"channel",
		"olm",
		"target",
		"name",
		"namespace",
		"resource",
		"resource-namespace",
	}
	if i := slices.IndexFunc(forOperator, isGiven); i >= 0 {
		return fmt.Errorf(
			"--%s needs --operator; without that, the plan is for all that a cluster shows",
			forOperator[i],
		)
	}
	return o.planCluster(cmd, args)
}

func (o *planOptions) planCluster(cmd *cobra.Command, args []string) error {
	for values, short := range map[*map[string][]string]string{&o.with: o.istio, &o.to: o.toIstio} {
		if short != "" {
			if err := (versionsFlag{values}).Set(axis.Istio + "=" + short); err != nil {
				return err
			}
		}
	}
	to, err := single("to", o.to)
	if err != nil {
		return err
	}
	if _, given := to[matrix.OperatorKey]; given {
		return fmt.Errorf("--to %s needs --operator, which names the installed release", matrix.OperatorKey)
	}
	inventory, err := o.inventory(cmd, args)
	if err != nil && o.from == "" {
		return fmt.Errorf("%w\nWithout --operator, plan reads a cluster, or the dump in --from", err)
	} else if err != nil {
		return err
	}
	joint, err := plan.ForCluster(inventory, plan.JointRequest{To: to, Strategy: o.request.Strategy})
	if err != nil {
		return err
	}
	return o.print(cmd, joint.Runbook(), joint.JSON())
}

func (o *planOptions) planOperator(cmd *cobra.Command, args []string) (err error) {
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
	book, err := route.Runbook(o.names)
	if err != nil {
		return err
	}
	return o.print(cmd, book, route.JSON())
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

// print prints a plan in the format that was asked for, and returns errNo if it is not safe.
func (o *planOptions) print(cmd *cobra.Command, book plan.Runbook, encoded plan.JSON) (err error) {
	switch o.format {
	case "json":
		err = printJSON(cmd, encoded)
	case "markdown":
		_, err = io.WriteString(cmd.OutOrStdout(), book.Markdown())
	default:
		_, err = io.WriteString(cmd.OutOrStdout(), book.Text())
	}
	if err == nil && !encoded.Safe {
		return errNo
	}
	return err
}
