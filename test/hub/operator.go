package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// commands are run on each operator, in this order.
var commands = []string{"init", "generate", "lint", "plan", "docs"}

// end is how a command ended: with an exit status that olmcompat documents, or in one of the ways below.
type end string

const (
	succeeded end = "exit 0"
	crashed   end = "crash"
	timedOut  end = "timeout"
	// skipped means that an earlier command did not write what this one needs.
	skipped end = "skipped"
)

type result struct {
	operator, command string
	end               end
	took              time.Duration
	// log is the file that holds the command line, the output and the end.
	log string
}

type runner struct {
	program string
	// logs is the temporary folder, which gets a subfolder for each operator.
	logs    string
	proxy   string
	timeout time.Duration
}

// tryOperator runs every command in a new project for the operator, and then keeps only the matrix and the logs.
func (r runner) tryOperator(ctx context.Context, bundles string) (results []result, err error) {
	name := filepath.Base(bundles)
	project := filepath.Join(r.logs, name)
	scratch, catalog := filepath.Join(project, "tmp"), filepath.Join(project, "catalog")
	if err := os.MkdirAll(scratch, 0o750); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch), os.RemoveAll(catalog)) }()
	ends := map[string]end{}
	for _, command := range commands {
		done := result{operator: name, command: command, end: skipped}
		args, runs := []string{command}, command == "init" || ends["init"] == succeeded
		switch command {
		case "init":
			args = append(args, "--bundles", bundles)
		case "lint":
			args = append(args, "--olm", "v1")
		case "plan":
			if runs = ends["generate"] == succeeded; runs {
				flags, err := planFlags(catalog)
				if err != nil {
					return results, fmt.Errorf("reading what generate wrote for %s: %w", name, err)
				}
				args = append(args, flags...)
			}
		}
		if runs {
			started := time.Now()
			done.log = filepath.Join(project, command+".log")
			if done.end, err = r.execute(ctx, args, scratch, done.log); err != nil {
				return results, err
			}
			done.took = time.Since(started)
		}
		ends[command] = done.end
		results = append(results, done)
	}
	return results, nil
}

// planFlags asks for the longest plan: from the lowest release of the oldest catalog to the newest OpenShift.
func planFlags(folder string) ([]string, error) {
	catalog, err := fbc.Load(folder, folder)
	if err != nil {
		return nil, err
	}
	targets := catalog.Targets(folder)
	oldest, newest := targets[0], targets[len(targets)-1]
	from, to := "4.18", "4.19"
	if oldest.Platform.IsOpenShift() && newest.Platform.IsOpenShift() {
		from, to = oldest.Platform.OpenShift.String(), newest.Platform.OpenShift.String()
	}
	for _, p := range graph.Packages(oldest.Catalog) {
		if c := p.Channel(p.DefaultChannel); c != nil && len(c.Members()) > 0 {
			return []string{
				"--operator", c.Members()[0].String(), "--channel", c.Name,
				"--with", "openshift=" + from, "--to", "openshift=" + to,
			}, nil
		}
	}
	return nil, fmt.Errorf("%s has no default channel with a release", cmp.Or(oldest.Name, "the catalog"))
}

// goroutineTrace tells a crash from bad input, since Go's runtime and olmcompat both exit with status 2.
var goroutineTrace = regexp.MustCompile(`(?m)^goroutine \d+ .*\[`)

// execute runs olmcompat in the folder of the log file. Its temporary files and caches go to scratch.
func (r runner) execute(ctx context.Context, args []string, scratch, log string) (end, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir = filepath.Dir(log)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "TMPDIR=" + scratch,
		"HTTP_PROXY=" + r.proxy, "HTTPS_PROXY=" + r.proxy,
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err
	}
	status := cmd.ProcessState.ExitCode()
	ended := end(fmt.Sprint("exit ", status))
	switch {
	case status < 0 && ctx.Err() != nil:
		ended = timedOut
	case status < 0 || status > 2 || goroutineTrace.Match(output.Bytes()):
		ended = crashed
	}
	text := fmt.Appendf(nil, "$ olmcompat %s\n%s%s\n", strings.Join(args, " "), output.Bytes(), ended)
	return ended, os.WriteFile(log, text, 0o600)
}
