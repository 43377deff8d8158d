//go:build unix

// Bench runs olmcompat beside the real opm on the same input, and prints
// ratios of wall time and peak memory as Markdown tables.
//
// It is a measurement, not a test: a missed target is marked, and only a
// command that fails, or whose output differs from opm's, is an error.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
)

// bench holds the two programs, the input and a scratch folder, all as absolute paths.
type bench struct {
	olmcompat, opm, corpus, scratch string
	runs                            int
	only                            string
}

func main() {
	var b bench
	flag.StringVar(&b.olmcompat, "olmcompat", "../../bin/olmcompat", "the program to measure")
	flag.StringVar(&b.opm, "opm", "../../bin/opm", "the real opm")
	corpus := cmp.Or(os.Getenv("OLMCOMPAT_CORPUS"), "../../../shared/corpus")
	flag.StringVar(&b.corpus, "corpus", corpus, "the corpus of real bundles and catalogs")
	flag.IntVar(&b.runs, "runs", 5, "the number of runs of which to take the median")
	flag.StringVar(&b.only, "only", "", `print one table: "opm", "cluster", "scaling" or "page"`)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.runs < 1 || !slices.Contains([]string{"", "opm", "cluster", "scaling", "page"}, b.only) {
		return fmt.Errorf(`-runs must be at least 1, and -only "opm", "cluster", "scaling" or "page"`)
	}
	if b.scratch, err = os.MkdirTemp("", "olmcompat-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	for _, path := range []*string{&b.olmcompat, &b.opm, &b.corpus, &b.scratch} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	fmt.Printf("Medians of %d runs on %s/%s with %d cores.\n", b.runs, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	_, noCorpus := os.Stat(b.corpus)
	if noCorpus != nil && (b.wants("opm") || b.wants("cluster") || b.wants("page")) {
		fmt.Printf("\nNot compared with opm: there is no corpus at %s; set OLMCOMPAT_CORPUS.\n", b.corpus)
	}
	if noCorpus == nil && b.wants("opm") {
		err = b.compareWithOPM(ctx)
	}
	if err == nil && noCorpus == nil && b.wants("cluster") {
		err = b.measureCluster(ctx)
	}
	if err == nil && b.wants("scaling") {
		err = b.measureScaling(ctx)
	}
	if err == nil && b.wants("page") {
		err = b.measurePlans(ctx, noCorpus == nil)
	}
	return err
}

func (b *bench) wants(table string) bool { return b.only == "" || b.only == table }

func metOrMissed(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
