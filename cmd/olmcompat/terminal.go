package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// watchedFile remembers a failed write, so that no command exits with 0
// after losing part of its result to a full disk.
type watchedFile struct {
	file *os.File
	err  error
}

func (w *watchedFile) Fd() uintptr { return w.file.Fd() }

func (w *watchedFile) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func isTerminal(w io.Writer) bool {
	file, ok := unscreened(w).(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

func printJSON[T any](cmd *cobra.Command, value T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printMessages writes findings that are not the command's result.
func printMessages(cmd *cobra.Command, findings []diag.Finding) {
	for _, f := range findings {
		fmt.Fprintln(cmd.ErrOrStderr(), f)
	}
}

// progress returns a counter that shows on a terminal once the work has
// lasted long enough to wonder about, and clears itself when done == total.
func progress(cmd *cobra.Command, what string) func(done, total int) {
	stderr := unscreened(cmd.ErrOrStderr())
	if !isTerminal(stderr) {
		return func(int, int) {}
	}
	var mutex sync.Mutex
	next, shown := time.Now().Add(300*time.Millisecond), false
	return func(done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		switch {
		case done == total && shown:
			fmt.Fprint(stderr, "\r\x1b[K")
			shown = false
		case done < total && time.Now().After(next):
			fmt.Fprintf(stderr, "\r\x1b[K%s %d/%d", what, done, total)
			next, shown = time.Now().Add(100*time.Millisecond), true
		}
	}
}
