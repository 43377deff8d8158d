package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// defaultCheckTimeout is half the deadline of the CronJob in docs/deploy, so that its log shows the reason.
const defaultCheckTimeout = 5 * time.Minute

type checkFlags struct {
	from, kubeconfig, context string
	releases, format          string
	istio                     []string
	approve                   bool
	timeout                   time.Duration
	load                      cluster.LoadOptions
	options                   cluster.Options
}

func newCheck() *cobra.Command {
	flags := &checkFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "check [MATRIX] [--from FILE] [--with NAME=VERSION]... [--approve] [--cap]",
		Short: "Say whether a cluster's next upgrade is safe, and approve it if so",
		Long: `Say whether a cluster's present state is supported and its next operator upgrade is safe,
given every version that runs there, each resource's stream, what is stored and what OLM reports.
Without --approve or --cap, it only reads.
The exit status is 0 if all is safe, and 1 if something is not, cannot be told, or is not installed.`,
		Example: `  olmcompat check --context production
  olmcompat check compat/kiali.yaml --approve
  kubectl get -A -o yaml subscriptions.operators.coreos.com,installplans,deployments,kialis | olmcompat check --from -`,
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.StringVar(&flags.from, "from", "",
		"read this output of kubectl get -o yaml instead of a cluster; - is standard input")
	set.StringVar(&flags.kubeconfig, "kubeconfig", "", "the kubeconfig, if not the one that kubectl uses")
	set.StringVar(&flags.context, "context", "", "the kubeconfig's context, if not the current one")
	set.DurationVar(&flags.timeout, "timeout", defaultCheckTimeout,
		"fail if reading and writing the cluster takes longer than this")
	versionsVar(cmd, &flags.options.With, "with",
		"a version that runs, instead of looking for that axis; may be repeated")
	set.StringSliceVar(&flags.istio, "istio", nil, "short for --with istio=`VERSIONS`")
	set.BoolVar(&flags.approve, "approve", false, "approve each waiting InstallPlan that is safe")
	set.BoolVar(&flags.options.Cap, "cap", false,
		"keep each ClusterExtension's version range at the newest safe release")
	set.StringVar(&flags.releases, "releases", "",
		"the releases that the matrix was written for, such as ..2.33, instead of reading the bundles")
	set.StringVar(&flags.load.Catalog, "catalog", "",
		"predict upgrades in this catalog (a folder, file or image), not in the one that the matrix generates")
	targetFlag(cmd, &flags.load.Target)
	choiceFlag(cmd, &flags.format, "format", "output format", "text", "json")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	packages, err := f.loadPackages(cmd, args)
	if err != nil {
		return err
	}
	target, err := f.openCluster(cmd)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	if f.from == "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	report, err := target.Check(ctx, packages, f.checkOptions())
	if err != nil {
		return f.explainTimeout(ctx, err)
	}
	var writeErr error
	if f.approve {
		writeErr = target.Approve(ctx, report)
	}
	if f.options.Cap {
		writeErr = errors.Join(writeErr, target.Cap(ctx, report))
	}
	if err := errors.Join(f.explainTimeout(ctx, writeErr), f.print(cmd, report, packages)); err != nil {
		return err
	}
	if !report.Safe() {
		return errNo
	}
	return nil
}

// checkOptions returns the options, with --istio merged into --with.
func (f *checkFlags) checkOptions() cluster.Options {
	options := f.options
	if len(f.istio) > 0 {
		options.With = map[string][]string{}
		maps.Copy(options.With, f.options.With)
		options.With[axis.Istio] = slices.Concat(f.istio, options.With[axis.Istio])
	}
	return options
}

// explainTimeout names --timeout in an error, which may be nil, if the deadline has passed.
func (f *checkFlags) explainTimeout(ctx context.Context, err error) error {
	if err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("the cluster did not finish answering within %s (--timeout allows more): %w", f.timeout, err)
}

func (f *checkFlags) validate(cmd *cobra.Command) error {
	if err := refuseEmpty(cmd, "from", "kubeconfig", "context", "releases", "catalog", "target"); err != nil {
		return err
	}
	if f.timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 90s or 10m")
	}
	if f.from != "" && (f.approve || f.kubeconfig != "" || f.context != "") {
		return errors.New("--from reads a dump, and --approve, --kubeconfig and --context need a live cluster")
	}
	if f.from != "" && f.options.Cap {
		return errors.New("--from reads a dump, and --cap needs a live cluster")
	}
	return nil
}

func (f *checkFlags) loadPackages(cmd *cobra.Command, args []string) ([]cluster.Package, error) {
	matrices, err := loadMatrices(args)
	if err != nil {
		return nil, err
	}
	if f.releases != "" {
		if len(matrices) > 1 {
			return nil, errors.New("--releases is about one package; name its matrix")
		}
		if f.load.Releases, err = version.ParseSet(f.releases); err != nil {
			return nil, fmt.Errorf("--releases: %w", err)
		}
	}
	var packages []cluster.Package
	for _, m := range matrices {
		f.load.Progress = progress(cmd, "Reading the bundles of "+m.Package)
		p, notes, err := cluster.LoadPackage(cmd.Context(), m, f.load)
		if err != nil {
			return nil, err
		}
		printMessages(cmd, notes)
		packages = append(packages, p)
	}
	return packages, nil
}

func (f *checkFlags) openCluster(cmd *cobra.Command) (*cluster.Cluster, error) {
	switch f.from {
	case "":
		return cluster.Connect(f.kubeconfig, f.context)
	case "-":
		return cluster.ReadDump(cmd.InOrStdin(), "standard input")
	}
	return cluster.LoadDump(f.from)
}

func (f *checkFlags) print(cmd *cobra.Command, report *cluster.Report, packages []cluster.Package) error {
	if len(report.Subscriptions) == 0 {
		var names []string
		for _, p := range packages {
			names = append(names, p.Matrix.Package)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "found no Subscription or ClusterExtension of", strings.Join(names, " or "))
	}
	if f.format == "json" {
		return printJSON(cmd, report)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), report)
	return err
}
