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
	set.StringVar(
		&flags.subscription.Channel,
		"channel",
		"",
		"the channel followed; without one, OLM takes upgrades from every channel",
	)
	set.StringVar(&flags.from, "from", "", "the installed version or bundle name; leave it out for a fresh install")
	set.BoolVar(
		&flags.subscription.Dependencies,
		"dependencies",
		false,
		"also judge bundles' dependencies, with this catalog as their only source",
	)
	set.BoolVar(
		&flags.subscription.OrderRebuilds,
		"order-rebuilds",
		false,
		"OLM v1 has its BundleReleaseSupport feature gate on",
	)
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
	case f.pkg != "":
	case len(catalog.Packages) > 1:
		return fmt.Errorf("%s has %d packages; name one with --package", f.catalog, len(catalog.Packages))
	default:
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
	refused, unchecked := preflight.NewChecker(nil).Route(p, f.subscription, path.Hops, catalog.Platform)
	if err := f.print(cmd, path, refused, unchecked); err != nil {
		return err
	}
	f.printCaveats(cmd.ErrOrStderr(), p, path)
	if len(unchecked) > 0 && f.subscription.OLM == graph.V1 && f.format == "text" {
		fmt.Fprintln(
			cmd.ErrOrStderr(),
			"note: this catalog lacks the manifests by which OLM v1 judges a CRD's changes; olmcompat lint --olm v1 reads them from the bundles",
		)
	}
	if path.End != graph.AtHead || len(refused) > 0 {
		return errNo
	}
	return nil
}

func (f pathFlags) print(
	cmd *cobra.Command,
	path graph.Path,
	refused []preflight.RefusedHop,
	unchecked []preflight.Hop,
) error {
	if f.format == "json" {
		result := struct {
			Hops      []string               `json:"hops"`
			End       graph.End              `json:"end"`
			Bundles   []string               `json:"bundles"`
			Reason    string                 `json:"reason"`
			Refusals  []preflight.RefusedHop `json:"refusals"`
			Unchecked []preflight.Hop        `json:"unchecked"`
		}{version.Strings(path.Hops), path.End, []string{}, path.Reason, refused, unchecked}
		for _, hop := range path.Hops {
			result.Bundles = append(result.Bundles, hop.Name)
		}
		return printJSON(cmd, result)
	}
	previous, line := f.subscription.Installed, []string{"(new install)"}
	if previous != nil {
		line[0] = previous.String()
	}
	for _, hop := range path.Hops {
		text := hop.String()
		if hop.Rebuild != "" {
			text += " (release " + hop.Rebuild + ")"
		}
		if previous != nil && hop.Compare(*previous) < 0 {
			text += " (down)"
		}
		line, previous = append(line, text), &hop
	}
	_, err := fmt.Fprintf(
		cmd.OutOrStdout(),
		"%s\n%s: %s\n",
		diag.Printable(strings.Join(line, " -> ")),
		path.End,
		diag.Printable(path.Reason),
	)
	for _, r := range refused {
		fmt.Fprintf(
			cmd.OutOrStdout(),
			"refused: %s -> %s: %s\n",
			cmp.Or(r.From, "(new install)"),
			r.To,
			diag.Printable(r.String()),
		)
	}
	return err
}

// printCaveats names what the edges do not show.
func (f pathFlags) printCaveats(w io.Writer, p *graph.Package, path graph.Path) {
	for _, c := range p.Channels() {
		if _, sound := c.Head(); !sound && path.End != graph.Failed {
			fmt.Fprintf(
				w,
				"note: channel %q has no single head, so opm refuses to serve this catalog; run olmcompat lint\n",
				c.Name,
			)
			break
		}
	}
	for _, hop := range path.Hops {
		if needs := p.Requires(hop.Name); len(needs) > 0 && !f.subscription.Dependencies {
			effect := "OLM v0 passes over it unless some catalog provides that"
			if f.subscription.OLM == graph.V1 {
				effect = "OLM v1 refuses a bundle that has dependencies"
			}
			fmt.Fprintf(
				w,
				"note: %s requires %s, and %s; --dependencies takes this into account\n",
				hop,
				diag.Printable(needs[0]),
				effect,
			)
			break
		}
	}
}
