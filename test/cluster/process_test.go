package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is how long any one condition may take on a loaded machine.
const patience = 5 * time.Minute

func built(name string) string { return filepath.Join(os.Getenv(binVariable), name) }

// command inherits no environment, so no program can find the user's kubeconfig.
func command(t testing.TB, kubeconfig, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	return cmd
}

// background runs cmd until stop is called or the test ends, and shows the end
// of its log if the test fails.
func background(t testing.TB, cmd *exec.Cmd) (stop func()) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		must(t, log.Close())
	})
	t.Cleanup(func() {
		stop()
		if t.Failed() {
			lines := strings.Split(readFile(t, log.Name()), "\n")
			t.Logf("%s ended with:\n%s", cmd, strings.Join(lines[max(0, len(lines)-30):], "\n"))
		}
	})
	return stop
}

type outcome struct {
	stdout, stderr string
	status         int
}

func (o outcome) String() string {
	return fmt.Sprintf("exit status %d\n%s%s", o.status, o.stdout, o.stderr)
}

func run(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func succeed(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	result := run(t, cmd)
	if result.status != 0 {
		t.Fatalf("%s: %s", cmd, result)
	}
	return result.stdout
}

// eventually waits until condition has no complaint.
func eventually(t testing.TB, condition func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", patience, err)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
