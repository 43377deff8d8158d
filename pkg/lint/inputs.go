package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// inputs is everything that one run has read.
type inputs struct {
	targets, published []fbc.Target
	projects           map[string]*catalog.Project
	checkers           map[string]*preflight.Checker
	// generated is set if the targets came from the projects.
	generated bool
	// onlyProjects leaves the other packages of the published catalog alone.
	onlyProjects bool
	// damaged holds the folders with an unreadable file, and unbuilt the packages
	// that could not be generated whole. What seems to be missing there may not be.
	damaged, unbuilt map[string]bool
	olm              graph.OLM
	findings         []diag.Finding
}

func readInputs(ctx context.Context, opts Options) (*inputs, error) {
	in := &inputs{
		projects:     map[string]*catalog.Project{},
		checkers:     map[string]*preflight.Checker{},
		damaged:      map[string]bool{},
		unbuilt:      map[string]bool{},
		olm:          opts.OLM,
		generated:    opts.Catalog == "",
		onlyProjects: opts.Catalog == "" && len(opts.Matrices) > 0,
	}
	if in.generated && len(opts.Matrices) == 0 {
		opts.Matrices = []string{matrix.Folder}
	}
	matrices, err := matrix.LoadAll(opts.Matrices...)
	if err != nil {
		return nil, err
	}
	for _, m := range matrices {
		if err := in.readProject(ctx, m, opts); err != nil {
			return nil, err
		}
	}
	if !in.generated {
		if err := in.readCatalog(ctx, opts); err != nil {
			return nil, err
		}
	}
	for i := range in.targets {
		// A target's own name outranks the option, which outranks a version in the catalog's path.
		if t := &in.targets[i]; t.Name == "" || !t.Platform.IsOpenShift() {
			t.Platform = cmp.Or(platform.OpenShift(opts.OpenShift), t.Platform)
		}
	}
	return in, nil
}

func (in *inputs) readProject(ctx context.Context, m *matrix.Matrix, opts Options) error {
	m.Vars = catalog.MergeVars(m.Vars, opts.Vars)
	checker := &preflight.Checker{Matrix: m}
	// No two releases have the same CSV, so whole ones would be most of a long history's memory.
	forget := func(bundle.Manifest) []byte { return nil }
	project, err := catalog.Load(
		ctx,
		m,
		catalog.LoadOptions{
			Thorough:   true,
			Inspect:    checker.Inspect,
			Abridge:    forget,
			Progress:   opts.Progress,
			Source:     opts.Source,
			Unreleased: in.generated,
		},
	)
	if project == nil || in.generated && err != nil && len(project.Releases) == 0 {
		return err
	}
	checker.Matrix = project.Matrix
	checker.Add(project.Bundles()...)
	in.checkers[m.Package] = checker
	in.projects[m.Package], in.findings = project, append(in.findings, diag.FindingsOf(err, m.File)...)
	if err != nil {
		in.unbuilt[m.Package] = true
	}
	for _, f := range project.Warnings {
		if f.Rule == bundle.RuleDropped || f.Rule == bundle.RuleDependency || f.Rule == catalog.RuleDrift {
			f.Severity = diag.Error
		}
		f.Package = m.Package
		in.findings = append(in.findings, f)
	}
	if !in.generated {
		return nil
	}
	outputs, err := project.Build()
	if refusal, ok := errors.AsType[*diag.RefusedError](err); ok {
		in.findings, in.unbuilt[m.Package] = append(in.findings, refusal.Findings...), true
		return nil
	}
	for _, output := range outputs {
		in.findings = append(in.findings, output.Warnings...)
	}
	in.targets = append(in.targets, targetsOf(outputs)...)
	return err
}

func targetsOf(outputs []catalog.Output) []fbc.Target {
	targets := make([]fbc.Target, len(outputs))
	for i, output := range outputs {
		targets[i] = fbc.Target{
			Name:     output.Target,
			Platform: platform.FromName(output.Target),
			Catalog:  output.Catalog,
		}
	}
	return targets
}

func (in *inputs) readCatalog(ctx context.Context, opts Options) error {
	tree, err := source.Open(ctx, opts.Catalog, opts.Source)
	if err != nil {
		return err
	}
	c, findings, err := fbc.Read(tree.Path, tree.Label)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if f.Rule == diag.RuleUnreadable {
			in.damaged[folderOf(f.Position)] = true
		}
	}
	empty := len(c.Packages)+len(c.Channels)+len(c.Bundles)+len(c.Deprecations) == 0
	if empty && len(in.damaged) > 0 {
		return &diag.InputError{Findings: findings}
	}
	if empty {
		findings = append(findings, diag.Finding{
			Rule: diag.RuleInvalid, Severity: diag.Error, Position: diag.Position{File: tree.Label},
			Message: "the catalog holds no package", Hint: "check the path, and any .indexignore",
		})
	}
	in.targets, in.findings = c.Targets(tree.Label), append(in.findings, findings...)
	for name, project := range in.projects {
		if len(in.damaged) == 0 &&
			!slices.ContainsFunc(c.Packages, func(p fbc.Package) bool { return p.Name == name }) {
			in.findings = append(in.findings, diag.Finding{
				Rule:     diag.RuleBundleMismatch,
				Severity: diag.Error,
				Position: project.Matrix.At("package"),
				Package:  name,
				Message: fmt.Sprintf(
					"%s has no package %s for this matrix to judge",
					tree.Label,
					name,
				),
				Hint: "name the catalog that holds it",
			})
		}
	}
	return nil
}

// checkPublished says so if there is nothing to compare with, lest a wrong path pass for a clean run.
func (in *inputs) checkPublished(ref string) {
	if !slices.ContainsFunc(in.published, func(t fbc.Target) bool { return len(t.Packages) > 0 }) {
		in.findings = append(in.findings, diag.Finding{
			Rule: diag.RuleNothingPublished, Severity: diag.Warning,
			Message: ref + " holds no published package, so nothing was compared",
			Hint:    "unless this is the first catalog, give its folder; in a git revision that is REVISION:PATH",
		})
	}
}

// isOfUnbuiltImage knows the finding that an unreleased bundle has an earlier image, as it may until its own is built.
func (in *inputs) isOfUnbuiltImage(f diag.Finding) bool {
	project := in.projects[f.Package]
	return f.Rule == diag.RuleImageStale && project != nil &&
		slices.ContainsFunc(project.Releases, func(r catalog.Release) bool {
			return r.Unreleased && slices.Equal(f.Versions, []string{r.Version.String()})
		})
}
