// Command hub runs olmcompat on the operators of a checkout of community-operators-prod, and fails
// if a command crashes or runs out of time. It only reads the checkout, and reaches no registry.
//
//	hub -olmcompat bin/olmcompat CHECKOUT [OPERATOR]...
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/olmcompat/olmcompat/internal/parallel"
)

type options struct {
	program, checkout string
	// operators is empty for all that the checkout has.
	operators []string
	timeout   time.Duration
	jobs      int
}

func main() {
	var opts options
	flag.StringVar(&opts.program, "olmcompat", "bin/olmcompat", "the program to run")
	flag.DurationVar(&opts.timeout, "timeout", 5*time.Minute, "how long one command may take")
	flag.IntVar(&opts.jobs, "jobs", runtime.GOMAXPROCS(0), "how many operators are tried at once")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: hub [flags] CHECKOUT [OPERATOR]...")
		os.Exit(2)
	}
	opts.checkout, opts.operators = flag.Arg(0), flag.Args()[1:]
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, opts, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hub:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out io.Writer) error {
	folders, err := operatorFolders(opts.checkout, opts.operators)
	if err != nil {
		return err
	}
	r := runner{timeout: opts.timeout}
	if r.program, err = filepath.Abs(opts.program); err != nil {
		return err
	}
	if r.logs, err = os.MkdirTemp("", "olmcompat-hub-"); err != nil {
		return err
	}
	// A catalog template names bundle images, and the result must not depend on pulling them.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the hub test reaches no registry", http.StatusForbidden)
	}))
	defer proxy.Close()
	r.proxy = proxy.URL
	fmt.Fprintf(out, "Each command's output is in %s.\n", r.logs)

	results, errs := make([][]result, len(folders)), make([]error, len(folders))
	parallel.Each(max(1, opts.jobs), len(folders), func(_, i int) {
		results[i], errs[i] = r.tryOperator(ctx, folders[i])
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(append(errs, summarize(out, slices.Concat(results...)))...)
}

// operatorFolders returns the absolute paths of the named operators, or of all if none is named.
func operatorFolders(checkout string, names []string) ([]string, error) {
	root, err := filepath.Abs(filepath.Join(checkout, "operators"))
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, fmt.Errorf("%s is not a checkout of community-operators-prod: %w", checkout, err)
	}
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && (len(names) == 0 || slices.Contains(names, entry.Name())) {
			folders = append(folders, filepath.Join(root, entry.Name()))
		}
	}
	for _, name := range names {
		if !slices.Contains(folders, filepath.Join(root, name)) {
			return nil, fmt.Errorf("%s has no operator %q", root, name)
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("%s has no operators", root)
	}
	return folders, nil
}

// summarize prints how often each command ended in each way. It returns an error for each crash and timeout.
func summarize(out io.Writer, results []result) error {
	const maxNamed = 4
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "COMMAND\tEND\tOPERATORS\tSLOWEST\tSLOWEST FIRST")
	var failures []error
	for _, command := range commands {
		byEnd := map[end][]result{}
		for _, r := range results {
			if r.command != command {
				continue
			}
			byEnd[r.end] = append(byEnd[r.end], r)
			if r.end == crashed || r.end == timedOut {
				failures = append(failures, fmt.Errorf("%s of %s: %s; see %s", command, r.operator, r.end, r.log))
			}
		}
		for _, e := range slices.Sorted(maps.Keys(byEnd)) {
			group := byEnd[e]
			slices.SortStableFunc(group, func(a, b result) int { return cmp.Compare(b.took, a.took) })
			var names []string
			for _, r := range group[:min(maxNamed, len(group))] {
				names = append(names, r.operator)
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%.1fs\t%s\n",
				command, e, len(group), group[0].took.Seconds(), strings.Join(names, " "))
		}
	}
	return errors.Join(append(failures, table.Flush())...)
}
