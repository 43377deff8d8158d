//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is a program with its arguments, which runs in the empty folder dir.
type command struct {
	dir  string
	args []string
	// allowFindings allows exit status 1, which lint gives for a fault in its input.
	allowFindings bool
}

// ours returns an olmcompat command.
func (b *bench) ours(args ...string) command {
	return command{dir: filepath.Join(b.scratch, "ours"), args: append([]string{b.olmcompat}, args...)}
}

// theirs returns an opm command.
func (b *bench) theirs(args ...string) command {
	return command{dir: filepath.Join(b.scratch, "theirs"), args: append([]string{b.opm}, args...)}
}

// printHeader starts a Markdown table.
func printHeader(columns ...string) {
	fmt.Printf("\n| %s |\n%s|\n", strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}

// stdoutFile is the file, in a command's folder, that takes its standard output.
const stdoutFile = "stdout"

// cost is the wall time and peak memory of a command.
type cost struct {
	seconds, megabytes float64
	// processor is the seconds that all cores spent on it, which other load on the machine hardly changes.
	processor float64
}

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MB", c.seconds, c.megabytes) }

// measure returns each command's median cost. They take turns, so that other
// load on the machine falls on all alike.
func (b *bench) measure(ctx context.Context, commands ...command) ([]cost, error) {
	runs := make([][]cost, len(commands))
	for range b.runs {
		for i, c := range commands {
			once, err := c.run(ctx)
			if err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], once)
		}
	}
	medians := make([]cost, len(commands))
	for i := range commands {
		medians[i] = cost{
			median(runs[i], func(c cost) float64 { return c.seconds }),
			median(runs[i], func(c cost) float64 { return c.megabytes }),
			median(runs[i], func(c cost) float64 { return c.processor }),
		}
	}
	return medians, nil
}

func median(runs []cost, figure func(cost) float64) float64 {
	var values []float64
	for _, run := range runs {
		values = append(values, figure(run))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// run empties the command's folder, which is also its home and its place for
// temporary files, so that nothing carries over from an earlier run.
func (c command) run(ctx context.Context) (cost, error) {
	if err := os.RemoveAll(c.dir); err != nil {
		return cost{}, err
	}
	if err := os.MkdirAll(c.dir, 0o755); err != nil {
		return cost{}, err
	}
	stdout, err := os.Create(filepath.Join(c.dir, stdoutFile))
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = stdout.Close() }()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, stdout, &stderr
	cmd.Env = append(os.Environ(), "HOME="+c.dir, "XDG_CACHE_HOME="+c.dir, "TMPDIR="+c.dir)
	start := time.Now()
	err = cmd.Run()
	elapsed := time.Since(start)
	if err != nil && (!c.allowFindings || cmd.ProcessState.ExitCode() != 1) {
		return cost{}, fmt.Errorf("%.200s: %w\n%.2000s", strings.Join(c.args, " "), err, &stderr)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024 // only macOS gives bytes, not kilobytes
	}
	processor := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return cost{elapsed.Seconds(), peak / 1e6, processor.Seconds()}, nil
}
