package lint

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
)

// embeddedProjects returns a project for each package of the catalog that has no matrix file, but carries a matrix.
// The catalog is checked against that matrix. The matrix itself is not checked, since nobody can edit it there.
func (in *inputs) embeddedProjects(c *fbc.Catalog) map[string]*catalog.Project {
	projects := map[string]*catalog.Project{}
	packages := c.ByPackage()
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		if in.projects[name] != nil {
			continue
		}
		embedded, err := matrix.FromCatalogs(name, packages[name])
		if embedded != nil && len(embedded.Later) > 0 {
			in.findings = append(in.findings, outdatedMatrix(embedded, packages[name]))
			continue
		}
		if embedded != nil {
			projects[name], err = catalog.OfRendered(embedded.Matrix, packages[name])
			in.checkers[name] = preflight.NewChecker(embedded.Matrix)
		}
		for _, f := range diag.FindingsOf(err, "") {
			f.Package = name
			in.findings = append(in.findings, f)
		}
	}
	return projects
}

func outdatedMatrix(embedded *matrix.Embedded, c *fbc.Catalog) diag.Finding {
	i := slices.IndexFunc(c.Bundles, func(b fbc.Bundle) bool { return b.Name == embedded.Bundle })
	return diag.Finding{
		Rule: diag.RuleBundleMismatch, Severity: diag.Warning, Position: c.Bundles[i].At, Package: embedded.Package,
		Message: fmt.Sprintf("%s does not know of release %s, so the catalog is not checked against it",
			embedded.File, embedded.Later[0]),
		Hint: "name the matrix file, and give new releases the matrix with embed: true",
	}
}
