//go:build unix

package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Ten times the releases may take this many times as long, and this much memory.
const (
	maxGrowth    = 15
	maxMegabytes = 300
)

// release is a bundle directory with the word VERSION for its version.
//
//go:embed testdata/release
var release embed.FS

// history is a package with many releases. It holds the paths of a matrix that reads them from bundle
// directories, of one that reads them from a rendered catalog, and of that catalog.
type history struct{ fromBundles, fromCatalog, catalog string }

// measureScaling measures how time and memory grow from 1,000 releases to 10,000.
func (b *bench) measureScaling(ctx context.Context) error {
	small, err := b.writeHistory(ctx, 1_000)
	if err != nil {
		return err
	}
	large, err := b.writeHistory(ctx, 10_000)
	if err != nil {
		return err
	}
	printHeader("Job", "1,000 releases", "10,000 releases", "Times as long", "Target")
	generate := func(matrix string) command { return b.ours("generate", matrix, "-o", "catalog") }
	lintCatalog := func(catalog string) command { return b.ours("lint", "--catalog", catalog) }
	for _, row := range []struct {
		job          string
		small, large command
	}{
		{"`generate` from bundle directories", generate(small.fromBundles), generate(large.fromBundles)},
		{"`generate` from a rendered catalog", generate(small.fromCatalog), generate(large.fromCatalog)},
		{"`lint` with bundle directories", b.ours("lint", small.fromBundles), b.ours("lint", large.fromBundles)},
		{"`lint` with a rendered catalog", b.ours("lint", small.fromCatalog), b.ours("lint", large.fromCatalog)},
		{"`lint --catalog`", lintCatalog(small.catalog), lintCatalog(large.catalog)},
	} {
		costs, err := b.measure(ctx, row.small, row.large)
		if err != nil {
			return fmt.Errorf("%s: %w", row.job, err)
		}
		growth := costs[1].seconds / costs[0].seconds
		met := growth <= maxGrowth && costs[1].megabytes < maxMegabytes
		fmt.Printf("| %s | %s | %s | %.1f | at most %d times, under %d MB: %s |\n",
			row.job, costs[0], costs[1], growth, maxGrowth, maxMegabytes, metOrMissed(met))
	}
	return nil
}

func (b *bench) writeHistory(ctx context.Context, releases int) (history, error) {
	root := filepath.Join(b.scratch, fmt.Sprint(releases))
	bundles, rendered := filepath.Join(root, "bundles"), filepath.Join(root, "rendered")
	h := history{
		filepath.Join(root, "bundles.yaml"),
		filepath.Join(root, "rendered.yaml"),
		filepath.Join(rendered, "catalog"),
	}
	for i := range releases {
		if err := writeRelease(bundles, fmt.Sprintf("1.%d.%d", i/100, i%100)); err != nil {
			return h, err
		}
	}
	if err := writeMatrix(h.fromBundles, "gauge", bundles); err != nil {
		return h, err
	}
	if err := writeMatrix(h.fromCatalog, "gauge", h.catalog); err != nil {
		return h, err
	}
	_, err := command{dir: rendered, args: []string{b.olmcompat, "generate", h.fromBundles, "-o", "catalog"}}.run(ctx)
	return h, err
}

func writeRelease(bundles, version string) error {
	const source = "testdata/release"
	return fs.WalkDir(release, source, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(bundles, version, strings.TrimPrefix(name, source))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o755)
		}
		text, err := release.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "VERSION", version)), 0o644)
	})
}
