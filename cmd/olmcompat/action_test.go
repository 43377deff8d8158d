package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

func readDefinition[T any](t *testing.T, name string) (definition T) {
	t.Helper()
	data, err := os.ReadFile("../../" + name)
	if err == nil {
		err = yaml.Unmarshal(data, &definition)
	}
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

// runInBash runs a script as GitHub does. TestMain has put olmcompat on the PATH.
func runInBash(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	testenv.Program(t, "bash")
	testenv.Program(t, "git")
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestTheActionComparesAShallowCloneWithItsBase(t *testing.T) {
	steps := readDefinition[struct {
		Runs struct{ Steps []struct{ Run string } }
	}](t, "action.yml").Runs.Steps
	out := runInBash(t, t.TempDir(), `
		commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
		git init -q origin && cd origin && olmcompat init --example && olmcompat generate && commit Publish
		export BASE=$(git rev-parse HEAD)
		grep -v 'stable-istio-{istio}' compat/meshlens.yaml >fewer && mv fewer compat/meshlens.yaml && olmcompat generate && commit Drop
		git clone -q --depth 1 "file://$PWD" ../clone && cd ../clone
		bash -eo pipefail -c "$STEP" || echo "status $?"
		cat summary.md lint.sarif
		AGAINST=none MATRIX=compat/meshlens.yaml bash -eo pipefail -c "$STEP"`,
		"STEP="+steps[len(steps)-1].Run, "FAIL_ON=error", "SARIF=lint.sarif", "GITHUB_STEP_SUMMARY=summary.md", "MATRIX=", "CATALOG=", "AGAINST=")
	for _, want := range []string{"title=channel-removed::", "status 1", "**It strands subscribers.**", `"ruleId": "channel-removed"`} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%.2000s", want, out)
		}
	}
}

func TestThePreCommitHooksPassOnTheExample(t *testing.T) {
	script := "olmcompat init --example && olmcompat generate"
	for _, hook := range readDefinition[[]struct{ Entry string }](t, ".pre-commit-hooks.yaml") {
		script += " && " + hook.Entry
	}
	if out := runInBash(t, t.TempDir(), script); !strings.Contains(out, "No findings.") {
		t.Error(out)
	}
}
