package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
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

	// project, or else targets, is set if no target was named, so that the catalog can be chosen for the
	// cluster's platform.
	project *catalog.Project
	targets *catalogs.Set
	// target is the name of the catalog's target, and platform is what it is for.
	target   string
	platform platform.Platform
	// noCatalogReason says why there is no catalog although there should be one, or is "".
	noCatalogReason string
	// bundlesAreMissing is true if the bundles were looked for, and are not where the matrix says.
	bundlesAreMissing bool
	bundles           []*bundle.Bundle
	builtChannels     []matrix.Channel
}

// LoadOptions says where [LoadPackage] looks. The zero value is fine.
type LoadOptions struct {
	// Releases, if not empty, stands in for the bundles, which are then not read.
	Releases version.Set
	// Catalog is a path or image to use instead of the catalog that the matrix generates.
	Catalog string
	// Target chooses among several catalogs. If empty, it is the one for the
	// cluster's platform, or the newest if the cluster shows none.
	Target   string
	Pull     source.Options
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
				if opts.Target == "" {
					p.project = project
				}
				return p, warnings, err
			}
		case project != nil && len(project.Releases) == 0 && !hasDamagedBundles(m, err):
			p.bundlesAreMissing = true
			warnings = noPredictionWarning(m, "the bundles are not at hand", err)
		default:
			return p, nil, err
		}
	}
	switch {
	case opts.Catalog != "":
		err := p.loadCatalog(ctx, opts)
		return p, nil, err
	case opts.Target != "":
		return p, nil, errors.New("there are no targets to choose from without the bundles or a catalog")
	}
	return p, warnings, nil
}

// hasDamagedBundles tells bundles that are there but cannot be read from bundles that are not there.
func hasDamagedBundles(m *matrix.Matrix, loadErr error) bool {
	return slices.ContainsFunc(diag.FindingsOf(loadErr, m.File), func(f diag.Finding) bool {
		isInside := func(s matrix.Source) bool { return strings.HasPrefix(f.File, filepath.ToSlash(m.Path(s.Ref))+"/") }
		_, err := os.ReadDir(f.File)
		isNoFolder := err != nil && !errors.Is(err, fs.ErrNotExist)
		return f.File != m.File && (isNoFolder || slices.ContainsFunc(m.Bundles, isInside))
	})
}

// describesBundles reports whether anything is known about the releases beyond what the matrix says.
func (p *Package) describesBundles() bool {
	return p.Catalog != nil || p.targets != nil || len(p.bundles) > 0
}

// buildCatalog generates the package's catalog for a target. If generation is refused, it returns a
// warning and leaves the package without a catalog.
func (p *Package) buildCatalog(project *catalog.Project, target string) ([]diag.Finding, error) {
	output, err := project.BuildTarget(target)
	p.Catalog = output.Catalog
	p.builtChannels = output.Channels
	p.target = output.Target
	p.platform = p.Matrix.Target(output.Target).Platform
	p.noCatalogReason = ""
	if _, refused := errors.AsType[*diag.RefusedError](err); refused {
		p.noCatalogReason = "no catalog can be generated: " + diag.FindingsOf(err, "")[0].Message
		return noPredictionWarning(project.Matrix, "no catalog can be generated", err), nil
	}
	return nil, err
}

// noPredictionWarning says that there is no catalog in which to predict upgrades, and why.
func noPredictionWarning(m *matrix.Matrix, what string, err error) []diag.Finding {
	cause := diag.FindingsOf(err, m.File)[0]
	return []diag.Finding{{
		Rule: diag.RuleNoPrediction, Severity: diag.Warning, Package: m.Package, Position: cause.Position,
		Message: fmt.Sprintf("%s (%s), so only upgrades that OLM has planned are checked", what, cause.Message),
	}}
}

// loadCatalog reads the package from a path or an image: from the named target, or else from the newest
// that has it. It fails if none has.
func (p *Package) loadCatalog(ctx context.Context, opts LoadOptions) error {
	set, err := catalogs.Open(ctx, opts.Catalog, opts.Pull)
	if err != nil {
		return err
	}
	targets := set.Targets()
	isPattern := targets == nil
	isForOpenShift := func(target string) bool { return platform.FromName(target).IsOpenShift() }
	if opts.Target != "" {
		targets = []string{opts.Target}
	} else if isPattern || slices.ContainsFunc(targets, isForOpenShift) {
		p.targets = set
	}
	var missing error
	for _, target := range slices.Backward(targets) {
		whole, err := set.Named(target)
		if err != nil {
			return err
		}
		err = p.takeFrom(whole)
		if _, isUnreadable := errors.AsType[*diag.InputError](err); err == nil || isUnreadable {
			return err
		}
		missing = cmp.Or(missing, err)
	}
	if isPattern && p.Catalog == nil {
		p.noCatalogReason = "the cluster shows no OpenShift version to choose the catalog by"
	}
	return missing
}

// takeFrom makes a catalog the package's own. It fails if that lacks the package.
func (p *Package) takeFrom(whole *catalogs.Catalog) error {
	objects, err := whole.Package(p.Matrix.Package)
	if err != nil {
		return err
	}
	if objects == nil {
		// The names alone let the error suggest the closest.
		objects = &fbc.Catalog{}
		for _, name := range whole.Packages() {
			if name != p.Matrix.Package {
				objects.Packages = append(objects.Packages, fbc.Package{Name: name})
			}
		}
	}
	if _, err := graph.New(objects, p.Matrix.Package); err != nil {
		return fmt.Errorf("%s: %w", whole.Label, err)
	}
	p.Catalog, p.target, p.platform, p.noCatalogReason = objects, whole.Name, whole.Platform, ""
	return nil
}

// preparedPackage is a [Package] together with all that its installations in one cluster share.
// Its Matrix may be nil.
type preparedPackage struct {
	Package
	name string
	// catalogs holds the catalog for each OpenShift on the way. It is set only with [Options.All].
	catalogs []packageCatalog
	// unknowns says why its catalog or its embedded matrix could not be read.
	unknowns []string
	// kindsInCatalog caches the result of readKindsInCatalog.
	kindsInCatalog func() (owned, described []kube.Kind)
	graph          *graph.Package
	checker        *preflight.Checker
	assessor       *upgrade.Assessor
	observations   []installed.Observation
	// clusterKubernetes is set if the cluster shows its Kubernetes, and no observation is about its platform.
	// platformUnknowns says why that could not be read.
	clusterKubernetes axis.Version
	platformUnknowns  []string
}

// prepare chooses the catalog for the observed platform, and builds its upgrade graph.
func (p *preparedPackage) prepare() error {
	if err := p.chooseCatalog(); err != nil {
		return err
	}
	if p.Releases.IsEmpty() && p.Matrix != nil {
		p.Releases = namedReleases(p.Matrix)
	}
	p.kindsInCatalog = sync.OnceValues(p.readKindsInCatalog)
	p.checker = preflight.NewChecker(p.Matrix, p.bundles...)
	p.assessor = upgrade.NewAssessor(p.Matrix, p.checker).OnlyFor(p.Releases, nil)
	if p.graph != nil {
		return nil
	}
	// The graph of an empty catalog can still read versions out of bundle names.
	emptyCatalog := &fbc.Catalog{Packages: []fbc.Package{{Name: p.name}}}
	var err error
	p.graph, err = graph.New(cmp.Or(p.Catalog, emptyCatalog), p.name)
	return err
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
