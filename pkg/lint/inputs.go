package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/change"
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
	// targets holds the catalogs to lint, and published those to compare them with.
	targets, published []fbc.Target
	// projects and checkers are keyed by package name.
	projects map[string]*catalog.Project
	checkers map[string]*preflight.Checker
	// embedded holds the projects of the packages whose matrix came with the catalog.
	embedded map[string]*catalog.Project
	// generated is set if the targets were built from the projects.
	generated bool
	// onlyProjects is set if the published catalog's other packages are to be ignored.
	onlyProjects bool
	// damaged holds the folders that have an unreadable file, and incomplete the packages that could
	// not be loaded or built in full. An object that seems to be missing from those may well exist.
	damaged, incomplete map[string]bool
	olm                 graph.OLM
	// findings holds the problems that were found while reading.
	findings []diag.Finding
}

func readInputs(ctx context.Context, opts Options) (*inputs, error) {
	in := &inputs{
		projects:     map[string]*catalog.Project{},
		checkers:     map[string]*preflight.Checker{},
		damaged:      map[string]bool{},
		incomplete:   map[string]bool{},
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

// readProject loads a matrix's bundles and, unless a catalog was given, builds its catalogs.
func (in *inputs) readProject(ctx context.Context, m *matrix.Matrix, opts Options) error {
	m.Vars = catalog.MergeVars(m.Vars, opts.Vars)
	// The preflight sees each bundle as it is loaded, and then the manifests are dropped.
	// No two releases have the same CSV, so keeping them would take most of the run's memory.
	var inspected preflight.Cache
	project, err := catalog.Load(ctx, m, catalog.LoadOptions{
		Thorough:   true,
		Inspect:    inspected.Inspect,
		Abridge:    func(bundle.Manifest) []byte { return nil },
		Progress:   opts.Progress,
		Source:     opts.Source,
		Unreleased: in.generated,
	})
	if project == nil || in.generated && err != nil && len(project.Releases) == 0 {
		return err
	}
	in.projects[m.Package] = project
	// Of two published bundles with one name, the catalog takes the last and a checker the first.
	bundles := project.Bundles()
	slices.Reverse(bundles)
	in.checkers[m.Package] = inspected.NewChecker(project.Matrix, bundles...)
	if err != nil {
		in.findings = append(in.findings, diag.FindingsOf(err, m.File)...)
		in.incomplete[m.Package] = true
	}
	for _, f := range project.Warnings {
		if f.Rule == diag.RuleBundleFileDropped || f.Rule == diag.RuleBadDependency || f.Rule == diag.RuleStreamsDrift {
			f.Severity = diag.Error
		}
		f.Package = m.Package
		in.findings = append(in.findings, f)
	}
	if !in.generated {
		return nil
	}
	outputs, err := project.Build()
	if refused, ok := errors.AsType[*diag.RefusedError](err); ok {
		in.findings = append(in.findings, refused.Findings...)
		in.incomplete[m.Package] = true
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
	in.targets = c.Targets(tree.Label)
	in.findings = append(in.findings, findings...)
	in.embedded = in.embeddedProjects(c)
	for name, project := range in.projects {
		hasPackage := slices.ContainsFunc(c.Packages, func(p fbc.Package) bool { return p.Name == name })
		if !hasPackage && len(in.damaged) == 0 {
			in.findings = append(in.findings, diag.Finding{
				Rule:     diag.RuleBundleMismatch,
				Severity: diag.Error,
				Position: project.Matrix.PositionOf("package"),
				Package:  name,
				Message:  fmt.Sprintf("%s has no package %s to check against this matrix", tree.Label, name),
				Hint:     "name the catalog that holds it",
			})
		}
	}
	return nil
}

// readPublished reads the catalog to compare with. folder is its path if ref is a git revision without one.
// It warns if that catalog is empty, so that a wrong path does not pass for a clean run.
func (in *inputs) readPublished(ctx context.Context, ref, folder string, opts source.Options) error {
	published, err := change.Load(ctx, ref, cmp.Or(folder, generatedFolder), opts)
	if err != nil {
		return err
	}
	in.published = published
	if !slices.ContainsFunc(in.published, func(t fbc.Target) bool { return len(t.Packages) > 0 }) {
		in.findings = append(in.findings, diag.Finding{
			Rule: diag.RuleNothingPublished, Severity: diag.Warning,
			Message: ref + " holds no published package, so nothing was compared",
			Hint:    "unless this is the first catalog, give its folder; in a git revision that is REVISION:PATH",
		})
	}
	return nil
}

// isDamaged reports whether one package's objects may be incomplete because a file could not be read.
func (in *inputs) isDamaged(c *fbc.Catalog) bool {
	if len(in.damaged) == 0 {
		return false
	}
	if len(c.Packages) == 0 || len(c.Bundles) == 0 || len(c.Channels) == 0 {
		return true
	}
	return in.damaged[folderOf(c.Packages[0].At)] ||
		slices.ContainsFunc(c.Channels, func(o fbc.Channel) bool { return in.damaged[folderOf(o.At)] }) ||
		slices.ContainsFunc(c.Bundles, func(o fbc.Bundle) bool { return in.damaged[folderOf(o.At)] })
}

func folderOf(at diag.Position) string { return filepath.Dir(at.File) }
