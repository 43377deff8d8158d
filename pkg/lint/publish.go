package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var refusalRules = []string{
	diag.RuleInstallRefused,
	diag.RuleOLMV1Unsupported,
	diag.RulePlatformMismatch,
	diag.RulePlatformUpgradeBlocked,
	diag.RuleCRDIncompatible,
	diag.RuleCRDVersionRemoved,
	diag.RuleEnumShrunk,
	diag.RuleSelectorChanged,
	diag.RuleImmutableChanged,
	diag.RuleInstallModeDropped,
	diag.RuleGuardStuck,
	diag.RuleGuardHarm,
}

// Refusals returns, as warnings, those errors of [Run] that say what OLM refuses or a guard holds, less any
// in [WaiversFile] or [BaselineFile]: history cannot be mended, and must not stop a release.
// If OLM cannot install a project's newest release, it returns a [diag.RefusedError].
func Refusals(ctx context.Context, projects []*catalog.Project) (warnings []diag.Finding, err error) {
	waivers, err := loadWaivers("")
	if err != nil {
		return nil, err
	}
	in := inputs{projects: map[string]*catalog.Project{}, checkers: map[string]*preflight.Checker{}, generated: true}
	for _, project := range projects {
		// Whoever publishes says why a catalog cannot be built.
		if outputs, err := project.Build(); err == nil {
			checker := &preflight.Checker{Matrix: project.Matrix}
			checker.Add(project.Bundles()...)
			in.projects[project.Matrix.Package], in.checkers[project.Matrix.Package], in.targets = project, checker, append(
				in.targets,
				targetsOf(outputs)...)
		}
	}
	report := Report{Findings: in.check()}
	waivers.apply(&report, scope{partial: true})
	if err := cmp.Or(applyBaseline(ctx, &report, scope{partial: true}, Options{}), ctx.Err()); err != nil {
		return nil, err
	}
	var refused []diag.Finding
	for _, f := range report.Findings {
		if f.Severity != diag.Error || !slices.Contains(refusalRules, f.Rule) {
			continue
		}
		newest := slices.MaxFunc(in.projects[f.Package].Versions(), version.Compare)
		if (f.Rule == diag.RuleInstallRefused || f.Rule == diag.RuleOLMV1Unsupported) &&
			slices.Contains(f.Versions, newest.String()) {
			f.Hint += fmt.Sprintf(
				"; to publish it all the same, add %s to the waivers in %s",
				waiverFor(f),
				waivers.file,
			)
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
