package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// CompareOptions says what [CompareWithPublished] compares with.
type CompareOptions struct {
	// Against is the published catalog, as in [Options].
	Against string
	// Folder is the catalog's path in a git revision. The default is "catalog".
	Folder string
	// Waivers is a file. The default is [WaiversFile], which need not exist.
	Waivers string
	// Source says how images are fetched.
	Source source.Options
}

// CompareWithPublished compares newly built catalogs with the published ones. It returns a [diag.RefusedError] if they
// take a target, a channel or an upgrade path away from anyone, and no waiver allows that. It returns its
// other findings as warnings. It ignores the published catalog's other packages.
func CompareWithPublished(
	ctx context.Context,
	outputs []catalog.Output,
	opts CompareOptions,
) (warnings []diag.Finding, err error) {
	waivers, err := loadWaivers(opts.Waivers)
	if err != nil {
		return nil, err
	}
	in := inputs{targets: targetsOf(outputs), generated: true, onlyProjects: true}
	if err := in.readPublished(ctx, opts.Against, opts.Folder, opts.Source); err != nil {
		return nil, err
	}
	report := Report{Findings: append(in.findings, in.checkAgainstPublished()...)}
	waivers.apply(&report, runScope{partial: true})
	diag.Sort(report.Findings)
	var refused []diag.Finding
	for _, f := range report.Findings {
		if f.Rule == diag.RuleBundleChanged || f.Rule == diag.RuleJumpOpened || f.Rule == diag.RuleNothingPublished {
			f.Severity = diag.Warning
			warnings = append(warnings, f)
			continue
		}
		f.Severity = diag.Error
		f.Hint += fmt.Sprintf("; to let it go, add %s to the waivers in %s", waiverFor(f), waivers.file)
		refused = append(refused, f)
	}
	if len(refused) > 0 {
		return warnings, &diag.RefusedError{Findings: refused}
	}
	return warnings, nil
}

// refusalRules lists the rules about what OLM refuses or an upgrade guard holds.
var refusalRules = []string{
	diag.RuleInstallRefused,
	diag.RuleConversionUnserved,
	diag.RuleOLMV1Unsupported,
	diag.RulePlatformMismatch,
	diag.RulePlatformUpgradeBlocked,
	diag.RuleCRDIncompatible,
	diag.RuleCRDVersionRemoved,
	diag.RuleEnumShrunk,
	diag.RuleSelectorChanged,
	diag.RuleImmutableChanged,
	diag.RuleInstallModeDropped,
	diag.RuleDependencyConflict,
	diag.RuleNotChecked,
	diag.RuleGuardStuck,
	diag.RuleGuardHarm,
}

// CheckBeforePublish checks projects that are about to be published. It returns a [diag.RefusedError] if OLM cannot
// install a project's newest release. The other errors of [Run] about what OLM refuses or an upgrade guard
// holds are returned as warnings, because published history cannot be corrected and must not stop a release.
// It leaves out the findings that are in [WaiversFile] or [BaselineFile].
func CheckBeforePublish(ctx context.Context, projects []*catalog.Project) (warnings []diag.Finding, err error) {
	waivers, err := loadWaivers("")
	if err != nil {
		return nil, err
	}
	in := inputs{projects: map[string]*catalog.Project{}, checkers: map[string]*preflight.Checker{}, generated: true}
	for _, project := range projects {
		outputs, err := project.Build()
		if err != nil {
			return nil, err
		}
		name := project.Matrix.Package
		in.projects[name] = project
		in.checkers[name] = preflight.NewChecker(project.Matrix, project.Bundles()...)
		in.targets = append(in.targets, targetsOf(outputs)...)
	}
	report := Report{Findings: in.check()}
	waivers.apply(&report, runScope{partial: true})
	if err := cmp.Or(applyBaseline(ctx, &report, runScope{partial: true}, Options{}), ctx.Err()); err != nil {
		return nil, err
	}
	var refused []diag.Finding
	for _, f := range report.Findings {
		if f.Severity != diag.Error || !slices.Contains(refusalRules, f.Rule) {
			continue
		}
		newest := slices.MaxFunc(in.projects[f.Package].Versions(), version.Compare)
		cannotRun := f.Rule == diag.RuleInstallRefused || f.Rule == diag.RuleOLMV1Unsupported ||
			f.Rule == diag.RuleConversionUnserved
		if cannotRun && slices.Contains(f.Versions, newest.String()) {
			f.Hint += fmt.Sprintf("; to publish it all the same, add %s to the waivers in %s",
				waiverFor(f), waivers.file)
			refused = append(refused, f)
		} else {
			f.Severity = diag.Warning
			warnings = append(warnings, f)
		}
	}
	if len(refused) > 0 {
		return warnings, &diag.RefusedError{Findings: refused}
	}
	return warnings, nil
}
