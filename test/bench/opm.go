//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// comparison is one job done by both programs.
type comparison struct {
	job          string
	ours, theirs command
	// target is how many times as fast as opm we must be.
	target float64
	// megabytes, if set, is the memory that we must stay under, in place of opm's.
	megabytes float64
	// catalog is our output, which must end in all that opm printed.
	catalog string
}

func (b *bench) compareWithOPM(ctx context.Context) error {
	comparisons, err := b.comparisons()
	if err != nil {
		return err
	}
	printHeader("Job", "olmcompat", "opm", "Times as fast", "Share of opm's memory", "Target")
	for _, c := range comparisons {
		costs, err := b.measure(ctx, c.ours, c.theirs)
		if err == nil && c.catalog != "" {
			err = checkEndsWith(c.catalog, filepath.Join(c.theirs.dir, stdoutFile))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.job, err)
		}
		ours, theirs := costs[0], costs[1]
		speedup := theirs.seconds / ours.seconds
		memoryShare := ours.megabytes / theirs.megabytes
		target := fmt.Sprintf("%.0f times, less memory", c.target)
		maxMegabytes := theirs.megabytes
		if c.megabytes > 0 {
			target = fmt.Sprintf("%.0f times, under %.0f MB", c.target, c.megabytes)
			maxMegabytes = c.megabytes
		}
		met := speedup >= c.target && ours.megabytes < maxMegabytes
		fmt.Printf("| %s | %s | %s | %.1f | %.0f%% | %s: %s |\n",
			c.job, ours, theirs, speedup, 100*memoryShare, target, metOrMissed(met))
	}
	return nil
}

func (b *bench) comparisons() ([]comparison, error) {
	var comparisons []comparison
	for _, render := range []struct {
		title, folder, pkg, form string
		target                   float64
	}{
		{"Sail", "sail", "sailoperator", "csv", 20},
		{"Sail", "sail", "sailoperator", "object", 3},
		{"Kiali", "kiali", "kiali", "csv", 12},
	} {
		c, err := b.generateComparison(filepath.Join(b.corpus, render.folder, "bundles"), render.pkg, render.form)
		if err != nil {
			return nil, err
		}
		c.job = fmt.Sprintf("`generate`, %s's bundles, `%s` form", render.title, render.form)
		c.target = render.target
		comparisons = append(comparisons, c)
	}
	catalog := filepath.Join(b.corpus, "catalogs", "v4.20")
	preflight, err := b.preflightComparison(comparisons[0].theirs)
	if err != nil {
		return nil, err
	}
	lint := b.ours("lint", "--catalog", catalog)
	lint.allowFindings = true
	validate := b.theirs("validate", catalog)
	linting := comparison{job: "`lint --catalog`, v4.20", target: 10, ours: lint, theirs: validate}
	return append(comparisons, preflight, linting), nil
}

// preflightComparison compares lint's checks of every upgrade with opm's rendering of the same bundles.
// It uses the matrix that init writes for Sail, whose many channels make for many upgrades.
func (b *bench) preflightComparison(render command) (comparison, error) {
	matrix, err := b.initMatrix("sail")
	if err != nil {
		return comparison{}, err
	}
	lint := b.ours("lint", "--olm", "v1", matrix)
	lint.allowFindings = true
	return comparison{job: "`lint --olm v1`, Sail's matrix", target: 4, megabytes: 400, ours: lint, theirs: render}, nil
}

// initMatrix returns the path of the matrix that init writes for an operator of the corpus.
func (b *bench) initMatrix(folder string, flags ...string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, folder)
	if err != nil {
		return "", err
	}
	matrix := filepath.Join(dir, "matrix.yaml")
	args := append([]string{"init", "--bundles", filepath.Join(b.corpus, folder, "bundles"), "-o", matrix}, flags...)
	if output, err := exec.Command(b.olmcompat, args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("init: %w: %s", err, output)
	}
	return matrix, nil
}

// generateComparison compares "olmcompat generate" with "opm render" on a folder of bundles.
func (b *bench) generateComparison(bundles, pkg, form string) (comparison, error) {
	matrix := filepath.Join(b.scratch, pkg+".yaml")
	if err := writeMatrix(matrix, pkg, bundles); err != nil {
		return comparison{}, err
	}
	render := []string{"render", "-o", "yaml", "--alpha-image-ref-template", imagePrefix + "{{.Version}}"}
	if form == "csv" {
		render = append(render, "--migrate-level", "bundle-object-to-csv-metadata")
	}
	entries, err := os.ReadDir(bundles)
	if err != nil {
		return comparison{}, err
	}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(bundles, entry.Name(), "manifests")); err == nil {
			render = append(render, filepath.Join(bundles, entry.Name()))
		}
	}
	generate := b.ours("generate", matrix, "-o", "catalog", "--metadata", form)
	return comparison{
		ours:    generate,
		theirs:  b.theirs(render...),
		catalog: filepath.Join(generate.dir, "catalog", pkg, "catalog.yaml"),
	}, nil
}

const imagePrefix = "registry.example.com/bundle:v"

// writeMatrix puts every release into one channel, each with an open skipRange.
func writeMatrix(path, pkg, bundles string) error {
	return os.WriteFile(path, fmt.Appendf(nil, `schema: olmcompat/v1
package: %s
bundles: %q
image: %s{version}
support:
  - {istio: "1.30", operator: "0.0+"}
channels:
  - {name: stable, prereleases: true}
`, pkg, bundles, imagePrefix), 0o644)
}

// checkEndsWith checks that the file whole ends with the content of the file end. It streams both,
// because memory that this process takes would count towards the peak of the commands that it starts.
func checkEndsWith(whole, end string) error {
	info, err := os.Stat(end)
	if err != nil {
		return err
	}
	var sums [][]byte
	for _, path := range []string{whole, end} {
		sum, err := hashTail(path, info.Size())
		if err != nil {
			return err
		}
		sums = append(sums, sum)
	}
	if info.Size() == 0 || !bytes.Equal(sums[0], sums[1]) {
		return fmt.Errorf("the bundles in %s are not those that opm renders", filepath.Base(whole))
	}
	return nil
}

func hashTail(path string, length int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(-length, io.SeekEnd); err != nil {
		return nil, fmt.Errorf("%s is shorter than opm's output: %w", filepath.Base(path), err)
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
