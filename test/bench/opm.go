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

// contest is one job done by both programs.
type contest struct {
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
	contests, err := b.contests()
	if err != nil {
		return err
	}
	fmt.Print(
		"\n| Job | olmcompat | opm | Times as fast | Share of opm's memory | Target |\n|---|---|---|---|---|---|\n",
	)
	for _, c := range contests {
		costs, err := b.measure(ctx, c.ours, c.theirs)
		if err == nil && c.catalog != "" {
			err = checkEndsWith(c.catalog, filepath.Join(c.theirs.dir, stdoutFile))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.job, err)
		}
		speed, memory := costs[1].seconds/costs[0].seconds, costs[0].megabytes/costs[1].megabytes
		target, lean := fmt.Sprintf("%.0f times, less memory", c.target), memory < 1
		if c.megabytes > 0 {
			target, lean = fmt.Sprintf("as fast, under %.0f MB", c.megabytes), costs[0].megabytes < c.megabytes
		}
		fmt.Printf(
			"| %s | %s | %s | %.1f | %.0f%% | %s: %s |\n",
			c.job,
			costs[0],
			costs[1],
			speed,
			100*memory,
			target,
			verdict(speed >= c.target && lean),
		)
	}
	return nil
}

func (b *bench) contests() ([]contest, error) {
	var contests []contest
	for _, render := range []struct {
		title, folder, pkg, form string
		target                   float64
	}{
		{"Sail", "sail", "sailoperator", "csv", 15},
		{"Sail", "sail", "sailoperator", "object", 3},
		{"Kiali", "kiali", "kiali", "csv", 12},
	} {
		c, err := b.rendering(filepath.Join(b.corpus, render.folder, "bundles"), render.pkg, render.form)
		if err != nil {
			return nil, err
		}
		c.job, c.target = fmt.Sprintf("`generate`, %s's bundles, `%s` form", render.title, render.form), render.target
		contests = append(contests, c)
	}
	catalog := filepath.Join(b.corpus, "catalogs", "v4.20")
	preflight, err := b.preflight(contests[0].theirs)
	if err != nil {
		return nil, err
	}
	return append(contests, preflight, contest{
		job:    "`lint --catalog`, v4.20",
		target: 10,
		ours: command{
			dir:     filepath.Join(b.scratch, "ours"),
			args:    []string{b.olmcompat, "lint", "--catalog", catalog},
			mayFind: true,
		},
		theirs: command{dir: filepath.Join(b.scratch, "theirs"), args: []string{b.opm, "validate", catalog}},
	}), nil
}

// preflight takes the matrix that init writes, whose many channels make many hops.
func (b *bench) preflight(render command) (contest, error) {
	matrix := filepath.Join(b.scratch, "sail-channels.yaml")
	output, err := exec.Command(b.olmcompat, "init", "--bundles", filepath.Join(b.corpus, "sail", "bundles"), "-o", matrix).
		CombinedOutput()
	if err != nil {
		return contest{}, fmt.Errorf("init: %w: %s", err, output)
	}
	return contest{
		job:       "`lint --olm v1`, Sail's matrix",
		target:    1,
		megabytes: 400,
		theirs:    render,
		ours: command{
			dir:     filepath.Join(b.scratch, "ours"),
			args:    []string{b.olmcompat, "lint", "--olm", "v1", matrix},
			mayFind: true,
		},
	}, nil
}

func (b *bench) rendering(bundles, pkg, form string) (contest, error) {
	matrix := filepath.Join(b.scratch, pkg+".yaml")
	if err := writeMatrix(matrix, pkg, bundles); err != nil {
		return contest{}, err
	}
	render := []string{b.opm, "render", "-o", "yaml", "--alpha-image-ref-template", imagePrefix + "{{.Version}}"}
	if form == "csv" {
		render = append(render, "--migrate-level", "bundle-object-to-csv-metadata")
	}
	entries, err := os.ReadDir(bundles)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(bundles, entry.Name(), "manifests")); err == nil {
			render = append(render, filepath.Join(bundles, entry.Name()))
		}
	}
	ours := filepath.Join(b.scratch, "ours")
	return contest{
		ours: command{
			dir:  ours,
			args: []string{b.olmcompat, "generate", matrix, "-o", "catalog", "--metadata", form},
		},
		theirs:  command{dir: filepath.Join(b.scratch, "theirs"), args: render},
		catalog: filepath.Join(ours, "catalog", pkg, "catalog.yaml"),
	}, err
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

// checkEndsWith streams both files, because a child's peak memory starts from its parent's.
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
