package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/placeholder"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/release"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type releaseFlags struct {
	release.Options
	add, drop           map[string][]string
	addIstio, dropIstio []string
	releaseOutputFlags
}

// releaseOutputFlags holds the flags that release and withdraw share.
type releaseOutputFlags struct {
	dir      string
	format   fbc.Format
	metadata fbc.Metadata
	dryRun   bool
}

func newRelease() *cobra.Command {
	var f releaseFlags
	cmd := &cobra.Command{
		Use:   "release [MATRIX] VERSION",
		Short: "Add a release: make its bundle, and update the matrix and the catalog",
		Long: `Add the release VERSION. The command copies the previous release's bundle, or takes the one in
--from, and sets its names, versions and images. It then updates the matrix and the catalog, and
prints what changes for users. MATRIX is a matrix file. It can be left out if compat/ holds only
one.

The new release supports what the previous one does, unless you give --add or --drop. The
previous release is the highest one below VERSION, so a backport starts from its own minor
version. Earlier bundles are never changed.

Exit status: 0 on success. 1 if the new catalog is refused, as generate would refuse it. 2 if
the input cannot be read or the request makes no sense, as when the release exists already. On
any failure, no file is changed.`,
		Example: `  olmcompat release 2.31.0
  olmcompat release 2.31.0 --add istio=1.31 --drop istio=1.28 --fork v2.30
  olmcompat release 2.31.0 --from build/bundle --dry-run
  olmcompat release 2.25.1 --channel stable-2.25
  olmcompat release 2.32.0-nightly.20270110 --channel nightly`,
		Args: cobra.RangeArgs(1, 2),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.From, "from", "", "take the built bundle in this `DIR` instead of copying the previous one")
	flags.StringVar(&f.Image, "image", "",
		"the operator's image, a `REF`; needed if the previous one is pinned by digest (default: the previous "+
			"one, with the new version in its tag)")
	varFlag(cmd, &f.Vars)
	versionsVar(cmd, &f.add, "add",
		"versions that the release starts to support, such as istio=1.31; may be repeated")
	versionsVar(cmd, &f.drop, "drop",
		"versions that the release no longer supports, such as istio=1.28; may be repeated")
	flags.StringSliceVar(&f.addIstio, "add-istio", nil, "short for --add istio=`VERSIONS`")
	flags.StringSliceVar(&f.dropIstio, "drop-istio", nil, "short for --drop istio=`VERSIONS`")
	flags.StringVar(&f.Fork, "fork", "",
		"add a stream of this `NAME` that goes on installing what the last full release installs by default")
	flags.StringSliceVar(&f.Retire, "retire", nil,
		"the `STREAMS` that the release no longer installs; they stay in the CRD's enum")
	flags.StringVar(&f.Default, "default", "", "the `STREAM` that becomes the default")
	flags.TimeVar(&f.Date, "date", time.Time{}, []string{time.DateOnly},
		"the `DAY` of the release, such as 2026-12-01, for the matrix's asOf and lifecycle and the CSV's "+
			"createdAt (default for createdAt: $SOURCE_DATE_EPOCH, or now)")
	flags.TimeVar(&f.Ends, "ends", time.Time{}, []string{time.DateOnly},
		"the last `DAY` of support for the release's minor version, for the matrix's lifecycle")
	flags.StringVar(&f.Channel, "channel", "",
		"add a channel of this `NAME` for a backport's minor version or for prereleases; if the release exists, "+
			"only the channel is added")
	f.register(cmd)
	return cmd
}

func (f *releaseOutputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.dir, "output", "o", "catalog", "the catalog's `DIR`")
	choiceFlag(cmd, &f.format, "format", "the format of the catalog files (default: the one that they have)",
		fbc.YAML, fbc.JSON)
	choiceFlag(cmd, &f.metadata, "metadata", "how to store each bundle, as for generate",
		fbc.MetadataCSV, fbc.MetadataObject)
	flags.BoolVar(&f.dryRun, "dry-run", false, "print what would change, and write nothing")
}

func (f *releaseFlags) run(cmd *cobra.Command, args []string) (err error) {
	if f.Version, err = version.Parse(args[len(args)-1]); err != nil {
		return err
	}
	now, err := releaseTime()
	if err != nil {
		return err
	}
	f.Created = cmp.Or(f.Date, now)
	f.Add = releaseAxisVersions(f.addIstio, f.add)
	f.Drop = releaseAxisVersions(f.dropIstio, f.drop)
	m, err := loadMatrix(args[:len(args)-1])
	if err != nil {
		return err
	}
	opts := catalog.LoadOptions{Metadata: f.metadata, RefuseDefects: true}
	if f.From != "" {
		opts.Adding = &f.Version
	}
	project, err := loadProjectToSync(cmd, m, opts, f.Version.String())
	if err != nil {
		return err
	}
	plan, err := release.Prepare(project, f.Options)
	if err != nil {
		return err
	}
	return f.apply(cmd, plan, f.Version.String())
}

// apply writes a plan, unless this is a dry run, and prints it. releases names what it is about.
func (f *releaseOutputFlags) apply(cmd *cobra.Command, plan *release.Plan, releases string) error {
	if err := refuseEmpty(cmd, "output"); err != nil {
		return err
	}
	printMessages(cmd, plan.Warnings)
	f.format = cmp.Or(f.format, plan.FormatIn(f.dir))
	if err := placeholder.CheckChanges(plan.Project, plan.Changes); err != nil {
		return err
	}
	if err := placeholder.CheckCatalogs(f.dir, f.format, plan.Outputs); err != nil {
		return err
	}
	if !f.dryRun {
		warnings, err := plan.Apply(cmd.Context(), f.dir, f.format)
		if err != nil {
			return err
		}
		printMessages(cmd, warnings)
	}
	f.print(cmd, plan, releases)
	return nil
}

// releaseAxisVersions merges the values of --add-istio and --add, or of --drop-istio and --drop.
func releaseAxisVersions(istio []string, byAxis map[string][]string) []release.AxisVersions {
	var all []release.AxisVersions
	for _, versions := range istio {
		all = append(all, release.AxisVersions{Axis: axis.Istio, Versions: versions})
	}
	for _, name := range slices.Sorted(maps.Keys(byAxis)) {
		for _, versions := range byAxis[name] {
			all = append(all, release.AxisVersions{Axis: name, Versions: versions})
		}
	}
	return all
}

// releaseTime returns the current time or, for a reproducible build, the time in SOURCE_DATE_EPOCH.
func releaseTime() (time.Time, error) {
	fixed := os.Getenv("SOURCE_DATE_EPOCH")
	if fixed == "" {
		return time.Now(), nil
	}
	seconds, err := strconv.ParseInt(fixed, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q, which is not a number of seconds", fixed)
	}
	return time.Unix(seconds, 0), nil
}

// print prints the summary and the files of a release, and for a dry run the edits to existing files.
func (f *releaseOutputFlags) print(cmd *cobra.Command, plan *release.Plan, releases string) {
	out := cmd.OutOrStdout()
	fmt.Fprintln(out, plan.Project.Matrix.Package, releases)
	for _, line := range plan.Summary {
		fmt.Fprintln(out, " ", line)
	}
	if f.dryRun {
		fmt.Fprintln(out, "Would write")
	} else {
		fmt.Fprintln(out, "Wrote")
	}
	for _, change := range plan.Changes {
		fmt.Fprintln(out, " ", change.Path)
	}
	for _, output := range plan.Outputs {
		fmt.Fprintln(out, " ", output.Path(f.dir, f.format))
	}
	for _, change := range plan.Changes {
		if f.dryRun && change.Before != nil {
			fmt.Fprint(out, change.Diff())
		}
	}
}
