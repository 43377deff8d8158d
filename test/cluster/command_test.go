package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// builtProgram returns the path of a program that run.sh has built.
func builtProgram(name string) string { return filepath.Join(os.Getenv(binVariable), name) }

// kubeProgram returns the path of one of Kubernetes' own programs.
func kubeProgram(name string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name) }

// newCommand prepares a command that is killed when ctx ends. The command inherits no environment,
// so that no program can find the user's kubeconfig.
func newCommand(ctx context.Context, t testing.TB, kubeconfig, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	return cmd
}

type commandResult struct {
	stdout, stderr string
	status         int
}

func (r commandResult) String() string {
	return fmt.Sprintf("exit status %d\n%s%s", r.status, r.stdout, r.stderr)
}

// run runs a command to its end, whatever its exit status.
func run(t testing.TB, cmd *exec.Cmd) commandResult {
	t.Helper()
	// With pipes in place of files, Run would wait for the children of a killed shell.
	stdout, stderr := createTempFile(t), createTempFile(t)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	must(t, errors.Join(stdout.Close(), stderr.Close()))
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return commandResult{
		stdout: readFile(t, stdout.Name()),
		stderr: readFile(t, stderr.Name()),
		status: cmd.ProcessState.ExitCode(),
	}
}

// mustRun runs a command that must succeed, and returns its standard output.
func mustRun(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := run(t, cmd)
	if result.status != 0 {
		t.Fatalf("%s: %s", cmd, result)
	}
	return result.stdout
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func createTempFile(t testing.TB) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	must(t, err)
	return file
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// writeFile writes a file, with any missing folders, and returns its path.
func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func containsAll(text string, fragments []string) bool {
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			return false
		}
	}
	return true
}
