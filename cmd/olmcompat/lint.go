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
		Short: "Find who a catalog will break, before it ships",
		Long: `Find who a catalog will break, under OLM v0 and v1.

With no --catalog, this lints each MATRIX (by default all in compat/), its bundles and
the catalogs that it generates. With --catalog alone it lints that catalog and uses no
matrix. With both, it checks the catalog against the matrix.`,
		Example: `  olmcompat lint
  olmcompat lint --catalog catalog --against origin/main
  olmcompat lint --catalog catalog --update-baseline`,
		RunE: flags.run,
	}
	set := cmd.Flags()
	set.StringVar(&flags.Catalog, "catalog", "", "an existing catalog: a folder, file or image")
	set.StringVar(&flags.Against, "against", "", "the published catalog: a folder, file, image or git REVISION[:PATH]")
	set.StringVar(&flags.openshift, "openshift", "",
		"the OpenShift version that the catalog is for, if no folder is named for it")
	set.StringVar(&flags.Waivers, "waivers", "",
		"the file of accepted findings, each with a reason (default "+lint.WaiversFile+")")
	set.StringVar(&flags.Baseline, "baseline", "",
		"the file of old findings that do not count (default "+lint.BaselineFile+")")
	set.BoolVar(&flags.UpdateBaseline, "update-baseline", false, "record today's findings in the baseline")
	varFlag(cmd, &flags.Vars)
	choiceFlag(cmd, &flags.OLM, "olm",
		"the OLM that must accept every upgrade; with v0, what only v1 refuses is a warning (default: the matrix's)",
		graph.V0, graph.V1)
	choiceFlag(cmd, &flags.format, "format", "output format", "text", "json", "sarif", "github")
	choiceFlag(cmd, &flags.failOn, "fail-on", "the mildest severity that gives exit status 1",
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
