package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type pathFlags struct {
	catalog, target, pkg, from, format string
	subscription                       graph.Subscription
}

func newPath() *cobra.Command {
	flags := pathFlags{format: "text", subscription: graph.Subscription{OLM: graph.V0}}
	cmd := &cobra.Command{
		Use:   "path --catalog DIR --package P --channel C [--from VERSION] --olm v0|v1",
		Short: "Show the upgrades that OLM will make, and why they stop",
		Long: `Show the upgrades that OLM will make in any file-based catalog, and why they stop.
The exit status is 0 if they end at the channel's head and OLM refuses none, and 1 if not.`,
		Example: "  olmcompat path --catalog catalog --package kiali --channel stable --from 2.0.0 --olm v0",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.catalog, "catalog", "catalog", "the catalog: a folder, file or image")
	targetFlag(cmd, &flags.target)
	set.StringVar(&flags.pkg, "package", "", "the package; needed if the catalog has several")
	set.StringVar(&flags.subscription.Channel, "channel", "",
		"the channel followed; without one, OLM takes upgrades from every channel")
	set.StringVar(&flags.from, "from", "", "the installed version or bundle name; leave it out for a fresh install")
	set.BoolVar(&flags.subscription.Dependencies, "dependencies", false,
		"also resolve bundles' dependencies, with this catalog as their only source")
	set.BoolVar(&flags.subscription.OrderRebuilds, "order-rebuilds", false,
		"OLM v1 has its BundleReleaseSupport feature gate on")
	choiceFlag(cmd, &flags.subscription.OLM, "olm", "the OLM that the cluster runs", graph.V0, graph.V1)
	choiceFlag(cmd, &flags.format, "format", "output format", "text", "json")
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
	path := p.Path(f.subscription)
	refused, unchecked := preflight.NewChecker(nil).CheckPath(p, f.subscription, path.Hops, catalog.Platform)
	if f.format == "json" {
		err = printJSON(cmd, newPathJSON(path, refused, unchecked))
	} else {
		err = f.printText(cmd.OutOrStdout(), path, refused)
	}
	if err != nil {
		return err
	}
	f.printCaveats(cmd.ErrOrStderr(), p, path)
	if len(unchecked) > 0 && f.subscription.OLM == graph.V1 && f.format == "text" {
		fmt.Fprintln(cmd.ErrOrStderr(), "note: this catalog lacks the manifests by which OLM v1 judges "+
			"a CRD's changes; olmcompat lint --olm v1 reads them from the bundles")
	}
	if path.End != graph.AtHead || len(refused) > 0 {
		return errNo
	}
	return nil
}

// pathJSON is the output of path --format json.
type pathJSON struct {
	Hops      []string                   `json:"hops"`
	End       graph.End                  `json:"end"`
	Bundles   []string                   `json:"bundles"`
	Reason    string                     `json:"reason"`
	Refusals  []preflight.RefusedUpgrade `json:"refusals"`
	Unchecked []preflight.Upgrade        `json:"unchecked"`
}

func newPathJSON(path graph.Path, refused []preflight.RefusedUpgrade, unchecked []preflight.Upgrade) pathJSON {
	bundles := []string{}
	for _, release := range path.Hops {
		bundles = append(bundles, release.Name)
	}
	return pathJSON{
		Hops:      version.Strings(path.Hops),
		End:       path.End,
		Bundles:   bundles,
		Reason:    path.Reason,
		Refusals:  refused,
		Unchecked: unchecked,
	}
}

func (f pathFlags) printText(w io.Writer, path graph.Path, refused []preflight.RefusedUpgrade) error {
	const newInstall = "(new install)"
	steps := []string{newInstall}
	previous := f.subscription.Installed
	if previous != nil {
		steps[0] = previous.String()
	}
	for _, release := range path.Hops {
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
	_, err := fmt.Fprintf(w, "%s\n%s: %s\n",
		diag.Printable(strings.Join(steps, " -> ")), path.End, diag.Printable(path.Reason))
	for _, r := range refused {
		fmt.Fprintf(w, "refused: %s -> %s: %s\n", cmp.Or(r.From, newInstall), r.To, diag.Printable(r.String()))
	}
	return err
}

// printCaveats names the reasons why a real cluster may not follow the path that the edges give.
func (f pathFlags) printCaveats(w io.Writer, p *graph.Package, path graph.Path) {
	for _, c := range p.Channels() {
		if _, hasHead := c.Head(); !hasHead && path.End != graph.Failed {
			fmt.Fprintf(w, "note: channel %q has no single head, so opm refuses to serve this catalog; "+
				"run olmcompat lint\n", c.Name)
			break
		}
	}
	for _, release := range path.Hops {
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
