package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/image"
	"github.com/olmcompat/olmcompat/internal/testenv"
)

func TestAPublishedImageIsInputToOtherCommands(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	ref := strings.TrimPrefix(server.URL, "http://") + "/mesh/catalog:v1"
	t.Chdir(t.TempDir())
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "OLMCOMPAT_CACHE"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("REGISTRY_AUTH_FILE", "")
	run := func(status int, line, want string) []byte {
		t.Helper()
		var stdout, stderr bytes.Buffer
		root := newRoot()
		root.SetArgs(strings.Fields(strings.ReplaceAll(line, "REF", ref)))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		got := exitStatus(root.ExecuteContext(t.Context()), &stderr)
		if got != status || !strings.Contains(stdout.String()+stderr.String(), want) {
			t.Fatalf("%s: status %d, want %d and %q\n%s%s", line, got, status, want, &stdout, &stderr)
		}
		return stdout.Bytes()
	}
	run(0, "init --example", "")
	matrix, err := os.ReadFile("compat/meshlens.yaml")
	matrix = bytes.Replace(
		matrix,
		[]byte("registry.example.com/meshlens-bundle"),
		[]byte(strings.Replace(ref, "catalog:v1", "bundle", 1)),
		1,
	)
	if err := errors.Join(err, os.WriteFile("compat/meshlens.yaml", matrix, 0o666)); err != nil {
		t.Fatal(err)
	}
	const publish = "publish image --catalog-image REF --base scratch"
	run(0, publish+" --dry-run", "would push")
	run(2, "lint --catalog REF", "NAME_UNKNOWN")
	run(0, publish, "pushed")
	var report image.Report
	err = json.Unmarshal(run(0, publish+" --format json", `"existed": true`), &report)
	if err != nil || len(report.Images) != 8 {
		t.Fatalf("%v: %v", err, report)
	}

	run(0, "path --catalog REF --package meshlens --channel stable-istio-1.28 --from 1.0.0 --olm v0", "1.2.0")
	run(0, "graph --catalog REF", "flowchart")
	run(0, "lint --catalog REF --against REF", "")
	run(0, "generate", "")
	run(0, "lint --against REF", "")
	run(0, "release 2.2.0", "")
	run(0, "diff REF catalog", "2.2.0")
	run(0, "init --catalog REF -o imported.yaml", "")
}

func TestThePipelineInTheManual(t *testing.T) {
	file, err := os.ReadFile(testenv.Repo("docs", "workflows", "release.yml"))
	if err != nil {
		t.Fatal(err)
	}
	workflow := string(file)

	calls := regexp.MustCompile(`run: olmcompat (.*)`).
		FindAllStringSubmatch(strings.ReplaceAll(workflow, `"$GITHUB_REF_NAME"`, "v2.2.0"), -1)
	if len(calls) == 0 {
		t.Fatal("the workflow does not run olmcompat")
	}
	for _, call := range calls {
		cmd, args, err := newRoot().Find(strings.Fields(call[1]))
		if err == nil {
			err = errors.Join(cmd.ParseFlags(args), cmd.ValidateRequiredFlags())
		}
		if err != nil {
			t.Errorf("%s: %v", call[1], err)
		}
	}

	actionlint := testenv.Tool(t, "actionlint")
	check := exec.CommandContext(t.Context(), actionlint, "-")
	check.Stdin = strings.NewReader(workflow)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
