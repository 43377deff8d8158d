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

// Package is what is known of an operator outside the cluster.
type Package struct {
	Matrix *matrix.Matrix
	// Catalog, if set, predicts the hops that OLM has not planned yet.
	Catalog *fbc.Catalog
	// Releases holds those that the matrix was written for; no other is safe.
	// If empty, they end with the newest minor that the matrix names, so that an
	// open range in a stale matrix does not vouch for every release to come.
	Releases version.Set

	// project is set if no target was named, so that the cluster's own can be taken.
	project       *catalog.Project
	bundles       []*bundle.Bundle
	channelsBuilt []matrix.Channel
}

// LoadOptions says where [LoadPackage] looks. The zero value is fine.
type LoadOptions struct {
	// Releases, if not empty, stands in for the bundles, which are then not read.
	Releases version.Set
	// Catalog is a path or image to use instead of the catalog that the matrix generates.
	Catalog string
	// Target chooses among several catalogs. If empty, it is the one for the
	// cluster's platform where the matrix judges that, and else the newest.
	Target   string
	Progress func(done, total int)
}

// LoadPackage adds the releases and the catalog to a matrix. Where the bundles
// are not at hand it does without, and returns a warning.
func LoadPackage(
	ctx context.Context,
	m *matrix.Matrix,
	opts LoadOptions,
) (p Package, warnings []diag.Finding, err error) {
	p = Package{Matrix: m, Releases: opts.Releases}
	if p.Releases.IsEmpty() {
		project, err := catalog.Load(ctx, m, catalog.LoadOptions{Metadata: fbc.MetadataCSV, Progress: opts.Progress})
		switch {
		case err == nil:
			p.Releases, p.bundles = version.Of(project.Versions()...), project.Bundles()
			if opts.Catalog == "" {
				warnings, err = p.generate(project, opts.Target)
				if opts.Target == "" && p.Catalog != nil {
					p.project = project
				}
				return p, warnings, err
			}
		case project != nil && len(project.Releases) == 0:
			warnings = doingWithout(m, "the bundles are not at hand", err)
		default:
			return p, nil, err
		}
	}
	switch {
	case opts.Catalog != "":
		p.Catalog, err = published(ctx, opts.Catalog, m.Package, opts.Target)
		return p, nil, err
	case opts.Target != "":
		return p, nil, errors.New("there are no targets to choose from without the bundles or a catalog")
	}
	return p, warnings, nil
}

func (p *Package) generate(project *catalog.Project, target string) ([]diag.Finding, error) {
	output, err := project.BuildTarget(target)
	p.Catalog, p.channelsBuilt = output.Catalog, output.Channels
	if _, refused := errors.AsType[*diag.RefusedError](err); refused {
		return doingWithout(project.Matrix, "no catalog can be generated", err), nil
	}
	return nil, err
}

func doingWithout(m *matrix.Matrix, what string, err error) []diag.Finding {
	cause := diag.FindingsOf(err, m.File)[0]
	return []diag.Finding{{
		Rule: diag.RuleNoPrediction, Severity: diag.Warning, Package: m.Package, Position: cause.Position,
		Message: fmt.Sprintf("%s (%s), so only upgrades that OLM has planned are judged", what, cause.Message),
	}}
}

func published(ctx context.Context, ref, pkg, target string) (*fbc.Catalog, error) {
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

// subject is a [Package] made ready for questions.
type subject struct {
	Package
	graph     *graph.Package
	bench     *matrix.Evaluator
	checker   *preflight.Checker
	sightings []installed.Observation
	// uncatalogued says why there is no catalog for the cluster's platform, or is "".
	uncatalogued string
}

func newSubject(p Package, sightings []installed.Observation) (subject, error) {
	// During an upgrade of the platform, the catalog is soon that of the newer one.
	questions := installed.RunningOf(sightings).Questions()
	var uncatalogued string
	switch target, err := p.Matrix.TargetFor(questions[len(questions)-1]); {
	case p.project == nil:
	case err != nil:
		p.Catalog, uncatalogued = nil, err.Error()
	case target != "":
		if _, err = p.generate(p.project, target); err != nil {
			return subject{}, err
		}
	}
	if p.Releases.IsEmpty() {
		p.Releases = namedReleases(p.Matrix)
	}
	// The graph of an empty catalog still reads versions out of bundle names.
	g, err := graph.New(
		cmp.Or(p.Catalog, &fbc.Catalog{Packages: []fbc.Package{{Name: p.Matrix.Package}}}),
		p.Matrix.Package,
	)
	checker := preflight.NewChecker(p.Matrix, p.bundles...)
	return subject{p, g, p.Matrix.NewEvaluator(), checker, sightings, uncatalogued}, err
}

func namedReleases(m *matrix.Matrix) version.Set {
	var named []version.Minor
	for _, row := range m.Support {
		named = append(named, row.Operator.Ends()...)
	}
	for _, stream := range m.Streams {
		named = append(named, stream.Operator.Ends()...)
	}
	if len(named) == 0 {
		return version.Set{}
	}
	newest := slices.MaxFunc(named, version.Minor.Compare)
	return version.Below(version.Version{Major: newest.Major, Minor: newest.Minor}).Union(newest.Set())
}
