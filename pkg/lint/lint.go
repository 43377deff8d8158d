package lint

import (
	"context"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// generatedFolder is where a project keeps the catalogs that it generates.
const generatedFolder = "catalog"

// Options says what to lint.
type Options struct {
	// Matrices are files or folders. If both this and Catalog are empty, all of compat/ is linted.
	Matrices []string
	// Catalog is a folder, file or image, which is checked against the matrices if there are any.
	// If it is empty, the catalogs that the matrices generate are linted.
	Catalog string
	// Against is the published catalog: a folder, file or image, or a git revision as REV or REV:PATH.
	Against string
	// OpenShift is the version that a catalog is for, if its folder is not named for one.
	OpenShift version.Minor
	// OLM is the OLM that must accept every upgrade. If it is empty, each matrix decides.
	// What only OLM v1 refuses is an error if v1 is named, and otherwise a warning.
	OLM graph.OLM
	// Vars override each matrix's variables, for an unreleased bundle that is a template.
	Vars map[string]string
	// Waivers and Baseline are files. They default to [WaiversFile] and [BaselineFile], which need not exist.
	Waivers, Baseline string
	// UpdateBaseline rewrites the baseline to hold what is found now.
	UpdateBaseline bool
	// Progress, if set, is called from several goroutines as bundles are read.
	Progress func(done, total int)
	// Source says how images are fetched.
	Source source.Options
}

// Report is the result of [Run].
type Report struct {
	// Findings is in a stable order, and leaves out the findings that are suppressed.
	Findings []diag.Finding
	// Waived and Baselined count the findings that waivers and the baseline suppressed.
	Waived, Baselined int
	// Rules is [Rules], worded for the operands of the matrices.
	Rules []diag.Rule
	// FallbackFile is the file on which to show a finding that has no file in the repository.
	// It is meant for [diag.InRepository].
	FallbackFile string
}

// Fails reports whether any finding is at least as severe as threshold.
func (r Report) Fails(threshold diag.Severity) bool {
	order := []diag.Severity{diag.Error, diag.Warning, diag.Info}
	return slices.ContainsFunc(r.Findings, func(f diag.Finding) bool {
		return slices.Index(order, f.Severity) <= slices.Index(order, threshold)
	})
}

// Run lints what opts names. A file that cannot be read is a finding, and the rest is still
// linted. If nothing can be linted at all, the error is a [diag.InputError].
func Run(ctx context.Context, opts Options) (Report, error) {
	waivers, err := loadWaivers(opts.Waivers)
	if err != nil {
		return Report{}, err
	}
	in, err := readInputs(ctx, opts)
	if err != nil {
		return Report{}, err
	}
	if opts.Against != "" {
		if err := in.readPublished(ctx, opts.Against, opts.Catalog, opts.Source); err != nil {
			return Report{}, err
		}
	}
	findings := slices.DeleteFunc(in.check(), in.isStaleImageOfUnreleased)
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	report := Report{Findings: findings, Rules: in.rules(), FallbackFile: in.fallbackFile(opts)}
	linted := in.scope(opts)
	waivers.apply(&report, linted)
	err = applyBaseline(ctx, &report, linted, opts)
	diag.Sort(report.Findings)
	return report, err
}

// isStaleImageOfUnreleased reports whether a finding says that an unreleased bundle has an earlier
// release's image. That is expected until its own image has been built.
func (in *inputs) isStaleImageOfUnreleased(f diag.Finding) bool {
	project := in.projects[f.Package]
	return f.Rule == diag.RuleImageStale && project != nil &&
		slices.ContainsFunc(project.Releases, func(r catalog.Release) bool {
			return r.Unreleased && slices.Equal(f.Versions, []string{r.Version.String()})
		})
}

// fallbackFile returns the first matrix, or else the file of the catalog's first package.
func (in *inputs) fallbackFile(opts Options) string {
	if names := slices.Sorted(maps.Keys(in.projects)); len(names) > 0 {
		return in.projects[names[0]].Matrix.File
	}
	for _, target := range in.targets {
		if len(target.Packages) > 0 {
			return target.Packages[0].At.File
		}
	}
	return opts.Catalog
}
