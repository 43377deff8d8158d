package streamsync_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/internal/testenv"
)

const oldOperator = `package main

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/selector"
	_ "k8s.io/apimachinery"
)

func main() { fmt.Println(Streams.Resolve(selector.Request{Version: "v0.9", Istio: "1.29.2-distroless"})) }
`

// The Kubernetes library is a stand-in, since only its version matters to go.mod.
func TestAnOldOperatorKeepsItsGoModAndRunsTheGeneratedTable(t *testing.T) {
	module := testenv.Repo("pkg", "selector")
	if _, err := os.Stat(module); err != nil {
		testenv.Missing(t, "a clone: the root module's archive leaves out pkg/selector")
	}
	p := projecttest.Small(
		t,
		twoStreams+"  - {name: odd, ref: v0.9, note: \"`a` \\\"b\\\"\\n*/\"}\nselector: {tables: ../op/streams.go, kinds: {name: Demo, aliases: false}}",
		"1.1.0",
	)
	goMod := `module example.com/op

go 1.16

require (
	github.com/olmcompat/olmcompat/pkg/selector v0.0.0
	k8s.io/apimachinery v0.20.0
)

replace k8s.io/apimachinery => ../old

replace github.com/olmcompat/olmcompat/pkg/selector => ../selector
`
	p.Must(os.CopyFS(p.Path("selector"), os.DirFS(module)))
	p.Write("op/go.mod", goMod)
	p.Write("op/main.go", oldOperator)
	p.Write("old/go.mod", "module k8s.io/apimachinery\n\ngo 1.15\n")
	p.Write("old/doc.go", "package apimachinery\n")
	sync(p, "1.1.0")
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = p.Path("op"), append(os.Environ(), "GOFLAGS=-mod=mod", "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	run("mod", "tidy")
	if out := run("run", "."); !strings.Contains(out, "server:registry.example.com/demo/server:v0.9") {
		t.Errorf("the operator printed %s", out)
	}
	if got := p.Read("op/go.mod"); got != goMod {
		t.Errorf("go.mod became\n%s", got)
	}
	// The test would notice a selector that asked for more.
	p.Write("selector/go.mod", p.Read("selector/go.mod")+"require k8s.io/apimachinery v0.36.0\n")
	run("mod", "tidy")
	if !strings.Contains(p.Read("op/go.mod"), "v0.36.0") {
		t.Error("a requirement of the selector's did not raise go.mod")
	}
}
