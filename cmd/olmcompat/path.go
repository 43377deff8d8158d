package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/athand"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type pathFlags struct {
	catalog, target, pkg, from, format string
	matrices                           []string
	subscription                       graph.Subscription
}

func newPath() *cobra.Command {
	flags := pathFlags{format: "text", subscription: graph.Subscription{OLM: graph.V0}}
	cmd := &cobra.Command{
		Use:   "path --catalog DIR --package P --channel C [--from VERSION] --olm v0|v1",
		Short: "Show the upgrades that OLM will make from a release",
		Long: `Show the upgrades that OLM will make in any file-based catalog, where they end, and whether OLM
refuses one of them. path looks at no cluster, so it does not ask which operand version runs;
check does that.

The last release is the channel's head if all is well. Otherwise the path ends as "stuck" (OLM
stops short and says nothing), "error" (OLM reports one) or "loop" (the upgrades never end).
path does not model startingCSV, OLM v1's version ranges and SelfCertified policy, or CEL
constraints.

Exit status: 0 if the path ends at the head and no upgrade is known to be unsafe; if the catalog
only lacks the manifests to check one, a note says so. 1 if it ends elsewhere, if an upgrade is
refused, goes down, skips a gate or ends on a withdrawn release, or if a file that it needs
cannot be read. 2 if the catalog cannot be read.`,
		Example: "  olmcompat path --catalog catalog --package kiali --channel stable --from 2.0.0 --olm v0",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.catalog, "catalog", "catalog", "the `CATALOG`: a folder, a file or an image")
	targetFlag(cmd, &flags.target)
	set.StringVar(&flags.pkg, "package", "", "the `NAME` of the package, if the catalog has several")
	set.StringVar(&flags.subscription.Channel, "channel", "",
		"the `NAME` of the subscribed channel (default: every channel, as for a subscription that names none)")
	set.StringVar(&flags.from, "from", "",
		"the installed `VERSION` or bundle name, which need not be in the catalog (default: a new install)")
	set.StringArrayVar(&flags.matrices, "matrix", nil,
		"a matrix `FILE` to take gates, withdrawn releases and bundles from; may be repeated (default: all in "+
			"compat/, or else the one in the catalog)")
	set.BoolVar(&flags.subscription.Dependencies, "dependencies", false,
		"also resolve dependencies, with this catalog as their only source")
	set.BoolVar(&flags.subscription.OrderRebuilds, "order-rebuilds", false,
		"assume that OLM v1 has the feature gate BundleReleaseSupport on, and so orders rebuilds by spec.release")
	choiceFlag(cmd, &flags.subscription.OLM, "olm", "the OLM that the cluster runs", graph.V0, graph.V1)
	choiceFlag(cmd, &flags.format, "format", "the output format", "text", "json")
	return cmd
}

func (f pathFlags) run(cmd *cobra.Command) error {
	catalog, err := loadCatalog(cmd, f.catalog, f.pkg, f.target)
	if err != nil {
		return err
	}
	switch {
	case len(catalog.Packages) == 0:
		return fmt.Errorf("%s holds no package", f.catalog)
	case f.pkg == "" && len(catalog.Packages) > 1:
		return fmt.Errorf("%s has %d packages; name one with --package", f.catalog, len(catalog.Packages))
	case f.pkg == "":
		f.pkg = catalog.Packages[0].Name
	}
	p, err := graph.New(catalog.Catalog, f.pkg)
	if err != nil {
		return err
	}
	if f.from != "" {
		installed, err := p.Find(f.from)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		f.subscription.Installed = &installed
	}
	project, err := athand.Open(f.matrices)
	if err != nil {
		return err
	}
	f.subscription.Platform = catalog.Platform
	path := p.Path(f.subscription)
	report := newPathReport(path)
	state := upgrade.State{
		Catalog:   &upgrade.Catalog{Name: catalog.Name, Graph: p, Platform: catalog.Platform},
		OLM:       f.subscription.OLM,
		Installed: f.subscription.Installed,
	}
	assessor := project.WithEmbedded(f.pkg, catalog.Catalog).Assessor(cmd.Context(), f.pkg)
	for _, release := range path.Upgrades {
		result, after := assessor.Assess(state, upgrade.Operator{To: release, Stage: upgrade.Chosen})
		report.add(state.Installed, release, result)
		state = after
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if f.format == "json" {
		err = printJSON(cmd, report)
	} else {
		err = f.printText(cmd.OutOrStdout(), path, report)
	}
	if err != nil {
		return err
	}
	f.printCaveats(cmd.ErrOrStderr(), p, path, report)
	if report.Answer == upgrade.Unsafe || slices.ContainsFunc(report.Doubts, pathDoubt.fails) {
		return errNo
	}
	return nil
}

// pathReport is the output of path --format json.
type pathReport struct {
	// Upgrades holds the releases that OLM installs, in order, without the one that is installed at the start.
	Upgrades []string `json:"hops"`
	// End is "head" if they reach the channel's head, or under OLM v1 a higher version. It is "stuck" if OLM stops
	// short and says nothing, "error" if OLM reports one, and "loop" if the upgrades never end.
	End graph.End `json:"end"`
	// Bundles holds the bundle names of those releases.
	Bundles []string `json:"bundles"`
	// Reason says why the path ends there.
	Reason string `json:"reason"`
	// Answer is "safe", "unsafe", or "unknown" if something could not be checked.
	Answer upgrade.Answer `json:"answer"`
	// Refusals holds the upgrades that OLM chooses and then refuses.
	Refusals []preflight.RefusedUpgrade `json:"refusals"`
	// Doubts holds the other reasons why an upgrade is unsafe or unknown.
	Doubts []pathDoubt `json:"doubts"`
	// Unchecked holds the upgrades that could be checked only in part.
	Unchecked []preflight.Upgrade `json:"unchecked"`
}

// pathDoubt is a reason, other than a refusal, why one upgrade is unsafe or unknown.
type pathDoubt struct {
	preflight.Upgrade
	// Cause is the kind of reason.
	Cause upgrade.Cause `json:"cause"`
	// Reason explains it.
	Reason string `json:"reason"`
}

// fails reports whether the doubt gives exit status 1. Missing manifests do not, since most catalogs have none.
func (d pathDoubt) fails() bool { return d.Cause != upgrade.NoManifests }

func newPathReport(path graph.Path) *pathReport {
	report := &pathReport{
		Upgrades:  version.Strings(path.Upgrades),
		End:       path.End,
		Bundles:   []string{},
		Reason:    path.Reason,
		Answer:    upgrade.Safe,
		Refusals:  []preflight.RefusedUpgrade{},
		Doubts:    []pathDoubt{},
		Unchecked: []preflight.Upgrade{},
	}
	for _, release := range path.Upgrades {
		report.Bundles = append(report.Bundles, release.Name)
	}
	if path.End != graph.AtHead {
		report.Answer = upgrade.Unsafe
	}
	return report
}

// add records the assessment of one upgrade. from is nil for a fresh install.
func (r *pathReport) add(from *graph.Release, to graph.Release, result upgrade.Assessment) {
	ends := preflight.Upgrade{To: to.String()}
	if from != nil {
		ends.From = from.String()
	}
	r.Answer = r.Answer.And(result.Answer())
	for _, reason := range result.Reasons() {
		if reason.Cause == upgrade.Refused {
			r.Refusals = append(r.Refusals, preflight.RefusedUpgrade{Upgrade: ends, Refusal: *reason.Refusal})
		} else if reason.Cause.Answer() != upgrade.Safe {
			r.Doubts = append(r.Doubts, pathDoubt{ends, reason.Cause, reason.String()})
		}
	}
	if from != nil && result.Has(upgrade.NoManifests, upgrade.NotChecked, upgrade.Unreadable) {
		r.Unchecked = append(r.Unchecked, ends)
	}
}

func (f pathFlags) printText(w io.Writer, path graph.Path, report *pathReport) error {
	const newInstall = "(new install)"
	steps := []string{newInstall}
	previous := f.subscription.Installed
	if previous != nil {
		steps[0] = previous.String()
	}
	for _, release := range path.Upgrades {
		text := release.String()
		if release.Rebuild != "" {
			text += " (release " + release.Rebuild + ")"
		}
		if previous != nil && release.Compare(*previous) < 0 {
			text += " (down)"
		}
		steps = append(steps, text)
		previous = &release
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%s: %s\n", diag.Printable(strings.Join(steps, " -> ")), path.End, diag.Printable(path.Reason))
	for _, r := range report.Refusals {
		fmt.Fprintf(out, "refused: %s -> %s: %s\n", cmp.Or(r.From, newInstall), r.To, diag.Printable(r.String()))
	}
	for _, d := range report.Doubts {
		if d.fails() {
			fmt.Fprintf(out, "%s: %s -> %s: %s\n",
				d.Cause.Answer(), cmp.Or(d.From, newInstall), d.To, diag.Printable(d.Reason))
		}
	}
	return out.Flush()
}

// printCaveats names the reasons why a real cluster may not follow the path that the edges give.
func (f pathFlags) printCaveats(w io.Writer, p *graph.Package, path graph.Path, report *pathReport) {
	lacksManifests := slices.ContainsFunc(report.Doubts, func(d pathDoubt) bool { return !d.fails() })
	if lacksManifests && f.format == "text" {
		fmt.Fprintln(w, "note: whether OLM v1 refuses an upgrade is unknown, as this catalog lacks the manifests "+
			"that show a CRD's changes; --matrix names a matrix whose bundles have them")
	}
	for _, c := range p.Channels() {
		if _, hasHead := c.Head(); !hasHead && path.End != graph.Failed {
			fmt.Fprintf(w, "note: channel %q has no single head, so opm refuses to serve this catalog; "+
				"run olmcompat lint\n", c.Name)
			break
		}
	}
	for _, release := range path.Upgrades {
		if needs := p.Requires(release.Name); len(needs) > 0 && !f.subscription.Dependencies {
			effect := "OLM v0 passes over it unless some catalog provides that"
			if f.subscription.OLM == graph.V1 {
				effect = "OLM v1 refuses a bundle that has dependencies"
			}
			fmt.Fprintf(w, "note: %s requires %s, and %s; --dependencies takes this into account\n",
				release, diag.Printable(needs[0]), effect)
			break
		}
	}
}
