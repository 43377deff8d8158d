package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type selectFlags struct {
	operator string
	request  streamsync.Request
	with     map[string][]string
	files    []string
	format   string
}

func newSelect() *cobra.Command {
	flags := selectFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "select [MATRIX] --operator VERSION",
		Short: "Say what a value of spec.version installs",
		Long: `Resolve spec.version, or the matrix's other field, as a release's operator would, and
print the stream and its images. Given the operand's version and no --version, recommend
the newest stream for it. With -f, check each custom resource in the files.
The exit status is 1 if a value is unknown, retired, unsupported or only partly supported.`,
		Example: `  olmcompat select --operator 2.17.0 --version v2.4 --with istio=1.24
  olmcompat select --operator 0.46.0 --with kafka=3.9 --with kubernetes=1.33
  kubectl get kialis -A -o yaml | olmcompat select --operator 2.18.0 -f -`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	cmd.Flags().StringVar(&flags.operator, "operator", "", "the release's `VERSION`")
	cmd.Flags().StringVar(&flags.request.Version, "version", "", "the field's value, a stream's `NAME`")
	versionsVar(cmd, &flags.with, "with", "a version that it must work with; may be repeated")
	cmd.Flags().StringVar(&flags.request.Istio, "istio", "", "short for --with istio=`VERSION`")
	cmd.Flags().StringVar(&flags.request.Kind, "kind", "", "the resource's `KIND`, where kinds have their own limits")
	cmd.Flags().
		StringArrayVarP(&flags.files, "filename", "f", nil, "check the resources in this `FILE` or folder, or - for standard input")
	choiceFlag(cmd, &flags.format, "format", "the output's form", "text", "json")
	requireFlags(cmd, "operator")
	cmd.MarkFlagsMutuallyExclusive("filename", "version")
	return cmd
}

func (f *selectFlags) run(cmd *cobra.Command, args []string) error {
	m, release, err := loadMatrixAt(args, f.operator)
	if err != nil {
		return err
	}
	if f.request.With, err = single("with", f.with); err != nil {
		return err
	}
	if row, withdrawn := m.Withdrawn(release); withdrawn {
		fmt.Fprintln(
			cmd.ErrOrStderr(),
			strings.TrimSpace(fmt.Sprintf("%s: warning: release %s is withdrawn. %s", row.At, release, row.Note)),
		)
	}
	if len(m.Support) > 0 && len(m.Lines()) > 0 && m.Supported(release, m.Operand()).IsEmpty() {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: warning: no support row holds release %s\n", m.At("support"), release)
	}
	if len(f.files) > 0 {
		return f.checkFiles(cmd, m, release)
	}
	answer, err := streamsync.Select(m, release, f.request)
	if err != nil {
		return err
	}
	if f.format == "json" {
		err = printJSON(cmd, answer)
	} else {
		fmt.Fprintln(cmd.OutOrStdout(), answer)
	}
	if err == nil && answer.Rejection != nil {
		return errNo
	}
	return err
}

func (f *selectFlags) checkFiles(cmd *cobra.Command, m *matrix.Matrix, release version.Version) error {
	var resources []streamsync.Resource
	var failures []error
	for _, file := range f.files {
		found, err := streamsync.ReadResourcesAt(m.Field(), file, cmd.InOrStdin())
		resources, failures = append(resources, found...), append(failures, err)
	}
	kinds, err := f.kinds(cmd, m)
	if err := errors.Join(append(failures, err)...); err != nil {
		return err
	}
	verdicts, err := streamsync.CheckWith(m, release, f.request, kinds, resources)
	if err != nil {
		return err
	}
	if len(verdicts) == 0 {
		fmt.Fprintf(
			cmd.ErrOrStderr(),
			"warning: none of the %d resources is one of %s's with a %s\n",
			len(resources),
			m.Package,
			m.Field(),
		)
	}
	if f.format == "json" {
		err = printJSON(cmd, map[string][]streamsync.Verdict{"resources": verdicts})
	} else {
		for _, verdict := range verdicts {
			fmt.Fprintln(cmd.OutOrStdout(), verdict)
		}
	}
	if err == nil && slices.ContainsFunc(verdicts, func(v streamsync.Verdict) bool { return v.Rejection != nil }) {
		return errNo
	}
	return err
}

// kinds reads the bundles only if it must, and does without them if it cannot.
func (f *selectFlags) kinds(cmd *cobra.Command, m *matrix.Matrix) ([]string, error) {
	if f.request.Kind != "" {
		return []string{f.request.Kind}, nil
	}
	project := &catalog.Project{Matrix: m}
	if len(m.Selector.Kinds) == 0 {
		if loaded, err := catalog.Load(cmd.Context(), m, catalog.LoadOptions{}); err == nil {
			project = loaded
		}
	}
	kinds, err := streamsync.Kinds(project)
	if err == nil && len(kinds) == 0 {
		fmt.Fprintln(
			cmd.ErrOrStderr(),
			"neither selector.kinds nor a bundle folder names the kinds, so every resource that sets",
			m.Field(),
			"is checked",
		)
	}
	return kinds, err
}
