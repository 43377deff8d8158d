package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestOnlyACrashOrATimeoutFails(t *testing.T) {
	for _, c := range []struct {
		name, script, row string
		timeout           time.Duration
		fails             bool
	}{
		{"bad input", "exit 2", `init +exit 2 +1 (?s:.*)docs +skipped +1 `, time.Hour, false},
		{"a refusal", `[ "$1" = init ]`, `lint +exit 1 +1 (?s:.*)plan +skipped +1 `, time.Hour, false},
		{"a panic", "echo 'goroutine 1 [running]:' >&2; exit 2", `init +crash +1 `, time.Hour, true},
		{"a signal", "kill -9 $$", `init +crash +1 `, time.Hour, true},
		{"a hang", "exec sleep 600", `init +timeout +1 `, time.Second, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkout := t.TempDir()
			t.Setenv("TMPDIR", t.TempDir())
			for _, name := range []string{"demo", "other"} {
				if err := os.MkdirAll(filepath.Join(checkout, "operators", name), 0o750); err != nil {
					t.Fatal(err)
				}
			}
			program := filepath.Join(t.TempDir(), "olmcompat")
			if err := os.WriteFile(program, []byte("#!/bin/sh\n"+c.script+"\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			opts := options{program: program, checkout: checkout, operators: []string{"demo"}, timeout: c.timeout}
			err := run(t.Context(), opts, &out)
			if (err != nil) != c.fails || !regexp.MustCompile(c.row).MatchString(out.String()) {
				t.Errorf("got the error %v and the summary\n%s", err, &out)
			}
		})
	}
}
