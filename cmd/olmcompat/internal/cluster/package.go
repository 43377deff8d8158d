package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Package is what is known about an operator from outside the cluster.
type Package struct {
	Matrix *matrix.Matrix
	// Catalog, if set, is used to predict the upgrades that OLM has not planned yet.
	Catalog *fbc.Catalog
	// Releases holds the releases that the matrix was written for. No other release is safe. If it is
	// empty, they end with the newest minor version that the matrix names, so that an open range in a
	// stale matrix does not vouch for every future release.
	Releases version.Set

	// project is set if no target was named, so that the catalog can be rebuilt for the cluster's platform.
	project       *catalog.Project
	bundles       []*bundle.Bundle
	builtChannels []matrix.Channel
}

// LoadOptions says where [LoadPackage] looks. The zero value is fine.
type LoadOptions struct {
	// Releases, if not empty, stands in for the bundles, which are then not read.
	Releases version.Set
	// Catalog is a path or image to use instead of the catalog that the matrix generates.
	Catalog string
	// Target chooses among several catalogs. If empty, it is the one for the
	// cluster's platform if the matrix has rows for platforms, and otherwise the newest.
	Target   string
	Progress func(done, total int)
}

// LoadPackage reads the releases and the catalog of a matrix. If the bundles are not available, it
// returns a package without them, and a warning.
func LoadPackage(ctx context.Context, m *matrix.Matrix, opts LoadOptions) (Package, []diag.Finding, error) {
	p := Package{Matrix: m, Releases: opts.Releases}
	var warnings []diag.Finding
	if p.Releases.IsEmpty() {
		project, err := catalog.Load(ctx, m, catalog.LoadOptions{Metadata: fbc.MetadataCSV, Progress: opts.Progress})
		switch {
		case err == nil:
			p.Releases = version.Of(project.Versions()...)
			p.bundles = project.Bundles()
			if opts.Catalog == "" {
				warnings, err = p.buildCatalog(project, opts.Target)
				if opts.Target == "" && p.Catalog != nil {
					p.project = project
				}
				return p, warnings, err
			}
		case project != nil && len(project.Releases) == 0:
			warnings = noPredictionWarning(m, "the bundles are not at hand", err)
		default:
			return p, nil, err
		}
	}
	switch {
	case opts.Catalog != "":
		var err error
		p.Catalog, err = loadCatalog(ctx, opts.Catalog, m.Package, opts.Target)
		return p, nil, err
	case opts.Target != "":
		return p, nil, errors.New("there are no targets to choose from without the bundles or a catalog")
	}
	return p, warnings, nil
}

// buildCatalog generates the package's catalog for a target. If generation is refused, it returns a
// warning and leaves the package without a catalog.
func (p *Package) buildCatalog(project *catalog.Project, target string) ([]diag.Finding, error) {
	output, err := project.BuildTarget(target)
	p.Catalog = output.Catalog
	p.builtChannels = output.Channels
	if _, refused := errors.AsType[*diag.RefusedError](err); refused {
		return noPredictionWarning(project.Matrix, "no catalog can be generated", err), nil
	}
	return nil, err
}

// noPredictionWarning says that there is no catalog in which to predict upgrades, and why.
func noPredictionWarning(m *matrix.Matrix, what string, err error) []diag.Finding {
	cause := diag.FindingsOf(err, m.File)[0]
	return []diag.Finding{{
		Rule: diag.RuleNoPrediction, Severity: diag.Warning, Package: m.Package, Position: cause.Position,
		Message: fmt.Sprintf("%s (%s), so only upgrades that OLM has planned are judged", what, cause.Message),
	}}
}

// loadCatalog reads the catalog of one target from a path or an image. It fails if the package is not in it.
func loadCatalog(ctx context.Context, ref, pkg, target string) (*fbc.Catalog, error) {
	tree, err := source.Open(ctx, ref, source.Options{})
	if err != nil {
		return nil, err
	}
	whole, err := fbc.Load(tree.Path, tree.Label)
	if err != nil {
		return nil, err
	}
	if _, err := graph.New(whole, pkg); err != nil {
		return nil, fmt.Errorf("%s: %w", tree.Label, err)
	}
	chosen, err := whole.Target(tree.Label, pkg, target)
	return chosen.Catalog, err
}

// preparedPackage is a [Package] together with all that its installations in one cluster share.
type preparedPackage struct {
	Package
	graph           *graph.Package
	matrixEvaluator *matrix.Evaluator
	checker         *preflight.Checker
	observations    []installed.Observation
	// noCatalogReason says why there is no catalog for the cluster's platform, or is "".
	noCatalogReason string
}

// preparePackage chooses the catalog for the observed platform, and builds its upgrade graph.
func preparePackage(p Package, observations []installed.Observation) (preparedPackage, error) {
	var noCatalogReason string
	if p.project != nil {
		// While the platform is being upgraded, the catalog will soon be that of its newer version.
		combinations := installed.RunningOf(observations).Combinations()
		target, err := p.Matrix.TargetFor(combinations[len(combinations)-1])
		if err != nil {
			p.Catalog = nil
			noCatalogReason = err.Error()
		} else if target != "" {
			if _, err := p.buildCatalog(p.project, target); err != nil {
				return preparedPackage{}, err
			}
		}
	}
	if p.Releases.IsEmpty() {
		p.Releases = namedReleases(p.Matrix)
	}
	// The graph of an empty catalog can still read versions out of bundle names.
	emptyCatalog := &fbc.Catalog{Packages: []fbc.Package{{Name: p.Matrix.Package}}}
	g, err := graph.New(cmp.Or(p.Catalog, emptyCatalog), p.Matrix.Package)
	if err != nil {
		return preparedPackage{}, err
	}
	return preparedPackage{
		Package:         p,
		graph:           g,
		matrixEvaluator: p.Matrix.NewEvaluator(),
		checker:         preflight.NewChecker(p.Matrix, p.bundles...),
		observations:    observations,
		noCatalogReason: noCatalogReason,
	}, nil
}

// namedReleases returns every release up to the end of the newest minor version that the matrix names.
func namedReleases(m *matrix.Matrix) version.Set {
	var named []version.Minor
	for _, row := range m.Support {
		named = append(named, row.Operator.BoundaryMinors()...)
	}
	for _, stream := range m.Streams {
		named = append(named, stream.Operator.BoundaryMinors()...)
	}
	if len(named) == 0 {
		return version.Set{}
	}
	newest := slices.MaxFunc(named, version.Minor.Compare)
	return version.Below(version.Version{Major: newest.Major, Minor: newest.Minor}).Union(newest.Set())
}
