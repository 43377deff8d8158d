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

// history is one package's releases, as bundle directories and as a rendered catalog.
type history struct{ fromBundles, fromCatalog, catalog string }

func (b *bench) scale(ctx context.Context) error {
	small, err := b.writeHistory(ctx, 1_000)
	if err != nil {
		return err
	}
	large, err := b.writeHistory(ctx, 10_000)
	if err != nil {
		return err
	}
	fmt.Print("\n| Job | 1,000 releases | 10,000 releases | Times as long | Target |\n|---|---|---|---|---|\n")
	for _, row := range []struct {
		job  string
		args func(history) []string
	}{
		{"`generate` from bundle directories", func(h history) []string { return []string{"generate", h.fromBundles, "-o", "catalog"} }},
		{"`generate` from a rendered catalog", func(h history) []string { return []string{"generate", h.fromCatalog, "-o", "catalog"} }},
		{"`lint` with bundle directories", func(h history) []string { return []string{"lint", h.fromBundles} }},
		{"`lint` with a rendered catalog", func(h history) []string { return []string{"lint", h.fromCatalog} }},
		{"`lint --catalog`", func(h history) []string { return []string{"lint", "--catalog", h.catalog} }},
	} {
		on := func(h history) command {
			return command{dir: filepath.Join(b.scratch, "ours"), args: append([]string{b.olmcompat}, row.args(h)...)}
		}
		costs, err := b.measure(ctx, on(small), on(large))
		if err != nil {
			return fmt.Errorf("%s: %w", row.job, err)
		}
		growth := costs[1].seconds / costs[0].seconds
		fmt.Printf(
			"| %s | %s | %s | %.1f | at most %d times, under %d MB: %s |\n",
			row.job,
			costs[0],
			costs[1],
			growth,
			maxGrowth,
			maxMegabytes,
			verdict(growth <= maxGrowth && costs[1].megabytes < maxMegabytes),
		)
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
