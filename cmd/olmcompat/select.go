package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

type selectFlags struct {
	operator string
	request  streamsync.Request
	with     map[string][]string
	istio    string
	files    []string
	format   string
}

func newSelect() *cobra.Command {
	f := selectFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "select [MATRIX] --operator VERSION",
		Short: "Say which stream and images a value of spec.version installs",
		Long: `Say what a release installs for a value of spec.version, or of the field that the matrix names
instead. Such a value is called a stream. select prints the stream and its images, as the
operator would resolve them. MATRIX is a matrix file. It can be left out if compat/ holds only
one.

With --with and no --version, it recommends a stream: the default if that works with those
versions, and otherwise the newest that does. With -f, it checks each custom resource in the
files.

Exit status: 0 if every value can be installed. 1 if one is unknown, retired, unsupported or
only partly supported. 2 if the input cannot be read, or the files have no resource to check.`,
		Example: `  olmcompat select --operator 2.17.0 --version v2.4 --with istio=1.24
  olmcompat select --operator 0.46.0 --with kafka=3.9 --with kubernetes=1.33
  kubectl get kialis -A -o yaml | olmcompat select --operator 2.18.0 -f -`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.operator, "operator", "", "the release's `VERSION`")
	flags.StringVar(&f.request.Version, "version", "",
		"the `STREAM` to look up; give default for the release's own")
	versionsVar(cmd, &f.with, "with",
		"a version that the stream must work with, such as istio=1.29; may be repeated")
	flags.StringVar(&f.istio, "istio", "", "short for --with istio=`VERSION`")
	flags.StringVar(&f.request.Kind, "kind", "", "the custom resource's `KIND`, if kinds accept different streams")
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		"check the resources in this `FILE` or folder, or - for standard input")
	choiceFlag(cmd, &f.format, "format", "the output format", "text", "json")
	requireFlags(cmd, "operator")
	cmd.MarkFlagsMutuallyExclusive("filename", "version")
	return cmd
}

func (f *selectFlags) run(cmd *cobra.Command, args []string) error {
	m, release, err := loadMatrixAt(args, f.operator)
	if err != nil {
		return err
	}
	if f.request.With, err = f.versions(m); err != nil {
		return err
	}
	if row, withdrawn := m.Withdrawn(release); withdrawn {
		warning := fmt.Sprintf("%s: warning: release %s is withdrawn. %s", row.At, release, row.Note)
		fmt.Fprintln(cmd.ErrOrStderr(), strings.TrimSpace(warning))
	}
	if len(m.Support) > 0 && len(m.Lines()) > 0 && m.Supported(release, m.Operand()).IsEmpty() {
		fmt.Fprintf(
			cmd.ErrOrStderr(),
			"%s: warning: no support row holds release %s\n",
			m.PositionOf("support"),
			release,
		)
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

// versions merges --with and --istio. It is an error if they give different versions of Istio.
func (f *selectFlags) versions(m *matrix.Matrix) (map[string]string, error) {
	with, err := single("with", f.with)
	if err != nil || f.istio == "" {
		return with, err
	}
	if _, err := m.ParseVersions(with, map[string]string{axis.Istio: f.istio}); err != nil {
		return nil, err
	}
	with[axis.Istio] = f.istio
	return with, nil
}

// checkFiles answers for each custom resource in the files given with --filename.
func (f *selectFlags) checkFiles(cmd *cobra.Command, m *matrix.Matrix, release version.Version) error {
	var resources []streamsync.Resource
	var errs []error
	for _, file := range f.files {
		found, err := streamsync.ReadResources(m.Field(), file, cmd.InOrStdin())
		resources = append(resources, found...)
		errs = append(errs, err)
	}
	kinds, err := f.kinds(cmd, m, release)
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	answers, err := streamsync.CheckResources(m, release, f.request.With, kinds, resources)
	if err != nil {
		return err
	}
	if len(answers) == 0 {
		return f.nothingCheckedError(m, kinds, resources)
	}
	if err := checkKindCase(kinds, resources); err != nil {
		return err
	}
	if f.format == "json" {
		err = printJSON(cmd, map[string][]streamsync.ResourceAnswer{"resources": answers})
	} else {
		for _, answer := range answers {
			fmt.Fprintln(cmd.OutOrStdout(), answer)
		}
	}
	anyRejected := slices.ContainsFunc(answers, func(a streamsync.ResourceAnswer) bool { return a.Rejection != nil })
	if err == nil && anyRejected {
		return errNo
	}
	return err
}

// nothingCheckedError explains that no resource is of the wanted kinds. That is not a pass, because a typo, the
// wrong folder and a kubectl that failed all look the same.
func (f *selectFlags) nothingCheckedError(m *matrix.Matrix, wanted []string, resources []streamsync.Resource) error {
	var kinds []string
	for _, resource := range resources {
		kinds = append(kinds, resource.Kind)
	}
	if meant := textutil.Closest(f.request.Kind, kinds); f.request.Kind != "" && meant != "" {
		return fmt.Errorf("no resource has the kind %q; did you mean %s?", f.request.Kind, meant)
	}
	what := "sets " + m.Field()
	if len(wanted) > 0 {
		what = "is of the kind " + strings.Join(wanted, " or ")
	}
	return fmt.Errorf("nothing was checked: no resource in %s %s", strings.Join(f.files, ", "), what)
}

// checkKindCase returns an error for a resource that went unchecked only because of the capitals in its kind.
func checkKindCase(kinds []string, resources []streamsync.Resource) error {
	for _, r := range resources {
		i := slices.IndexFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, r.Kind) })
		if i >= 0 && !slices.Contains(kinds, r.Kind) {
			return diag.Unreadable(r.Position, "the kind "+r.Kind+" is not checked", "did you mean "+kinds[i]+"?")
		}
	}
	return nil
}

// kinds returns the kinds of resource to check. It reads the bundles only if neither --kind nor the
// matrix names any. A matrix alone is enough for select, so it returns none if there are no bundles.
func (f *selectFlags) kinds(cmd *cobra.Command, m *matrix.Matrix, release version.Version) ([]string, error) {
	if f.request.Kind != "" {
		return []string{f.request.Kind}, streamsync.CheckKind(m, f.request.Kind)
	}
	project := &catalog.Project{Matrix: m}
	exists := func(source matrix.Source) bool {
		_, err := os.Stat(m.Path(source.Ref))
		return source.Ref != "" && !fileio.IsAbsent(err)
	}
	if len(m.Selector.Kinds) == 0 {
		loaded, err := catalog.Load(cmd.Context(), m, catalog.LoadOptions{})
		if err == nil {
			project = loaded
		} else if slices.ContainsFunc(m.Bundles, exists) || exists(matrix.Source{Ref: m.Published.Ref}) {
			return nil, err
		}
	}
	kinds, err := streamsync.Kinds(project, release)
	if err == nil && len(kinds) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(),
			"neither selector.kinds nor a bundle folder names the kinds, so every resource that sets %s is checked\n",
			m.Field())
	}
	return kinds, err
}
