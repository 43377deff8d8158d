package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const ruleNoPrediction = "no-prediction"

// Package is what is known of an operator outside the cluster.
type Package struct {
	Matrix *matrix.Matrix
	// Catalog, if set, predicts the hops that OLM has not planned yet.
	Catalog *fbc.Catalog
	// Releases holds those that the matrix was written for; no other is safe.
	// If empty, they end with the newest minor that the matrix names, so that an
	// open range in a stale matrix does not vouch for every release to come.
	Releases version.Set
}

// LoadOptions says where [LoadPackage] looks. The zero value is fine.
type LoadOptions struct {
	// Releases, if not empty, stands in for the bundles, which are then not read.
	Releases version.Set
	// Catalog is a path or image to use instead of the catalog that the matrix generates.
	Catalog string
	// Target chooses among several catalogs. If empty, it is the last.
	Target   string
	Progress func(done, total int)
}

// LoadPackage adds the releases and the catalog to a matrix. Where the bundles
// are not at hand it does without, and returns a warning.
func LoadPackage(ctx context.Context, m *matrix.Matrix, opts LoadOptions) (p Package, warnings []diag.Finding, err error) {
	p = Package{Matrix: m, Releases: opts.Releases}
	var targets []fbc.Target
	if p.Releases.IsEmpty() {
		project, err := catalog.Load(ctx, m, catalog.LoadOptions{Metadata: fbc.MetadataCSV, Progress: opts.Progress})
		switch {
		case err == nil:
			p.Releases = version.Of(project.Versions()...)
			targets, warnings = generated(project)
		case project != nil && len(project.Releases) == 0:
			warnings = doingWithout(m, "the bundles are not at hand", err)
		default:
			return p, nil, err
		}
	}
	if opts.Catalog != "" {
		warnings = nil
		if targets, err = published(ctx, opts.Catalog, m.Package); err != nil {
			return p, nil, err
		}
	}
	p.Catalog, err = choose(targets, opts.Target)
	return p, warnings, err
}

func generated(project *catalog.Project) (targets []fbc.Target, warnings []diag.Finding) {
	outputs, err := project.Build()
	if err != nil {
		return nil, doingWithout(project.Matrix, "no catalog can be generated", err)
	}
	for _, output := range outputs {
		targets = append(targets, fbc.Target{Name: output.Target, Catalog: output.Catalog})
	}
	return targets, nil
}

func doingWithout(m *matrix.Matrix, what string, err error) []diag.Finding {
	cause := diag.FindingsOf(err, m.File)[0]
	return []diag.Finding{{
		Rule: ruleNoPrediction, Severity: diag.Warning, Package: m.Package, Position: cause.Position,
		Message: fmt.Sprintf("%s (%s), so only upgrades that OLM has planned are judged", what, cause.Message),
	}}
}

func published(ctx context.Context, ref, pkg string) ([]fbc.Target, error) {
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
	return slices.DeleteFunc(whole.Targets(tree.Label), func(t fbc.Target) bool {
		_, lacks := graph.New(t.Catalog, pkg)
		return lacks != nil
	}), nil
}

func choose(targets []fbc.Target, name string) (*fbc.Catalog, error) {
	var names []string
	for _, target := range slices.Backward(targets) {
		if name == "" || name == target.Name {
			return target.Catalog, nil
		}
		names = append(names, target.Name)
	}
	if name == "" {
		return nil, nil
	}
	if strings.Join(names, "") == "" {
		return nil, errors.New("there are no targets to choose from")
	}
	return nil, fmt.Errorf("there is no target %q; choose one of %s", name, strings.Join(names, ", "))
}

// subject is a [Package] made ready for questions.
type subject struct {
	Package
	graph *graph.Package
}

func newSubject(p Package) (subject, error) {
	if p.Releases.IsEmpty() {
		p.Releases = namedReleases(p.Matrix)
	}
	// The graph of an empty catalog still reads versions out of bundle names.
	g, err := graph.New(cmp.Or(p.Catalog, &fbc.Catalog{Packages: []fbc.Package{{Name: p.Matrix.Package}}}), p.Matrix.Package)
	return subject{p, g}, err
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
