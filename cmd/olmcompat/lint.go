package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/lategc"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// failNever is the value of --fail-on with which no finding gives exit status 1.
const failNever diag.Severity = "never"

type lintFlags struct {
	lint.Options
	format, openshift string
	failOn            diag.Severity
}

func newLint() *cobra.Command {
	flags := lintFlags{format: "text", failOn: diag.Error}
	cmd := &cobra.Command{
		Use:   "lint [MATRIX]...",
		Short: "Find the upgrades and installs that a catalog would break",
		Long: `Find the upgrades and installs that a catalog would break. lint rejects what opm validate
rejects, follows every upgrade as OLM v0 and OLM v1 will make it, and checks whether OLM then
refuses it. Each finding gives the file and line, the rule's name and a fix.

By default, lint checks each MATRIX (or all in compat/), its bundles and the catalogs that it
generates. With --catalog it checks an existing catalog, and needs no matrix, though it uses
any that the catalog carries. With both, it checks that catalog against the matrix. A folder
laid out as TARGET/PACKAGE is checked as one catalog for each target.

Exit status: 0 if no finding is as severe as --fail-on, and 1 if one is. A file that cannot be
read is such a finding. 2 if nothing can be checked, as with a bad matrix, waiver file or
--against.`,
		Example: `  olmcompat lint
  olmcompat lint --catalog catalog --against origin/main
  olmcompat lint --catalog catalog --update-baseline`,
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.StringVar(&flags.Catalog, "catalog", "", "check this `CATALOG`: a folder, a file or an image")
	set.StringVar(&flags.Against, "against", "",
		"also compare with this published `CATALOG`: a folder, a file, an image or a git REVISION[:PATH]; a "+
			"revision without PATH is read at the path of --catalog, or at catalog")
	set.StringVar(&flags.openshift, "openshift", "",
		"the OpenShift `VERSION` that the catalog is for, if its folder is not named for one")
	set.StringVar(&flags.Waivers, "waivers", "",
		"the `FILE` of accepted findings, each with a reason (default: "+lint.WaiversFile+")")
	set.StringVar(&flags.Baseline, "baseline", "",
		"the `FILE` of old findings that do not count (default: "+lint.BaselineFile+")")
	set.BoolVar(&flags.UpdateBaseline, "update-baseline", false,
		"record today's findings in the baseline, so that only new ones fail")
	varFlag(cmd, &flags.Vars)
	choiceFlag(cmd, &flags.OLM, "olm",
		"the OLM that must accept every upgrade; with v0, what only v1 refuses is a warning (default: the "+
			"matrix's olm)",
		graph.V0, graph.V1)
	choiceFlag(cmd, &flags.format, "format",
		"the output format; sarif is SARIF 2.1.0, and github makes workflow annotations",
		"text", "json", "sarif", "github")
	choiceFlag(cmd, &flags.failOn, "fail-on", "the lowest severity that gives exit status 1",
		diag.Error, diag.Warning, diag.Info, failNever)
	return cmd
}

func (f *lintFlags) run(cmd *cobra.Command, args []string) (err error) {
	if f.openshift != "" {
		if f.OpenShift, err = version.ParseMinor(f.openshift); err != nil {
			return fmt.Errorf("--openshift: %w", err)
		}
	}
	if f.Catalog == "" {
		lategc.Relax() // Checking CRDs makes much garbage.
	}
	f.Matrices = args
	f.Progress = progress(cmd, "Reading bundles")
	report, err := lint.Run(cmd.Context(), f.Options)
	if unreadable, ok := errors.AsType[*diag.InputError](err); ok && f.format != "text" {
		// A pipeline that reads the result still gets one, with the cause in it.
		return errors.Join(err, f.print(cmd, lint.Report{Findings: unreadable.Findings, Rules: lint.Rules()}))
	}
	if err != nil {
		return err
	}
	if err := f.print(cmd, report); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), summarizeReport(report))
	if report.Fails(f.failOn) {
		return errNo
	}
	return nil
}

func (f *lintFlags) print(cmd *cobra.Command, report lint.Report) error {
	out, findings := cmd.OutOrStdout(), report.Findings
	switch f.format {
	case "json":
		return diag.WriteJSON(out, findings)
	case "github":
		return diag.WriteGitHub(out, diag.InRepository(findings, report.FallbackFile))
	case "sarif":
		return diag.WriteSARIF(out, diag.InRepository(findings, report.FallbackFile), diag.Tool{
			Name:    "olmcompat",
			Version: buildVersion(),
			URL:     "https://github.com/olmcompat/olmcompat",
			Rules:   report.Rules,
		})
	}
	return diag.WriteText(unscreened(out), findings, wantsColour(out))
}

// summarizeReport counts the findings in one sentence, such as "1 error, 2 warnings, 3 waived."
func summarizeReport(report lint.Report) string {
	counts := map[diag.Severity]int{}
	for _, f := range report.Findings {
		counts[f.Severity]++
	}
	var parts []string
	if len(report.Findings) == 0 {
		parts = append(parts, "No findings")
	}
	add := func(count int, one, many string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, textutil.Plural(count, one, many)))
		}
	}
	add(counts[diag.Error], "error", "errors")
	add(counts[diag.Warning], "warning", "warnings")
	add(counts[diag.Info], "note", "notes")
	add(report.Waived, "waived", "waived")
	add(report.Baselined, "in the baseline", "in the baseline")
	return strings.Join(parts, ", ") + "."
}
