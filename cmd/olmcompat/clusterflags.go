package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/lategc"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// defaultClusterTimeout is half the deadline of the CronJob in docs/deploy, so that its log shows the reason.
const defaultClusterTimeout = 5 * time.Minute

// clusterFlags are the flags by which check, plan and mirror read a cluster and its catalogs.
type clusterFlags struct {
	from, kubeconfig, context, catalog string
	// sourceCatalogs holds the values of --catalog that are for one CatalogSource or ClusterCatalog.
	sourceCatalogs map[string]string
	timeout        time.Duration
	with, to       map[string][]string
}

func (f *clusterFlags) add(cmd *cobra.Command, toUsage string) {
	set := cmd.Flags()
	set.StringVar(&f.from, "from", "",
		"read a dump instead of a cluster: a `FILE` with the output of kubectl get -o yaml or -o json, or - for "+
			"standard input")
	set.StringVar(&f.kubeconfig, "kubeconfig", "",
		"the kubeconfig `FILE` (default: the one that kubectl uses, or in a pod its service account)")
	set.StringVar(&f.context, "context", "", "the `NAME` of the kubeconfig's context (default: the current one)")
	set.DurationVar(&f.timeout, "timeout", defaultClusterTimeout,
		"how long the cluster may take to answer, in all; reading bundles and catalogs does not count")
	set.Var(catalogFlag{f}, "catalog",
		"read this folder, file or image instead of the cluster's catalogs. A folder may have a catalog for each "+
			"OpenShift version, in folders such as v4.20, and {target} in REF stands for such a name. With SOURCE, "+
			"which is NAME or NAMESPACE/NAME, it replaces only that CatalogSource or ClusterCatalog, and may be "+
			"repeated")
	versionsVar(cmd, &f.with, "with",
		"a version that runs, such as istio=1.29, so that it is not looked for in the cluster; may be repeated")
	versionsVar(cmd, &f.to, "to", toUsage)
}

// catalogFlag is --catalog.
type catalogFlag struct{ flags *clusterFlags }

var sourceAndRef = regexp.MustCompile(`^((?:[a-z0-9-]+/)?[a-z0-9][a-z0-9.-]*)=(.*)$`)

func (c catalogFlag) String() string { return c.flags.catalog }
func (catalogFlag) Type() string     { return "[SOURCE=]REF" }

func (c catalogFlag) Set(text string) error {
	match := sourceAndRef.FindStringSubmatch(text)
	_, err := os.Stat(text)
	switch {
	case text == "" || match != nil && match[2] == "":
		return errors.New("--catalog is empty")
	case match == nil || err == nil:
		c.flags.catalog = text
	case c.flags.sourceCatalogs == nil:
		c.flags.sourceCatalogs = map[string]string{match[1]: match[2]}
	default:
		c.flags.sourceCatalogs[match[1]] = match[2]
	}
	return nil
}

func (f *clusterFlags) validate(cmd *cobra.Command) error {
	if err := refuseEmpty(cmd, "from", "kubeconfig", "context"); err != nil {
		return err
	}
	if f.timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 90s or 10m")
	}
	if f.from != "" && (f.kubeconfig != "" || f.context != "") {
		return errors.New("--from reads a dump, and --kubeconfig and --context need a live cluster")
	}
	return nil
}

// inventory reads every operator of the cluster, with its catalogs up to the OpenShift in --to.
func (f *clusterFlags) inventory(cmd *cobra.Command, args []string) (*cluster.Inventory, error) {
	if err := f.validate(cmd); err != nil {
		return nil, err
	}
	options, err := f.options(cmd)
	if err != nil {
		return nil, err
	}
	matrices, err := loadMatricesIfAny(args)
	if err != nil {
		return nil, err
	}
	packages, _, err := loadPackages(cmd, matrices, cluster.LoadOptions{})
	if err != nil {
		return nil, err
	}
	var inventory *cluster.Inventory
	err = f.withCluster(cmd, &options, func(ctx context.Context, c *cluster.Cluster) (err error) {
		inventory, err = c.Inventory(ctx, packages, options)
		return err
	})
	return inventory, err
}

func (f *clusterFlags) options(cmd *cobra.Command) (cluster.Options, error) {
	options := cluster.Options{
		With: f.with, Catalog: f.catalog, SourceCatalogs: f.sourceCatalogs, Pull: sourceOptions(cmd),
	}
	to, err := single("to", f.to)
	if err != nil || to[axis.OpenShift] == "" {
		return options, err
	}
	goal, err := axis.Builtin(axis.OpenShift).Parse(to[axis.OpenShift])
	if err != nil {
		return options, fmt.Errorf("--to: %w", err)
	}
	if options.OpenShift = goal.Minor(); options.OpenShift == (version.Minor{}) {
		return options, fmt.Errorf("--to: there is no OpenShift %s", goal)
	}
	return options, nil
}

// loadMatricesIfAny is like loadMatrices, but finds none in a folder that is no project.
func loadMatricesIfAny(args []string) ([]*matrix.Matrix, error) {
	if _, err := os.Lstat(matrix.Folder); len(args) == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return loadMatrices(args)
}

// loadPackages reads the bundles of some matrices. The warnings are about the catalogs that they do not generate.
func loadPackages(
	cmd *cobra.Command, matrices []*matrix.Matrix, opts cluster.LoadOptions,
) (packages []cluster.Package, warnings []diag.Finding, err error) {
	for _, m := range matrices {
		opts.Progress = progress(cmd, "Reading the bundles of "+m.Package)
		p, found, err := cluster.LoadPackage(cmd.Context(), m, opts)
		if err != nil {
			return nil, nil, err
		}
		packages, warnings = append(packages, p), append(warnings, found...)
	}
	return packages, warnings, nil
}

// withCluster opens the cluster or the dump, and lets use work on it. On a live cluster the context ends
// after --timeout, and the options are set to stop that clock while catalogs are pulled.
func (f *clusterFlags) withCluster(
	cmd *cobra.Command, options *cluster.Options, use func(context.Context, *cluster.Cluster) error,
) error {
	lategc.Cancel() // Most of what these commands read is soon garbage, and they must stay smaller than opm.
	target, err := f.open(cmd)
	if err != nil {
		return err
	}
	if f.from != "" {
		return use(cmd.Context(), target)
	}
	ctx, cancel := context.WithCancelCause(cmd.Context())
	defer cancel(nil)
	deadline := time.Now().Add(f.timeout)
	timer := time.AfterFunc(f.timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	options.BeforePull = func() func() {
		timer.Stop()
		left := time.Until(deadline)
		return func() { timer.Reset(left) }
	}
	if err = use(ctx, target); err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		// The error is not wrapped, or it would be taken for an interrupt.
		return fmt.Errorf("the cluster did not finish answering within %s (--timeout allows more): %s",
			f.timeout, err.Error())
	}
	return err
}

func (f *clusterFlags) open(cmd *cobra.Command) (*cluster.Cluster, error) {
	switch f.from {
	case "":
		return cluster.Connect(f.kubeconfig, f.context)
	case "-":
		return cluster.ReadDump(cmd.InOrStdin(), "standard input")
	}
	return cluster.LoadDump(f.from)
}
