// Command olmcompat turns a compatibility matrix into safe OLM catalogs.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	exitNo          = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// errNo ends a command with status 1 after it has printed its answer.
var errNo = errors.New("the answer is no")

// interruptGrace is how long a command may go on after a signal, to finish putting its files in place.
const interruptGrace = 2 * time.Second

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(interruptGrace)
		os.Exit(exitInterrupted)
	})
	stdout, stderr := &watchedFile{file: os.Stdout}, &screen{raw: os.Stderr}
	root := newRoot()
	root.SetErr(stderr)
	root.SetOut(stdout)
	// Output to a file or a pipe is data, so only output to a terminal is escaped.
	if term.IsTerminal(int(stdout.Fd())) {
		root.SetOut(&screen{raw: stdout})
	}
	err := root.ExecuteContext(ctx)
	if stdout.err != nil {
		err = fmt.Errorf("the result is incomplete: %w", stdout.err)
	}
	os.Exit(exitStatus(err, stderr))
}

// exitStatus prints the error, unless the command has already printed its answer, and returns the status for it.
func exitStatus(err error, stderr io.Writer) int {
	_, refused := errors.AsType[*diag.RefusedError](err)
	_, unreadable := errors.AsType[*diag.InputError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return exitNo
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "olmcompat: interrupted")
		return exitInterrupted
	case unreadable:
		fmt.Fprintln(stderr, err)
		return exitBadInput
	case refused:
		fmt.Fprintln(stderr, err)
		return exitNo
	}
	fmt.Fprintln(stderr, "olmcompat:", err)
	return exitBadInput
}
