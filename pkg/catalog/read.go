package catalog

import (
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

// parallelFetches bounds the requests to a registry.
const parallelFetches = 8

// reading is the releases of any package that some sources hold.
type reading struct {
	releases []foundRelease
	findings []diag.Finding
}

type foundRelease struct {
	Release
	// amongOthers is set where bundles of other packages are expected.
	amongOthers bool
}

func (r *reading) add(other reading) {
	r.releases = append(r.releases, other.releases...)
	r.findings = append(r.findings, other.findings...)
}

// inParallel returns the result of read for each item, in their order.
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

func readSources(ctx context.Context, sources []matrix.Source, opts LoadOptions) reading {
	type opened struct {
		reading
		dirs []bundleDir
	}
	var all reading
	var dirs []bundleDir
	for _, o := range inParallel(ctx, parallelFetches, sources, opts.Progress, func(from matrix.Source) opened {
		tree, err := source.Open(ctx, from.Ref, opts.Source)
		if err != nil {
			return opened{reading: reading{findings: unopened(from, err)}}
		}
		if found := discover(tree); len(found.dirs) > 0 {
			return opened{reading{findings: found.findings}, found.dirs}
		}
		return opened{reading: readRendered(tree)}
	}) {
		all.add(o.reading)
		dirs = append(dirs, o.dirs...)
	}
	dirs = withoutUnreleased(dirs, opts.leaveOut)
	for _, r := range inParallel(ctx, runtime.GOMAXPROCS(0), dirs, opts.Progress, func(dir bundleDir) reading { return readDir(dir, opts.ofBundle()) }) {
		all.add(r)
	}
	return all
}

// unopened blames the line of the matrix that names the source.
func unopened(from matrix.Source, err error) []diag.Finding {
	findings := slices.Clone(diag.FindingsOf(err, from.Ref))
	for i, f := range findings {
		if from.At.File == "" {
			break
		}
		findings[i].Position, findings[i].Message = from.At, f.File+": "+f.Message
		if f.Hint == "" {
			findings[i].Hint = "check the name; a path starts from the matrix's folder"
		}
	}
	return findings
}

func readDir(dir bundleDir, opts bundle.Options) reading {
	b, err := bundle.Read(os.DirFS(dir.Path), dir.Label, opts)
	if err != nil {
		return reading{findings: diag.FindingsOf(err, dir.Label)}
	}
	return reading{
		releases: []foundRelease{{Release{Bundle: b, Dir: dir.Path, Image: dir.Image, Pinned: dir.Pinned}, dir.nested}},
	}
}

func readRendered(tree source.Tree) reading {
	c, findings, err := fbc.Read(tree.Path, tree.Label)
	if err != nil || len(c.Bundles) == 0 && !diag.HasErrors(findings) {
		err = diag.Unreadable(diag.Position{File: tree.Label}, "found no bundle here",
			"name a bundle (a folder with manifests/ and metadata/), a folder of bundles, or a rendered catalog")
		return reading{findings: diag.FindingsOf(err, tree.Label)}
	}
	listings := map[string]*fbc.Package{}
	for i, p := range c.Packages {
		listings[p.Name] = &c.Packages[i]
	}
	// Only the bundles are used, so warnings about the rest are for lint.
	r := reading{
		findings: slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Rule != diag.RuleUnreadable }),
	}
	for i, rendered := range c.Bundles {
		b, err := bundle.FromRendered(rendered)
		if err != nil {
			r.findings = append(r.findings, diag.FindingsOf(err, rendered.At.File)...)
			continue
		}
		release := Release{
			Bundle:   b,
			Image:    rendered.Image,
			Pinned:   rendered.Image,
			rendered: &c.Bundles[i],
			listing:  listings[rendered.Package],
		}
		r.releases = append(r.releases, foundRelease{release, true})
	}
	return r
}
