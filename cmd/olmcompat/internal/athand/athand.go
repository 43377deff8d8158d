// Package athand assesses the upgrades of a catalog with the help of the project's matrices and bundles, as far
// as they are on disk. A catalog in the olm.csv.metadata form holds no CRDs, so alone it says little of what
// OLM refuses. Nothing is fetched.
package athand

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Project holds the matrices at hand. The zero value has none.
type Project struct {
	Matrices []*matrix.Matrix
	// unreadable describes the matrices that could not be read. Each may be that of any package.
	unreadable []string
	// embedded holds the matrices that came with a catalog, by package.
	embedded map[string]embeddedMatrix
}

// embeddedMatrix has either a matrix, or why it could not be read.
type embeddedMatrix struct {
	*matrix.Embedded
	unreadable []string
}

// WithEmbedded returns the project with the matrix that a package's newest release carries in the catalogs.
// If the package has a matrix file, that wins.
func (p Project) WithEmbedded(pkg string, catalogs ...*fbc.Catalog) Project {
	if p.Matrix(pkg) != nil {
		return p
	}
	found, err := matrix.FromCatalogs(pkg, catalogs...)
	all := map[string]embeddedMatrix{pkg: {found, describe(err, pkg)}}
	maps.Copy(all, p.embedded)
	p.embedded = all
	return p
}

// Open reads the named matrices or, if none is named, those in the usual folder if there is one.
// Only a named matrix gives an error. Any other that cannot be read makes every answer unknown.
func Open(paths []string) (Project, error) {
	if len(paths) > 0 {
		matrices, err := matrix.LoadAll(paths...)
		return Project{Matrices: matrices}, err
	}
	if entries, err := os.ReadDir(matrix.Folder); len(entries) == 0 && !errors.Is(err, fs.ErrPermission) {
		return Project{}, nil
	}
	matrices, err := matrix.LoadAll(matrix.Folder)
	return Project{Matrices: matrices, unreadable: describe(err, matrix.Folder)}, nil
}

// Unreadable describes each matrix that could not be read.
func (p Project) Unreadable() []string { return p.unreadable }

// Matrix returns the matrix of a package, or nil. It leaves out an embedded one that is older than some release,
// since only an [Assessor] keeps that to the releases which it knows.
func (p Project) Matrix(pkg string) *matrix.Matrix {
	if i := slices.IndexFunc(p.Matrices, func(m *matrix.Matrix) bool { return m.Package == pkg }); i >= 0 {
		return p.Matrices[i]
	}
	if found := p.embedded[pkg].Embedded; found != nil && len(found.Later) == 0 {
		return found.Matrix
	}
	return nil
}

// Assessor is an [upgrade.Assessor] that also knows which of the project's files could not be read.
type Assessor struct {
	assessor                              *upgrade.Assessor
	unreadableMatrices, unreadableBundles []string
}

// Assessor reads the bundles of a package.
func (p Project) Assessor(ctx context.Context, pkg string) *Assessor {
	a := &Assessor{unreadableMatrices: slices.Concat(p.unreadable, p.embedded[pkg].unreadable)}
	if found := p.embedded[pkg].Embedded; found != nil {
		a.assessor = upgrade.NewAssessor(found.Matrix, preflight.NewChecker(found.Matrix)).OnlyFor(found.Releases, nil)
		return a
	}
	m := p.Matrix(pkg)
	var bundles []*bundle.Bundle
	if m != nil {
		var err error
		bundles, err = bundlesOnDisk(ctx, m)
		a.unreadableBundles = describe(err, m.File)
	}
	a.assessor = upgrade.NewAssessor(m, preflight.NewChecker(m, bundles...))
	return a
}

// Assess assesses an upgrade that OLM has chosen, and returns the state after it.
func (a *Assessor) Assess(s upgrade.State, move upgrade.Operator) (upgrade.Assessment, upgrade.State) {
	after := a.assessor.After(s, move)
	s.Cluster.Unknowns = a.unreadableMatrices
	result := a.assessor.Assess(s, move)
	// An unreadable bundle has no name, so it may be that of any release whose manifests are missing.
	if len(a.unreadableBundles) > 0 && result.Has(upgrade.NoManifests, upgrade.NotChecked) {
		s.Cluster.Unknowns = slices.Concat(a.unreadableMatrices, a.unreadableBundles)
		result = a.assessor.Assess(s, move)
	}
	return result, after
}

// bundlesOnDisk returns the bundles that it could read, even if it returns an error for others.
func bundlesOnDisk(ctx context.Context, m *matrix.Matrix) ([]*bundle.Bundle, error) {
	local := *m
	local.Published = matrix.Source{}
	local.Bundles = slices.DeleteFunc(slices.Clone(m.Bundles), func(s matrix.Source) bool {
		_, err := os.Stat(m.Path(s.Ref))
		return err != nil && !errors.Is(err, fs.ErrPermission)
	})
	if len(local.Bundles) == 0 {
		return nil, nil
	}
	project, err := catalog.Load(ctx, &local, catalog.LoadOptions{Metadata: fbc.MetadataCSV})
	if project == nil {
		return nil, err
	}
	return project.Bundles(), err
}

// describe names each file that an error, which may be nil, is about.
func describe(err error, fallbackFile string) (problems []string) {
	if err == nil {
		return nil
	}
	for _, f := range diag.FindingsOf(err, fallbackFile) {
		problems = append(problems, f.Position.String()+": "+f.Message)
	}
	return problems
}
