package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

const (
	// waitTimeout is how long any one condition may take on a loaded machine.
	waitTimeout  = 5 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// supervisor watches the long-running processes of one cluster. If one of them ends without being
// stopped, the supervisor fails the test that owns the cluster, and ends every wait on that cluster.
type supervisor struct {
	owner testing.TB
	// alive ends with the test, or when a process dies. Its cause then describes that process.
	alive  context.Context
	cancel context.CancelCauseFunc
	// logDir holds the logs. It outlasts a test that fails, if the tests run with -test.artifacts.
	logDir string
}

func newSupervisor(owner testing.TB) *supervisor {
	alive, cancel := context.WithCancelCause(owner.Context())
	s := &supervisor{owner: owner, alive: alive, cancel: cancel, logDir: filepath.Join(owner.ArtifactDir(), "logs")}
	must(owner, os.MkdirAll(s.logDir, 0o755))
	owner.Cleanup(func() {
		if owner.Failed() {
			owner.Log("the whole logs are in", s.logDir)
		} else {
			must(owner, os.RemoveAll(s.logDir))
		}
	})
	return s
}

// process is a program that a supervisor has started.
type process struct {
	logPath string
	// stop kills the process and waits for it. It may be called more than once.
	stop func()
}

// start runs cmd until it is stopped or the test ends.
func (s *supervisor) start(name string, cmd *exec.Cmd) process {
	s.owner.Helper()
	log := s.newLog(name)
	stop, err := s.startWithLog(name, cmd, log)
	must(s.owner, err)
	s.owner.Cleanup(stop)
	return process{logPath: log.Name(), stop: stop}
}

// startWithLog is like start, but any goroutine may call it. The caller must call stop.
func (s *supervisor) startWithLog(name string, cmd *exec.Cmd, log *os.File) (stop func(), err error) {
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var stopping atomic.Bool
	var waiter sync.WaitGroup
	waiter.Go(func() {
		_ = cmd.Wait()
		// A process that has an exit status ended by itself, even if stop has been called since.
		if !stopping.Load() || cmd.ProcessState.Exited() {
			s.reportDeath(fmt.Sprintf("%s (%s)", name, cmd.ProcessState), log.Name())
		}
	})
	return func() {
		stopping.Store(true)
		_ = cmd.Process.Kill()
		waiter.Wait()
	}, nil
}

// watchOutput supervises a process that a library starts and stops, and of which we can only set
// the output. It returns a pipe for that output, which closes when the process ends. The caller
// must close its own copy of the pipe once the process has started.
func (s *supervisor) watchOutput(name string) *os.File {
	s.owner.Helper()
	log := s.newLog(name)
	reader, writer, err := os.Pipe()
	must(s.owner, err)
	var copier sync.WaitGroup
	copier.Go(func() {
		_, _ = io.Copy(log, reader)
		// The test's context ends before the cleanup that stops the process.
		if s.owner.Context().Err() == nil {
			s.reportDeath(name, log.Name())
		}
	})
	s.owner.Cleanup(func() {
		_ = reader.Close()
		copier.Wait()
	})
	return writer
}

// newLog creates a file in the folder of the logs.
func (s *supervisor) newLog(name string) *os.File {
	s.owner.Helper()
	log, err := os.CreateTemp(s.logDir, strings.ReplaceAll(name, " ", "-")+"-*.log")
	must(s.owner, err)
	s.owner.Cleanup(func() { must(s.owner, log.Close()) })
	return log
}

// showLogs prints the end of each log, for a reader who has only the test's output.
func (s *supervisor) showLogs(t testing.TB) {
	t.Helper()
	logs, err := os.ReadDir(s.logDir)
	must(t, err)
	for _, log := range logs {
		t.Logf("%s ends with:\n%s", log.Name(), endOfLog(filepath.Join(s.logDir, log.Name())))
	}
}

var errProcessDied = errors.New("ended unexpectedly")

func (s *supervisor) reportDeath(name, logPath string) {
	death := fmt.Errorf("%s %w; its log ends with:\n%s", name, errProcessDied, endOfLog(logPath))
	s.owner.Error(death)
	s.cancel(death)
}

// waitFor polls until condition returns nil. It gives up after waitTimeout, or as soon as a process dies.
func (s *supervisor) waitFor(condition func() error) error {
	deadline := time.Now().Add(waitTimeout)
	for s.alive.Err() == nil {
		err := condition()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("timed out after %s: %w", waitTimeout, err)
		}
		time.Sleep(pollInterval)
	}
	return context.Cause(s.alive)
}

var goCrash = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// endOfLog returns the last lines of a log. If a Go program has crashed, it returns the start of the
// crash report instead, because the last lines are then the stacks of unrelated goroutines.
func endOfLog(path string) string {
	const maxLines = 30
	data, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	if crash := goCrash.FindIndex(data); crash != nil {
		lines := strings.Split(string(data[crash[0]:]), "\n")
		return strings.Join(lines[:min(maxLines, len(lines))], "\n")
	}
	lines := strings.Split(string(data), "\n")
	return strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}

// failureRecorder is a test that counts its errors instead of failing.
type failureRecorder struct {
	testing.TB
	failures atomic.Int32
}

func (r *failureRecorder) Error(...any) { r.failures.Add(1) }

func TestAProcessThatDiesEndsEveryWait(t *testing.T) {
	shell := testenv.Program(t, "sh")
	for name, test := range map[string]struct {
		script, want string
		byLibrary    bool
	}{
		"an error":         {script: "echo last words; exit 3", want: "server (exit status 3) ended unexpectedly"},
		"success":          {script: "echo last words", want: "server (exit status 0) ended unexpectedly"},
		"a signal":         {script: "echo last words; kill -KILL $$", want: "server (signal: killed)"},
		"a long Go crash":  {script: "echo 'panic: last words'; seq 100; exit 2", want: "panic: "},
		"only output seen": {script: "echo last words", want: "server ended unexpectedly", byLibrary: true},
	} {
		t.Run(name, func(t *testing.T) {
			owner := &failureRecorder{TB: t}
			s := newSupervisor(owner)
			cmd := exec.Command(shell, "-c", test.script)
			if test.byLibrary {
				output := s.watchOutput("server")
				cmd.Stdout = output
				must(t, errors.Join(cmd.Run(), output.Close()))
			} else {
				s.start("server", cmd)
			}

			err := s.waitFor(func() error { return errors.New("this never happens") })
			if !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), "last words") {
				t.Errorf("the wait ended with %q, want %q and the end of the log", err, test.want)
			}
			if owner.failures.Load() != 1 {
				t.Errorf("the test that owns the process failed %d times, want once", owner.failures.Load())
			}
		})
	}
}

func TestAProcessThatIsStoppedHasNotDied(t *testing.T) {
	s := newSupervisor(t)
	s.start("server", exec.Command(testenv.Program(t, "sleep"), "600")).stop()
	must(t, s.waitFor(func() error { return nil }))
}
