package plan_test

import (
	"encoding/json"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

const (
	oddChannel = `it's "a" $(echo b) ` + "`c` ```; d"
	oddStream  = `v1 '$HOME' | e\`
	oddNote    = "<script>alert(1)</script> a|b `c`\n# d \x1b[31m"
)

func oddRunbook(t *testing.T, olm graph.OLM) plan.Runbook {
	rows := `support: [{istio: "1.20", operator: "1.0..1.2"}]
streams: [{name: ` + strconv.Quote(oddStream) + `, operator: "1.2", istio: "1.20..1.21", note: ` + strconv.Quote(oddNote) + `}]
channels: [{name: stable, jumps: any}, {name: ` + strconv.Quote(oddChannel) + `, operator: "..1.2"}]`
	request := from("1.0.0", "1.20", "1.21")
	request.OLM = olm
	book, err := mustPlan(t, planner(t, rows), request).Runbook(plan.Cluster{})
	must(t, err)
	return book
}

// A real shell runs the commands, with a kubectl that prints its last argument.
func TestNamesStayOneArgument(t *testing.T) {
	testenv.Program(t, "sh")
	for _, olm := range []graph.OLM{graph.V0, graph.V1} {
		script := `kubectl() { for last; do :; done; printf '%s\n' "$last"; }` + "\n"
		for line := range strings.Lines(oddRunbook(t, olm).Text()) {
			if strings.Contains(line, "kubectl") {
				script += line
			}
		}
		printed, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput()
		must(t, err)
		var patched struct {
			Spec struct {
				Channel, Version string
				Source           struct{ Catalog struct{ Channels []string } }
			}
		}
		for line := range strings.Lines(string(printed)) {
			if strings.HasPrefix(line, `{"spec"`) {
				must(t, json.Unmarshal([]byte(line), &patched))
			}
		}
		// The API server would refuse this name in a ClusterExtension.
		channel := map[graph.OLM]string{graph.V0: oddChannel, graph.V1: ""}[olm]
		if spec := patched.Spec; spec.Channel+strings.Join(spec.Source.Catalog.Channels, "") != channel ||
			spec.Version != oddStream {
			t.Errorf("OLM %s: kubectl got %+v from\n%s", olm, spec, script)
		}
	}
}

func TestARunbookApprovesNoInstallPlanThatHoldsAnotherOperator(t *testing.T) {
	book, err := mustPlan(t, planner(t, overlaps+channels), from("1.0.0", "1.20", "1.21")).Runbook(plan.Cluster{})
	must(t, err)
	approves := map[string]bool{"demo.v1.1.0": true, "demo.v1.1.0 other.v2.0.0": false, "demo.v1.4.0": false}
	for contents, want := range approves {
		script := `kubectl() { case "$*" in
*clusterServiceVersionNames*) echo "` + contents + `";;
*installPlanRef*) echo own;;
*"patch installplan own"*) echo approved;;
esac; }
`
		for _, task := range book.Sections[1].Tasks {
			script += strings.Join(task.Commands, "\n") + "\n"
		}
		printed, err := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", script).CombinedOutput()
		must(t, err)
		if strings.Contains(string(printed), "approved") != want {
			t.Errorf("for an InstallPlan of %s, the commands print:\n%s", contents, printed)
		}
	}
}

func TestNotesStayText(t *testing.T) {
	book := oddRunbook(t, graph.V0)
	if want := "Note: <script>alert(1)</script> a|b `c` # d [31m\n"; !strings.Contains(book.Text(), want) {
		t.Errorf("no %q in\n%s", want, book.Text())
	}
	for _, want := range []string{"&lt;script&gt;alert(1)&lt;/script&gt; a\\|b \\`c\\` \\# d \\[31m\n", "\n````bash\n"} {
		if !strings.Contains(book.Markdown(), want) {
			t.Errorf("no %q in\n%s", want, book.Markdown())
		}
	}
}

func TestOLMV1IsNeverToldToFollowAChannelThatItCannotName(t *testing.T) {
	rows := `support: [{istio: "1.20", operator: "1.0..1.2"}, {istio: "1.21", operator: "1.2+"}]
channels: [{name: stable, operator: "..1.1"}, {name: "Istio_{istio}"}]`
	request := with(from("1.0.0", "1.20", "1.21"), "", "stable", "")
	for olm, follow := range map[graph.OLM]string{graph.V0: "Istio_1.21", graph.V1: ""} {
		request.OLM = olm
		book, err := mustPlan(t, planner(t, rows), request).Runbook(plan.Cluster{})
		must(t, err)
		text := book.Text()
		if book.Follow != follow ||
			olm == graph.V1 &&
				(strings.Contains(text, `"Istio_`) || strings.Contains(text, `"version":null`) || !strings.Contains(text, `"channels":null`)) {
			t.Errorf("OLM %s follows %q after\n%s", olm, book.Follow, text)
		}
	}
}
