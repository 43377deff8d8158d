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

// runAction runs a script in which $STEP is the action's last step.
func runAction(t *testing.T, script string) string {
	t.Helper()
	steps := readDefinition[struct {
		Runs struct{ Steps []struct{ Run string } }
	}](t, "action.yml").Runs.Steps
	return runInBash(
		t,
		t.TempDir(),
		`commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }`+script,
		"STEP="+steps[len(steps)-1].Run,
		"FAIL_ON=error",
		"SARIF=lint.sarif",
		"GITHUB_STEP_SUMMARY=summary.md",
		"MATRIX=",
		"CATALOG=",
		"AGAINST=",
	)
}

func TestTheActionComparesAShallowCloneWithItsBase(t *testing.T) {
	out := runAction(t, `
		git init -q origin && cd origin && olmcompat init --example && olmcompat generate && commit Publish
		export BASE=$(git rev-parse HEAD)
		grep -v 'stable-istio-{istio}' compat/meshlens.yaml >fewer && mv fewer compat/meshlens.yaml && olmcompat generate && commit Drop
		git clone -q --depth 1 "file://$PWD" ../clone && cd ../clone
		bash -eo pipefail -c "$STEP" || echo "status $?"
		cat summary.md lint.sarif
		AGAINST=none MATRIX=compat/meshlens.yaml bash -eo pipefail -c "$STEP"`)
	for _, want := range []string{"title=channel-removed::", "status 1", "**It strands subscribers.**", `"ruleId": "channel-removed"`} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%.2000s", want, out)
		}
	}
}

func TestTheActionInAFolderNamesFilesOfTheRepository(t *testing.T) {
	out := runAction(t, `
		step() { BASE=$(git rev-parse HEAD) bash -eo pipefail -c "$STEP" || true; grep '"uri"' lint.sarif; }
		git init -q . && mkdir operator && cd operator && olmcompat init --example && commit Start
		step
		olmcompat generate
		CATALOG=catalog step
		mkdir catalog/other && sed s/meshlens/other/g catalog/meshlens/catalog.yaml >catalog/other/catalog.yaml && commit Publish
		rm -r catalog/other
		CATALOG=catalog step`)
	for want, count := range map[string]int{
		"::warning file=operator/compat/meshlens.yaml,title=nothing-published::":          1,
		"::warning file=operator/catalog/meshlens/catalog.yaml,title=nothing-published::": 1,
		"::error file=operator/catalog/meshlens/catalog.yaml,title=package-removed::":     1,
		`"uri": "operator/compat/meshlens.yaml"`:                                          1,
		`"uri": "operator/catalog/meshlens/catalog.yaml"`:                                 2,
		`"uri"`: 3,
	} {
		if strings.Count(out, want) != count {
			t.Errorf("want %d of %q in\n%s", count, want, out)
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
