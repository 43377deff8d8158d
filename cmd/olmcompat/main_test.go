package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"olmcompat": main})
}

// TestScripts runs testdata/script/*.txtar. Scripts get $REPO, $CORPUS and
// $OPM, the conditions [corpus] and [opm], and "status N program args...".
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	needs := map[string]string{
		"corpus": filepath.Join(repo, "..", "shared", "corpus"),
		"opm":    filepath.Join(repo, "bin", "opm"),
	}
	if corpus := os.Getenv("OLMCOMPAT_CORPUS"); corpus != "" {
		needs["corpus"] = corpus
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(repo, "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("CORPUS", needs["corpus"])
			env.Setenv("OPM", needs["opm"])
			return nil
		},
		Condition: func(name string) (bool, error) {
			path, known := needs[name]
			if !known {
				return false, errors.New("unknown condition " + name)
			}
			_, err := os.Stat(path)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N program args...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
