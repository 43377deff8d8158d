package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// packageCatalog is one package's part of the catalog that a cluster has on one OpenShift.
type packageCatalog struct {
	// catalog is nil if err says why it cannot be read.
	catalog *upgrade.Catalog
	err     error
	// objects is nil if the catalog lacks the package.
	objects *fbc.Catalog
	// origin is nil if the catalog is generated from a matrix, or if no origin could be chosen.
	origin *origin
}

// sharedPackage is a package as it comes from one choice of origins, with the installations that share it.
type sharedPackage struct {
	preparedPackage
	origins originChoice
	users   []*installation
}

// findAll finds every installation, its catalog on each OpenShift, and its matrix.
func (s *survey) findAll(ctx context.Context, packages []Package) (err error) {
	if err := s.findOpenShifts(ctx); err != nil {
		return err
	}
	if s.installations, err = s.listInstallations(ctx); err != nil {
		return err
	}
	shared, err := s.groupByOrigin(ctx, packages)
	if err != nil {
		return err
	}
	if err := s.readCatalogs(ctx, shared); err != nil {
		return err
	}
	for _, p := range shared {
		if p.Matrix != nil {
			if err := s.declareVersions(p.Matrix.AllAxes()); err != nil {
				return err
			}
		}
	}
	for _, p := range shared {
		if err := s.prepareInCluster(ctx, &p.preparedPackage); err != nil {
			return err
		}
		for _, in := range p.users {
			in.preparedPackage = p.preparedPackage
		}
	}
	return s.refuseUnknownAxes(packages)
}

// groupByOrigin makes the installations that have the same package from the same catalogs share their work.
func (s *survey) groupByOrigin(ctx context.Context, packages []Package) ([]*sharedPackage, error) {
	origins := s.listOrigins(ctx)
	var shared []*sharedPackage
	byKey := map[[2]string]*sharedPackage{}
	for _, in := range s.installations {
		name := in.requestedPackage()
		if name == "" {
			return nil, in.Unreadable("it names no package")
		}
		choice := origins.choiceOf(in)
		// A catalog that the user names may be one that the cluster has yet to get.
		if from := choice.candidates[0]; from.isAbsent && from.named == "" {
			in.sourceIsGone = true
			in.addFailure("its "+from.String()+" does not exist", "")
		}
		key := [2]string{name, choice.key}
		if byKey[key] == nil {
			byKey[key] = &sharedPackage{preparedPackage: givenPackage(packages, name), origins: choice}
			shared = append(shared, byKey[key])
		}
		byKey[key].users = append(byKey[key].users, in)
	}
	return shared, origins.refuseUnusedCatalogs()
}

// givenPackage returns the named one of the packages, or else one that has no matrix.
func givenPackage(packages []Package, name string) preparedPackage {
	if i := slices.IndexFunc(packages, func(p Package) bool { return p.Matrix.Package == name }); i >= 0 {
		return preparedPackage{Package: packages[i], name: name}
	}
	return preparedPackage{name: name}
}

// readCatalogs reads each package's catalogs, and the matrix that they hold. It fails only if
// a catalog that the user has named cannot be opened at all.
func (s *survey) readCatalogs(ctx context.Context, shared []*sharedPackage) error {
	if s.opts.BeforePull != nil {
		defer s.opts.BeforePull()()
	}
	opener := &catalogOpener{survey: s, sets: map[string]openedSet{}}
	if err := opener.openNamed(ctx); err != nil {
		return err
	}
	for _, p := range shared {
		for _, o := range p.origins.candidates {
			opener.open(ctx, o)
		}
	}
	var published []*sharedPackage
	for _, p := range shared {
		if p.project != nil && p.origins.isUnknown() {
			p.catalogs = s.generateCatalogs(ctx, &p.preparedPackage)
		} else {
			published = append(published, p)
		}
	}
	parallel.Each(runtime.GOMAXPROCS(0), len(published), func(_, i int) {
		published[i].readPublished(s.openShifts)
	})
	return ctx.Err()
}

// readPublished reads the package from its origin on each OpenShift. A matrix file wins over an embedded one.
func (p *sharedPackage) readPublished(openShifts []version.Minor) {
	graphs := map[*catalogs.Catalog]*graph.Package{}
	var all []*fbc.Catalog
	for _, openShift := range openShifts {
		var c packageCatalog
		var whole *catalogs.Catalog
		c.origin, whole, c.objects, c.err = p.origins.find(p.name, openShift)
		if c.err == nil && c.objects != nil && graphs[whole] == nil {
			if graphs[whole], c.err = graph.New(c.objects, p.name); c.err != nil {
				c.err = fmt.Errorf("%s: %w", whole.Label, c.err)
			}
			all = append(all, c.objects)
		}
		if c.err == nil {
			c.catalog = &upgrade.Catalog{Name: whole.Name, Graph: graphs[whole], Platform: whole.Platform}
		} else {
			c.objects, c.err = nil, cannotReadCatalog(openShift, c.err)
		}
		p.catalogs = append(p.catalogs, c)
	}
	if p.Matrix != nil {
		return
	}
	switch embedded, err := matrix.FromCatalogs(p.name, all...); {
	case err != nil:
		p.unknowns = append(p.unknowns, "cannot read the matrix in the catalog: "+OneLine(err))
	case embedded != nil:
		p.Matrix, p.Releases = embedded.Matrix, embedded.Releases
	}
}

// generateCatalogs returns the catalogs that a matrix generates, for a cluster that shows none of its own.
func (s *survey) generateCatalogs(ctx context.Context, p *preparedPackage) []packageCatalog {
	s.observe(ctx, p)
	byTarget := map[string]packageCatalog{}
	var all []packageCatalog
	for i, openShift := range s.openShifts {
		with := axis.Versions{axis.OpenShift: axis.OfMinor(openShift)}
		if i == 0 {
			with = p.newestVersions()
		}
		target, err := p.Matrix.TargetFor(with)
		if s.opts.Target != "" {
			target, err = s.opts.Target, nil
		}
		c, built := byTarget[target]
		if err != nil {
			c = packageCatalog{err: cannotReadCatalog(openShift, err)}
		} else if !built {
			c = p.generate(target)
			byTarget[target] = c
		}
		all = append(all, c)
	}
	return all
}

func (p *preparedPackage) generate(target string) packageCatalog {
	output, err := p.project.BuildTarget(target)
	var g *graph.Package
	if err == nil {
		g, err = graph.New(output.Catalog, p.name)
	}
	if err != nil {
		return packageCatalog{err: errors.New("no catalog can be generated: " + OneLine(err))}
	}
	built := &upgrade.Catalog{Name: output.Target, Graph: g, Platform: p.Matrix.Target(output.Target).Platform}
	return packageCatalog{catalog: built, objects: output.Catalog}
}

// observe finds the versions that a package's matrix asks about, and the platform.
func (s *survey) observe(ctx context.Context, p *preparedPackage) {
	p.observations = nil
	if p.Matrix != nil {
		p.observations = s.detector.Detect(ctx, p.Matrix)
	}
	s.observePlatform(ctx, p)
}

// prepareInCluster prepares a package with the first of its catalogs, if it has any, in place of the generated one.
func (s *survey) prepareInCluster(ctx context.Context, p *preparedPackage) error {
	s.observe(ctx, p)
	p.Package = Package{Matrix: p.Matrix, Releases: p.Releases, bundles: p.bundles}
	switch {
	case len(p.catalogs) == 0:
	case p.catalogs[0].err != nil:
		p.unknowns = append(p.unknowns, p.catalogs[0].err.Error())
	default:
		today := p.catalogs[0]
		p.Catalog, p.graph = today.objects, today.catalog.Graph
		p.target, p.platform = today.catalog.Name, today.catalog.Platform
	}
	return p.prepare()
}

func cannotReadCatalog(openShift version.Minor, err error) error {
	if openShift == (version.Minor{}) {
		return errors.New("cannot read the catalog: " + OneLine(err))
	}
	return fmt.Errorf("cannot read the catalog for OpenShift %s: %s", openShift, OneLine(err))
}

// OneLine words an error, which may have many findings, as a part of a sentence.
func OneLine(err error) string {
	input, hasFindings := errors.AsType[*diag.InputError](err)
	if !hasFindings || len(input.Findings) == 0 {
		return strings.Join(strings.Fields(err.Error()), " ")
	}
	first := input.Findings[0]
	text := first.Message
	if first.File != "" {
		text = first.Position.String() + ": " + text
	}
	if more := len(input.Findings) - 1; more > 0 {
		text += fmt.Sprintf(" (and %d more)", more)
	}
	return text
}
