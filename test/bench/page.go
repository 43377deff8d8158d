//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const maxPageMegabytes = 2.5

// measurePlans measures the support page and a long plan. The real operators' pages need the corpus.
func (b *bench) measurePlans(ctx context.Context, hasCorpus bool) error {
	printHeader("Job", "Processor time", "Compared with", "Times as much", "The page", "Target")
	if hasCorpus {
		table := filepath.Join(b.corpus, "kiali", "istio-support.2026.yaml")
		if err := b.measureRealPage(ctx, "Kiali", "kiali", 3, "--import", table); err != nil {
			return err
		}
		if err := b.measureRealPage(ctx, "Sail", "sail", 1); err != nil {
			return err
		}
	}
	if err := b.measureLongPlan(ctx); err != nil {
		return err
	}
	return b.measureLongPage(ctx)
}

// measureRealPage compares the page of the matrix that init writes with opm's rendering of the same bundles.
func (b *bench) measureRealPage(ctx context.Context, title, folder string, maxRatio float64, flags ...string) error {
	matrix, err := b.initMatrix(folder, flags...)
	if err != nil {
		return err
	}
	render, err := b.generateComparison(filepath.Join(b.corpus, folder, "bundles"), folder, "csv")
	if err != nil {
		return err
	}
	costs, size, err := b.measurePage(ctx, matrix, render.theirs)
	if err != nil {
		return err
	}
	ratio := costs[0].processor / costs[1].processor
	fmt.Printf("| `docs --format html`, %s | %.2f s | `opm render`, %.2f s | %.1f | %.1f MB | "+
		"at most %.0f, under %.1f MB: %s |\n", title, costs[0].processor, costs[1].processor, ratio, size,
		maxRatio, maxPageMegabytes, metOrMissed(ratio <= maxRatio && size < maxPageMegabytes))
	return nil
}

// measurePage returns the cost of a matrix's page, followed by those of other commands, and its size in megabytes.
func (b *bench) measurePage(ctx context.Context, matrix string, others ...command) ([]cost, float64, error) {
	docs := b.ours("docs", matrix, "--format", "html")
	costs, err := b.measure(ctx, append([]command{docs}, others...)...)
	if err != nil {
		return nil, 0, err
	}
	written, err := os.Stat(filepath.Join(docs.dir, stdoutFile))
	if err != nil {
		return nil, 0, err
	}
	return costs, float64(written.Size()) / 1e6, nil
}

// measureLongPlan compares a plan across every Istio and every target with generating all the targets' catalogs.
func (b *bench) measureLongPlan(ctx context.Context) error {
	const (
		minors, releases, targets = 100, 750, 30
		firstOpenShift            = 10
		maxRatio                  = 3
	)
	var rows string
	for i := range releases {
		istio := i * minors / releases
		rows += fmt.Sprintf("- {istio: 1.%d..1.%d, operator: \"1.%d\"}\n", istio, istio+2, i)
	}
	rows += "targets:\n"
	for i := range targets {
		rows += fmt.Sprintf("- v4.%d\n", firstOpenShift+i)
	}
	matrix, err := b.writeProject("plan", releases, rows)
	if err != nil {
		return err
	}
	plan := b.ours("plan", matrix, "--operator=1.0.0", "--istio=1.0", fmt.Sprint("--to-istio=1.", minors),
		fmt.Sprint("--with=openshift=4.", firstOpenShift), fmt.Sprint("--to=openshift=4.", firstOpenShift+targets-1))
	costs, err := b.measure(ctx, plan, b.ours("generate", matrix, "-o", "catalog"))
	if err != nil {
		return err
	}
	ratio := costs[0].processor / costs[1].processor
	fmt.Printf(
		"| `plan` across %d minor versions, %d releases and %d targets | %.2f s | `generate`, %.2f s | %.1f | | "+
			"at most %d: %s |\n",
		minors,
		releases,
		targets,
		costs[0].processor,
		costs[1].processor,
		ratio,
		maxRatio,
		metOrMissed(ratio <= maxRatio),
	)
	return nil
}

// measureLongPage measures the support page of a long history, in which each release serves three minors.
func (b *bench) measureLongPage(ctx context.Context) error {
	const minors, maxSeconds, maxMegabytes = 300, 2, 150
	var rows string
	for i := range minors - 2 {
		rows += fmt.Sprintf("- {istio: 1.%d..1.%d, operator: \"1.%[1]d\"}\n", i, i+2)
	}
	matrix, err := b.writeProject("page", minors-2, rows)
	if err != nil {
		return err
	}
	costs, size, err := b.measurePage(ctx, matrix)
	if err != nil {
		return err
	}
	met := costs[0].seconds < maxSeconds && costs[0].megabytes < maxMegabytes
	printHeader("Job", "olmcompat", "The page", "Target")
	fmt.Printf("| `docs --format html`, %d minor versions | %s | %.1f MB | under %d s and %d MB: %s |\n",
		minors, costs[0], size, maxSeconds, maxMegabytes, metOrMissed(met))
	return nil
}

// writeProject writes the releases 1.0.0, 1.1.0 and so on, and returns the path of a matrix that ends in the rows.
func (b *bench) writeProject(name string, releases int, rows string) (string, error) {
	root := filepath.Join(b.scratch, name)
	for i := range releases {
		if err := writeRelease(filepath.Join(root, "bundles"), fmt.Sprintf("1.%d.0", i)); err != nil {
			return "", err
		}
	}
	matrix := filepath.Join(root, "matrix.yaml")
	return matrix, os.WriteFile(matrix, []byte(`schema: olmcompat/v1
package: gauge
bundles: bundles
image: registry.example.com/gauge:v{version}
channels: [stable, "stable-istio-{istio}"]
support:
`+rows), 0o644)
}
