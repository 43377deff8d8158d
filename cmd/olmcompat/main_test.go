package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"olmcompat": main})
}

// TestScripts runs testdata/script/*.txtar. Scripts get $REPO, $CORPUS and
// $OPM, the conditions [corpus], [opm] and [git], and "status N program args...".
func TestScripts(t *testing.T) {
	git, _ := exec.LookPath("git")
	needs := map[string]string{"corpus": testenv.CorpusPath(), "opm": testenv.Repo("bin", "opm"), "git": git}
	testscript.Run(t, testscript.Params{
		Dir: testenv.Repo("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", testenv.Repo())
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
			if err != nil && testenv.Complete() {
				return false, errors.New("CI may not skip what needs " + name)
			}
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
