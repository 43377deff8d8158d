package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// LoadOptions says how bundles are read. The zero value is ready for use.
type LoadOptions struct {
	// Metadata, if set, overrides the metadata form of every target.
	Metadata fbc.Metadata
	// Thorough keeps each bundle's manifests.
	Thorough bool
	// RefuseDefects makes [Load] return a [diag.RefusedError] if a release that is neither published nor
	// withdrawn has [bundle.Bundle.Defects]. Set it to write catalogs.
	RefuseDefects bool
	// Abridge and Inspect are passed on in [bundle.Options]. They are called from several goroutines.
	Abridge func(bundle.Manifest) []byte
	Inspect func(*bundle.Bundle)
	// Progress, if set, is called after each source or bundle is read, from several goroutines.
	Progress func(done, total int)
	// Source says how images are fetched. [Load] ignores its Base, since paths start from the matrix's folder.
	Source source.Options
	// Unreleased adds the matrix's unreleased bundle to the releases. Use it to check a project before a
	// release, and not to write catalogs.
	Unreleased bool

	// Adding names a release that is only now being made. It is not taken to be published just because it was built
	// in the published folder of bundles.
	Adding *version.Version

	// unreleasedDir is the folder of the unreleased bundle, which is skipped when releases are looked for.
	unreleasedDir string
}

func (o LoadOptions) bundleOptions() bundle.Options {
	return bundle.Options{Metadata: o.Metadata, Thorough: o.Thorough, Abridge: o.Abridge, Inspect: o.Inspect}
}

// Load reads the bundles and published catalogs that a matrix names. If some cannot be read, it returns a
// [diag.InputError] together with a project that holds the rest, so that a linter can carry on.
func Load(ctx context.Context, m *matrix.Matrix, opts LoadOptions) (*Project, error) {
	p := &Project{Matrix: m, Metadata: opts.Metadata, allTargets: slices.Clone(m.Targets)}
	opts.Source.Base = filepath.Dir(m.File)
	location, rendered := p.openPublished(ctx, opts.Source)
	if slices.ContainsFunc(p.targets(), func(t matrix.Target) bool { return t.Metadata == fbc.MetadataObject }) {
		opts.Metadata = fbc.MetadataObject
	}
	if m.Unreleased.Ref != "" {
		opts.unreleasedDir = m.Path(m.Unreleased.Ref)
	}
	sources := m.Bundles
	if len(sources) == 0 && location != nil && location.Catalogs == nil {
		sources = []matrix.Source{m.Published} // a hub's folder also holds the bundles
	}
	read := readSources(ctx, sources, opts)
	read.add(rendered)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Each step changes the project, and relies on the steps before it.
	findings := slices.Concat(m.Warnings, read.findings)
	findings = append(findings, p.addReleases(read)...)
	findings = append(findings, p.deduplicateReleases()...)
	findings = append(findings, p.loadIcon()...)
	findings = append(findings, p.derivePublished(ctx, location, opts)...)
	findings = append(findings, streams.Drift(m, p.Bundles())...)
	if opts.Thorough || opts.RefuseDefects { // Reading the CSVs again takes time, so only lint and the writers do.
		findings = append(findings, declared.Drift(m, p.Bundles(), p.Published)...)
	}
	findings = append(findings, p.addUnreleased(opts)...)
	for _, release := range p.Releases {
		findings = append(findings, release.Problems...)
	}
	diag.Sort(findings)
	var problems []diag.Finding
	for _, f := range findings {
		if f.Severity == diag.Error {
			problems = append(problems, f)
		} else {
			p.Warnings = append(p.Warnings, f)
		}
	}
	if len(problems) > 0 {
		return p, &diag.InputError{Findings: problems}
	}
	if opts.RefuseDefects {
		return p, p.checkDefects()
	}
	return p, nil
}

// Packages returns the sorted names of the packages that have bundles at the given paths or images. It needs
// no matrix.
func Packages(ctx context.Context, refs []string, opts LoadOptions) ([]string, error) {
	sources := make([]matrix.Source, len(refs))
	for i, ref := range refs {
		sources[i].Ref = ref
	}
	read := readSources(ctx, sources, opts)
	if diag.HasErrors(read.findings) {
		return nil, &diag.InputError{Findings: read.findings}
	}
	return read.packages(), ctx.Err()
}

func (r readResult) packages() []string {
	names := map[string]bool{}
	for _, release := range r.releases {
		names[release.Package] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// addReleases adds the releases of the matrix's package, and reports bundles of other packages where none are
// expected.
func (p *Project) addReleases(read readResult) []diag.Finding {
	m := p.Matrix
	var findings []diag.Finding
	for _, found := range read.releases {
		switch {
		case found.Package == m.Package:
			if found.Dir != "" {
				found.Image = cmp.Or(found.Image, m.BundleImage(found.Name, found.Version))
			}
			p.Releases = append(p.Releases, found.Release)
		case !found.amongOthers:
			findings = append(findings, p.finding(diag.Error, diag.RuleBundleMismatch, found.At,
				fmt.Sprintf("bundle %s belongs to package %s, not %s", found.Name, found.Package, m.Package),
				"correct the package in its metadata/annotations.yaml, or move it to that package's folder"))
		}
	}
	if len(p.Releases) == 0 && len(read.releases) > 0 {
		others := strings.Join(read.packages(), ", ")
		message := fmt.Sprintf("no bundle belongs to package %s; they belong to %s", m.Package, others)
		const hint = "correct package or bundles"
		return []diag.Finding{p.finding(diag.Error, diag.RuleBundleMismatch, m.PositionOf("package"), message, hint)}
	}
	return findings
}

// deduplicateReleases sorts the releases and keeps one copy of each. Which copy it keeps does not depend on
// the order of the sources. It reports copies that contradict each other.
func (p *Project) deduplicateReleases() []diag.Finding {
	slices.SortFunc(p.Releases, func(a, b Release) int {
		return cmp.Or(
			compareReleases(a, b),
			cmp.Compare(a.precedence(), b.precedence()),
			cmp.Compare(a.At.File, b.At.File),
			cmp.Compare(a.At.Line, b.At.Line),
		)
	})
	var findings []diag.Finding
	var kept []Release
	for _, release := range p.Releases {
		if len(kept) == 0 || compareReleases(kept[len(kept)-1], release) != 0 {
			kept = append(kept, release)
			continue
		}
		first := &kept[len(kept)-1]
		switch {
		case first.Dir != "" && release.Dir == "" && first.catalogPackage == nil:
			// The folder can be rendered in either form, but only the catalog knows the published image.
			first.Image = cmp.Or(release.Image, first.Image)
			first.Pinned = release.Image
			first.catalogPackage = cmp.Or(release.catalogPackage, &fbc.Package{})
		case release.Dir != "" && first.Dir != release.Dir, release.Image != "" && first.Image != release.Image:
			message := fmt.Sprintf("%s is also at %s", release.Name, first.At)
			const hint = "remove one, or give it its own name and version"
			findings = append(findings, p.finding(diag.Error, diag.RuleBundleMismatch, release.At, message, hint))
		}
	}
	p.Releases = kept
	return findings
}

// precedence ranks the copies of a release by how much they hold: first a folder, then a catalog entry with
// manifests, then one without.
func (r Release) precedence() int {
	switch {
	case r.Dir != "":
		return 0
	case r.renderedWith(propertyObject):
		return 1
	}
	return 2
}
