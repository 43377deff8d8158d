package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// olmKey is the name in --to that asks about another generation of OLM.
const olmKey = "olm"

type checkFlags struct {
	clusterFlags
	releases, target, format string
	istio                    []string
	all, approve, cap        bool
}

func newCheck() *cobra.Command {
	flags := &checkFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "check [MATRIX...] [--from FILE] [--to openshift=VERSION] [--to olm=v1] [--approve] [--cap]",
		Short: "Say whether a cluster's operators are ready for their next upgrade",
		Long: `Say whether each operator in a cluster is supported today, and whether its next upgrade is safe.
With --to, say whether the operators are ready for a later OpenShift or for OLM v1. Each problem
comes with advice.

check reads the current cluster, or the dump in --from. It changes nothing unless you give
--approve or --cap, and those leave alone an operator that has no matrix.

No matrix is needed. Each operator is checked in the catalog that it comes from, and against the
matrix in that catalog if there is one. If you name a MATRIX, or have any in compat/, only those
packages are checked, unless you give --to or --all.

Exit status: 0 if everything is safe. 1 if something is unsafe or unknown, or if no operator is
found; but a live cluster with no operator is ready for any --to. 2 if the input or the
cluster's subscriptions cannot be read, a write fails, or --timeout passes.`,
		Example: `  olmcompat check --context production --to openshift=4.20
  olmcompat check --from dump.yaml --catalog catalogs --to olm=v1 --format html >report.html
  olmcompat check compat/kiali.yaml --approve
  kubectl get -A -o yaml subscriptions.operators.coreos.com,installplans,deployments,kialis | olmcompat check --from -`,
		RunE: flags.run,
	}
	flags.add(cmd,
		"what to be ready for: openshift=VERSION, olm=v1, or both, which means the OLM v1 of that OpenShift")
	set := cmd.Flags()
	set.StringSliceVar(&flags.istio, "istio", nil, "short for --with istio=`VERSIONS`")
	set.BoolVar(&flags.all, "all", false, "check every operator, and not only those of the matrix files")
	set.BoolVar(&flags.approve, "approve", false, "approve each waiting InstallPlan that is safe (OLM v0)")
	set.BoolVar(&flags.cap, "cap", false,
		"end each ClusterExtension's version range at the newest release that is safe to reach (OLM v1)")
	set.StringVar(&flags.releases, "releases", "",
		"read no bundles, and go by the matrix alone, which was written for these `VERSIONS` of the operator, "+
			"such as ..2.33")
	targetFlag(cmd, &flags.target)
	choiceFlag(cmd, &flags.format, "format", "the output format", "text", "json", "markdown", "html")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	matrices, err := loadMatricesIfAny(args)
	if err != nil {
		return err
	}
	options, err := f.checkOptions(cmd, matrices)
	if err != nil {
		return err
	}
	packages, err := f.loadPackages(cmd, matrices, options.All)
	if err != nil {
		return err
	}
	var report *cluster.Report
	err = f.withCluster(cmd, &options, func(ctx context.Context, target *cluster.Cluster) (err error) {
		if report, err = target.Check(ctx, packages, options); err != nil {
			return err
		}
		if f.approve {
			err = target.Approve(ctx, report)
		}
		if f.cap {
			err = errors.Join(err, target.Cap(ctx, report))
		}
		return err
	})
	if report == nil {
		return err
	}
	if options.All {
		matrices = nil
	}
	// The report also says which writes were made, so it is printed even if one has failed.
	if err := errors.Join(err, f.print(cmd, report, matrices)); err != nil {
		return err
	}
	if !report.Safe() {
		return errNo
	}
	return nil
}

func (f *checkFlags) validate(cmd *cobra.Command) error {
	switch {
	case f.from != "" && f.approve:
		return errors.New("--from reads a dump, and --approve, --kubeconfig and --context need a live cluster")
	case f.from != "" && f.cap:
		return errors.New("--from reads a dump, and --cap needs a live cluster")
	case len(f.to) > 0 && (f.approve || f.cap):
		return errors.New("--to only asks, and --approve and --cap are about the next upgrades; run them apart")
	case len(f.to[axis.OpenShift]) > 0 && f.target != "":
		return errors.New("--target names one catalog, and --to openshift needs one for each version; leave it out")
	}
	if err := refuseEmpty(cmd, "releases", "target"); err != nil {
		return err
	}
	return f.clusterFlags.validate(cmd)
}

func (f *checkFlags) checkOptions(cmd *cobra.Command, matrices []*matrix.Matrix) (cluster.Options, error) {
	options, err := f.options(cmd)
	if err != nil {
		return options, err
	}
	for _, name := range slices.Sorted(maps.Keys(f.to)) {
		if name == olmKey && strings.EqualFold(f.to[name][0], string(graph.V1)) {
			options.OLMV1 = true
		} else if name != axis.OpenShift {
			const format = "--to takes openshift=VERSION or olm=v1 here, not %s=%s; plan goes to other versions"
			return options, fmt.Errorf(format, name, f.to[name][0])
		}
	}
	options.All = f.all || len(matrices) == 0 || len(f.to) > 0 || len(f.sourceCatalogs) > 0
	options.Cap, options.Target = f.cap, f.target
	if len(f.istio) > 0 {
		options.With = map[string][]string{}
		maps.Copy(options.With, f.with)
		options.With[axis.Istio] = slices.Concat(f.istio, f.with[axis.Istio])
	}
	return options, nil
}

// loadPackages leaves the catalogs to the cluster if all of its operators are checked.
func (f *checkFlags) loadPackages(cmd *cobra.Command, matrices []*matrix.Matrix, all bool) ([]cluster.Package, error) {
	var opts cluster.LoadOptions
	if !all {
		opts.Catalog, opts.Target, opts.Pull = f.catalog, f.target, sourceOptions(cmd)
	}
	if f.releases != "" {
		if len(matrices) != 1 {
			return nil, errors.New("--releases is about one package; name its matrix")
		}
		var err error
		if opts.Releases, err = version.ParseSet(f.releases); err != nil {
			return nil, fmt.Errorf("--releases: %w", err)
		}
	}
	packages, warnings, err := loadPackages(cmd, matrices, opts)
	if !all {
		printMessages(cmd, warnings)
	}
	return packages, err
}

// print writes the report. The matrices are those that the check was limited to.
func (f *checkFlags) print(cmd *cobra.Command, report *cluster.Report, matrices []*matrix.Matrix) error {
	if len(report.Subscriptions) == 0 {
		note, joint := "found no Subscription or ClusterExtension", " of "
		for _, m := range matrices {
			note, joint = note+joint+m.Package, " or "
		}
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	out := cmd.OutOrStdout()
	var err error
	switch f.format {
	case "json":
		err = printJSON(cmd, report)
	case "html":
		err = report.WriteHTML(out)
	case "markdown":
		_, err = io.WriteString(out, report.Markdown())
	default:
		_, err = io.WriteString(out, report.Text(terminalWidth(out)))
	}
	return err
}

// terminalWidth returns 0 for anything but a terminal.
func terminalWidth(w io.Writer) int {
	if file, isFile := unscreened(w).(interface{ Fd() uintptr }); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}
