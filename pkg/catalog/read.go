package catalog

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/olmcompat/olmcompat/internal/parallel"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// parallelFetches limits how many sources are opened at once, and so the concurrent requests to a registry.
const parallelFetches = 8

// readResult holds the releases found in some sources, of any package, and the problems met in reading them.
type readResult struct {
	releases []foundRelease
	findings []diag.Finding
}

type foundRelease struct {
	Release
	// amongOthers is true if the release was found where bundles of other packages are expected too.
	amongOthers bool
}

func (r *readResult) add(other readResult) {
	r.releases = append(r.releases, other.releases...)
	r.findings = append(r.findings, other.findings...)
}

// inParallel calls read for each item, at most limit at a time, and returns the results in the items' order.
func inParallel[T, R any](
	ctx context.Context,
	limit int,
	items []T,
	progress func(done, total int),
	read func(T) R,
) []R {
	results := make([]R, len(items))
	var done atomic.Int64
	parallel.Each(limit, len(items), func(_, i int) {
		if ctx.Err() == nil {
			results[i] = read(items[i])
		}
		if progress != nil {
			progress(int(done.Add(1)), len(items))
		}
	})
	return results
}

// readSources reads every bundle in the sources. It first opens them all, which may wait for a registry, and
// then parses the bundle folders on every processor.
func readSources(ctx context.Context, sources []matrix.Source, opts LoadOptions) readResult {
	type openedSource struct {
		result readResult
		dirs   []bundleDir
	}
	open := func(from matrix.Source) openedSource {
		tree, err := source.Open(ctx, from.Ref, opts.Source)
		if err != nil {
			return openedSource{result: readResult{findings: sourceFindings(from, err)}}
		}
		if found := discover(tree); len(found.dirs) > 0 {
			return openedSource{result: readResult{findings: found.findings}, dirs: found.dirs}
		}
		return openedSource{result: readRendered(tree)}
	}
	var all readResult
	var dirs []bundleDir
	for _, opened := range inParallel(ctx, parallelFetches, sources, opts.Progress, open) {
		all.add(opened.result)
		dirs = append(dirs, opened.dirs...)
	}
	dirs = withoutUnreleased(dirs, opts.unreleasedDir)
	read := func(dir bundleDir) readResult { return readDir(dir, opts.bundleOptions()) }
	for _, result := range inParallel(ctx, runtime.GOMAXPROCS(0), dirs, opts.Progress, read) {
		all.add(result)
	}
	return all
}

// sourceFindings reports a source that cannot be opened, at the line of the matrix that names it.
func sourceFindings(from matrix.Source, err error) []diag.Finding {
	findings := slices.Clone(diag.FindingsOf(err, from.Ref))
	if from.At.File == "" {
		return findings // the source was named on the command line
	}
	for i, f := range findings {
		findings[i].Position = from.At
		findings[i].Message = f.File + ": " + f.Message
		findings[i].Hint = cmp.Or(f.Hint, "check the name; a path starts from the matrix's folder")
	}
	return findings
}

func readDir(dir bundleDir, opts bundle.Options) readResult {
	b, err := bundle.Read(os.DirFS(dir.Path), dir.Label, opts)
	if err != nil {
		return readResult{findings: diag.FindingsOf(err, dir.Label)}
	}
	release := Release{Bundle: b, Dir: dir.Path, Image: dir.Image, Pinned: dir.Pinned}
	return readResult{releases: []foundRelease{{Release: release, amongOthers: dir.nested}}}
}

// readRendered returns the bundles of a rendered catalog as releases.
func readRendered(tree source.Tree) readResult {
	c, findings, err := fbc.Read(tree.Path, tree.Label)
	if err != nil {
		return readResult{findings: diag.FindingsOf(err, tree.Label)}
	}
	// Only the bundles are used, so warnings and the faults of channels are for lint.
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool {
		return (f.Severity != diag.Error || f.Channel != "") && f.Rule != diag.RuleUnreadable
	})
	if len(c.Bundles) == 0 && !diag.HasErrors(findings) {
		err = diag.Unreadable(diag.Position{File: tree.Label}, "found no bundle here",
			"name a bundle (a folder with manifests/ and metadata/), a folder of bundles, or a rendered catalog")
		return readResult{findings: diag.FindingsOf(err, tree.Label)}
	}
	packages := map[string]*fbc.Package{}
	for i, p := range c.Packages {
		packages[p.Name] = &c.Packages[i]
	}
	r := readResult{findings: findings}
	for i, rendered := range c.Bundles {
		release, err := renderedRelease(&c.Bundles[i], packages[rendered.Package])
		if err != nil {
			r.findings = append(r.findings, diag.FindingsOf(err, rendered.At.File)...)
			continue
		}
		r.releases = append(r.releases, foundRelease{Release: release, amongOthers: true})
	}
	return r
}

// renderedRelease returns the release for an olm.bundle. pkg is the olm.package in the same catalog, or nil.
func renderedRelease(rendered *fbc.Bundle, pkg *fbc.Package) (Release, error) {
	b, err := bundle.FromRendered(*rendered)
	if err != nil {
		return Release{}, err
	}
	return Release{
		Bundle:         b,
		Image:          rendered.Image,
		Pinned:         rendered.Image,
		rendered:       rendered,
		catalogPackage: pkg,
	}, nil
}
