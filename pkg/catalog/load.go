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
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// LoadOptions says how bundles are read. The zero value is fine.
type LoadOptions struct {
	// Metadata, if set, is the form for every target.
	Metadata fbc.Metadata
	// Thorough parses every file whole, and keeps each bundle's manifests.
	Thorough bool
	// Abridge and Inspect are those of [bundle.Options]. They are called from several goroutines.
	Abridge func(bundle.Manifest) []byte
	Inspect func(*bundle.Bundle)
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int)
	// Source says how images are fetched. Its Base is ignored.
	Source source.Options
	// Unreleased adds the matrix's unreleased bundle, for a project that is judged and never written.
	Unreleased bool

	// leaveOut is a folder that holds no release.
	leaveOut string
}

func (o LoadOptions) ofBundle() bundle.Options {
	return bundle.Options{Metadata: o.Metadata, Thorough: o.Thorough, Abridge: o.Abridge, Inspect: o.Inspect}
}

// Load reads the bundles that a matrix names. With a [diag.InputError] it
// also returns a project of what could be read, for a linter to go on with.
func Load(ctx context.Context, m *matrix.Matrix, opts LoadOptions) (*Project, error) {
	p := &Project{Matrix: m, Metadata: opts.Metadata, listed: slices.Clone(m.Targets)}
	opts.Source.Base = filepath.Dir(m.File)
	published, rendered := p.openRecord(ctx, opts.Source)
	if slices.ContainsFunc(p.targets(), func(t matrix.Target) bool { return t.Metadata == fbc.MetadataObject }) {
		opts.Metadata = fbc.MetadataObject
	}
	if m.Unreleased.Ref != "" {
		opts.leaveOut = m.Path(m.Unreleased.Ref)
	}
	sources := m.Bundles
	if len(sources) == 0 && published != nil && published.Catalogs == nil {
		sources = []matrix.Source{m.Published} // a hub's folder has its bundles
	}
	read := readSources(ctx, sources, opts)
	read.add(rendered)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	findings := slices.Concat(
		m.Warnings,
		read.findings,
		p.adopt(read),
		p.dropRepeats(),
		p.loadIcon(),
		p.deriveRecord(ctx, published),
	)
	findings = slices.Concat(findings, streams.Drift(m, p.Bundles()), p.addUnreleased(opts))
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
	return p, nil
}

// Packages returns the names of the packages that have bundles at the given
// paths or images, for when there is no matrix yet.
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

func (r reading) packages() []string {
	names := map[string]bool{}
	for _, release := range r.releases {
		names[release.Package] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// adopt takes the releases that belong to the matrix's package.
func (p *Project) adopt(read reading) []diag.Finding {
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
		return []diag.Finding{
			p.finding(
				diag.Error,
				diag.RuleBundleMismatch,
				m.At("package"),
				fmt.Sprintf(
					"no bundle belongs to package %s; they are of %s",
					m.Package,
					strings.Join(read.packages(), ", "),
				),
				"correct package or bundles",
			),
		}
	}
	return findings
}

// dropRepeats keeps one of each release, whatever order the sources are in,
// and sorts them.
func (p *Project) dropRepeats() []diag.Finding {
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
		switch first := &kept[len(kept)-1]; {
		case first.Dir != "" && release.Dir == "" && first.listing == nil:
			// The folder can give either form; the catalog knows where it was published.
			first.Image, first.Pinned, first.listing = cmp.Or(
				release.Image,
				first.Image,
			), release.Image, cmp.Or(
				release.listing,
				&fbc.Package{},
			)
		case release.Dir != "" && first.Dir != release.Dir, release.Image != "" && first.Image != release.Image:
			findings = append(findings, p.finding(
				diag.Error,
				diag.RuleBundleMismatch,
				release.At,
				fmt.Sprintf(
					"%s is also at %s",
					release.Name,
					first.At,
				),
				"remove one, or give it its own name and version",
			))
		}
	}
	p.Releases = kept
	return findings
}

// precedence prefers the copy of a release that holds the most.
func (r Release) precedence() int {
	switch {
	case r.Dir != "":
		return 0
	case r.renderedWith(propertyObject):
		return 1
	}
	return 2
}
