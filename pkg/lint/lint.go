// Package lint finds who a catalog will break, before it ships.
//
// opm validate checks a catalog's form. This package checks that too, and then
// walks every upgrade as OLM v0 and v1 will make it: who is stuck, who is moved
// down, and who loses the value of spec.version, the CRD version or the operand
// that they depend on. Given the published catalog, it finds what the new one
// takes away. It judges the edges as written and shares no logic with the
// generator, so it checks that as well.
//
// One cause is one finding, however many versions it hurts. [Rules] lists the
// kinds. Waivers and a baseline put known findings aside.
package lint

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// generatedFolder is where a project keeps what generate writes.
const generatedFolder = "catalog"

// Options says what to lint.
type Options struct {
	// Matrices are files or folders. With no Catalog either, they are all of compat/.
	Matrices []string
	// Catalog is a folder, file or image, which any matrices then judge.
	// Without it, the catalogs that the matrices generate are linted.
	Catalog string
	// Against is the published catalog: a folder, file or image, or a git
	// revision as REV or REV:PATH.
	Against string
	// OpenShift is the version that a catalog is for, if its folder's name does not tell.
	OpenShift version.Minor
	// OLM is the one that must accept every hop. If empty, it is each matrix's.
	// What only OLM v1 refuses is an error if that is named, and else a warning.
	OLM graph.OLM
	// Vars override each matrix's, for an unreleased bundle that is a template.
	Vars map[string]string
	// Waivers and Baseline are files. Left empty they are [WaiversFile] and
	// [BaselineFile], where those exist.
	Waivers, Baseline string
	// UpdateBaseline rewrites the baseline to hold what is found now.
	UpdateBaseline bool
	// Progress, if set, is called from several goroutines as bundles are read.
	Progress func(done, total int)
	Source   source.Options
}

// Report is what a run found.
type Report struct {
	// Findings is in a stable order, without those put aside.
	Findings []diag.Finding
	// Waived and Baselined count the findings put aside.
	Waived, Baselined int
	// Rules is [Rules] in the words of the matrices' operands.
	Rules []diag.Rule
	// Home is the file that stands for the whole run, for [diag.InRepository].
	Home string
}

// Fails reports whether any finding is at least as grave as threshold.
func (r Report) Fails(threshold diag.Severity) bool {
	order := []diag.Severity{diag.Error, diag.Warning, diag.Info}
	return slices.ContainsFunc(r.Findings, func(f diag.Finding) bool {
		return slices.Index(order, f.Severity) <= slices.Index(order, threshold)
	})
}

// Run lints. A file that cannot be read is a finding, and the rest is still
// linted. The error is a [diag.InputError] if there is nothing to go on with.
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
		if in.published, err = change.Load(
			ctx,
			opts.Against,
			cmp.Or(opts.Catalog, generatedFolder),
			opts.Source,
		); err != nil {
			return Report{}, err
		}
		in.checkPublished(opts.Against)
	}
	findings := slices.DeleteFunc(in.check(), in.isOfUnbuiltImage)
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	report, seen := Report{Findings: findings, Rules: in.rules(), Home: in.home(opts)}, in.scope(opts)
	waivers.apply(&report, seen)
	err = applyBaseline(ctx, &report, seen, opts)
	diag.Sort(report.Findings)
	return report, err
}

// Check lints a catalog in memory, with no matrix, waiver or baseline.
func Check(c *fbc.Catalog) []diag.Finding {
	in := inputs{targets: []fbc.Target{{Catalog: c}}}
	return in.check()
}

// scope is what a run looked at. A waiver or baseline entry for anything else is not stale.
type scope struct {
	matrix, published, partial bool
	// packages is nil if the whole project was linted.
	packages map[string]bool
}

func (in *inputs) scope(opts Options) scope {
	s := scope{
		matrix:    len(in.projects) > 0,
		published: len(in.published) > 0,
		partial:   len(in.damaged) > 0 || len(in.unbuilt) > 0,
	}
	if opts.Catalog == "" && (len(opts.Matrices) == 0 || slices.Contains(opts.Matrices, matrix.Folder)) {
		return s
	}
	s.packages = map[string]bool{}
	for _, target := range in.targets {
		for _, p := range target.Packages {
			s.packages[p.Name] = true
		}
	}
	return s
}

func (s scope) covers(rule, pkg string) bool {
	needs := ruleNamed(rule).needs
	if s.partial || needs == needsMatrix && !s.matrix || needs == needsPublished && !s.published {
		return false
	}
	return s.packages == nil || pkg == "" || s.packages[pkg] || rule == diag.RulePackageRemoved
}

func folderOf(at diag.Position) string { return filepath.Dir(at.File) }
