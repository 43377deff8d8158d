package main

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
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

// runAction runs a script in which $BUILD and $STEP are the action's two steps.
func runAction(t *testing.T, script string, env ...string) string {
	t.Helper()
	steps := readDefinition[struct {
		Runs struct{ Steps []struct{ Run string } }
	}](t, "action.yml").Runs.Steps
	if len(steps) != 2 {
		t.Fatalf("the action has %d steps, and these tests run two", len(steps))
	}
	const functions = `
		commit() { git add -A && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
		checksums() { find "$@" -type f -exec cksum {} + | sort; }`
	return runInBash(t, t.TempDir(), functions+script, append([]string{
		"BUILD=" + steps[0].Run,
		"STEP=" + steps[1].Run,
		"RUNNER_TEMP=" + t.TempDir(),
		"RUNNER_TOOL_CACHE=" + t.TempDir(),
		"OLMCOMPAT=olmcompat",
		"FAIL_ON=error",
		"SARIF=lint.sarif",
		"GITHUB_STEP_SUMMARY=summary.md",
		"MATRIX=",
		"CATALOG=",
		"AGAINST=",
	}, env...)...)
}

func expectInOutput(t *testing.T, out string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%.2000s", want, out)
		}
	}
}

// The build starts with empty caches, so an empty program stands in for olmcompat, which would take minutes.
func TestTheActionsBuildLeavesTheJobsGoAlone(t *testing.T) {
	testenv.Program(t, "go")
	out := runAction(t, `
		export GITHUB_ACTION_PATH=$PWD/action GITHUB_OUTPUT=$PWD/output
		mkdir -p action/cmd/olmcompat job
		printf 'module example.com/action\ngo 1.21\n' >action/go.mod
		echo 'package main; func main() { println("the program ran") }' >action/cmd/olmcompat/main.go

		cd job
		export GITHUB_PATH=$PWD/path GITHUB_ENV=$PWD/env GOENV=$PWD/go.env GOWORK=$PWD/go.work GOOS=plan9
		export GOPATH=$PWD/gopath GOMODCACHE=$PWD/modules GOCACHE=$PWD/cache GOPROXY=off
		printf 'GOFLAGS=-race\nGOARCH=386\n' >go.env
		echo 'go 1.999' >go.work
		before=$(checksums .)
		bash -eo pipefail -c "$BUILD"
		diff <(echo "$before") <(checksums .)
		"$(sed -n 's/^path=//p' "$GITHUB_OUTPUT")"

		# A go.mod that is newer than the runner's Go makes it ask the job's proxy for that version.
		printf 'module example.com/action\ngo 1.999.0\n' >../action/go.mod
		GOTOOLCHAIN=local bash -eo pipefail -c "$BUILD" || echo "status $?"`)
	expectInOutput(t, out, "the program ran", "downloading go1.999.0", "status 1")
}

func TestTheActionFindsAGoThatCanBuildItOrSaysSo(t *testing.T) {
	out := runAction(t, `
		export GITHUB_ACTION_PATH=$PWD GITHUB_OUTPUT=$PWD/output
		build() { PATH=$PWD/bin "$BASH" -eo pipefail -c "$BUILD" || echo "$1: status $?"; }
		fake_go() {
			mkdir -p "$1"
			echo "#!/bin/sh
				case \$1 in version) echo go version go$2 linux/amd64;; build) echo built with $2;; esac" >"$1/go"
			chmod +x "$1/go"
		}
		build "no Go"
		fake_go bin 1.20.14
		build "an old Go"
		fake_go "$RUNNER_TOOL_CACHE/go/1.22.12/x64/bin" 1.22.12
		build "the tool cache"`)
	const says = "which this runner lacks. Run actions/setup-go first.\n"
	expectInOutput(t, out, says+"no Go: status 1", says+"an old Go: status 1\nbuilt with 1.22.12")
}

func TestTheActionFetchesTheBaseWithTheClonesLoginAndLeavesTheCloneAlone(t *testing.T) {
	root := t.TempDir()
	backend := &cgi.Handler{
		Path: testenv.Program(t, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.Equal(r.Header.Values("Authorization"), []string{"basic test"}) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	out := runAction(t, `
		cd "$ROOT" && git init -q origin && cd origin && olmcompat init --example && commit Start
		git clone -q --no-local . ../clone
		olmcompat generate && commit Publish
		export BASE=$(git rev-parse HEAD)

		# actions/checkout keeps its token in a file that only this clone includes.
		cd ../clone && git remote set-url origin "$SERVER/origin"
		git config --file ../login "http.$SERVER/.extraheader" "AUTHORIZATION: basic test"
		git config "includeIf.gitdir:$(pwd -P)/.git.path" "$ROOT/login"
		grep -v 'stable-istio-{istio}' compat/meshlens.yaml >fewer && mv fewer compat/meshlens.yaml
		before=$(checksums .)
		SARIF= bash -eo pipefail -c "$STEP" || echo "status $?"
		diff <(echo "$before") <(checksums .)

		rm ../login
		bash -eo pipefail -c "$STEP" || echo "without the login: status $?"`,
		"ROOT="+root, "SERVER="+server.URL, "no_proxy=127.0.0.1")
	expectInOutput(t, out, "title=channel-removed::", "\nstatus 1\n", "without the login: status 128")
}

// actionlint checks a workflow against the inputs and outputs of an action only if that is in the same repository.
func TestTheManualsWorkflowFitsTheAction(t *testing.T) {
	blocks := codeBlocks(readPage(t, "docs/install.md"))
	i := slices.IndexFunc(
		blocks,
		func(b codeBlock) bool { return strings.Contains(b.text, "olmcompat/olmcompat@main") },
	)
	if i < 0 {
		t.Fatal("the page does not use the action")
	}
	runInBash(t, t.TempDir(), `
		git init -q . && mkdir -p .github/workflows && cp "$ACTION" .
		echo "$WORKFLOW" >.github/workflows/lint.yml
		"$ACTIONLINT"`,
		"ACTION="+testenv.Repo("action.yml"),
		"ACTIONLINT="+testenv.Tool(t, "actionlint"),
		"WORKFLOW="+strings.ReplaceAll(blocks[i].text, "olmcompat/olmcompat@main", "./"))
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
	expectInOutput(t, out,
		"title=channel-removed::", "status 1", "**It strands subscribers.**", `"ruleId": "channel-removed"`)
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
