package plan_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// Release 1.r installs Istio 1.2r and the two minors before it. The matrix
// names ZTunnel before Istio, and leaves IstioCNI out.
const sailRows = `selector: {installsIstio: true, kinds: [ZTunnel, Istio]}
channels: [{name: stable, jumps: none}]
streams:
- {name: v1.20.0, istio: 1.20.0, operator: "1.0..1.2"}
- {name: v1.21.0, istio: 1.21.0, operator: "1.1..1.3"}
- {name: v1.22.0, istio: 1.22.0, operator: "1.2..1.4"}
- {name: v1.23.0, istio: 1.23.0, operator: "1.3..1.4"}
- {name: v1.24.0, istio: 1.24.0, operator: "1.4"}
- {name: newest, latest: "1.20..1.24", operator: "1.0..1.4"}
`

func sailPlanner(t *testing.T, rows string) *plan.Planner {
	project, built, err := catalogtest.Project(rows, "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0")
	must(t, err)
	for i := range built.Catalog.Bundles {
		b := &built.Catalog.Bundles[i]
		for _, kind := range []string{"ZTunnel", "IstioRevision", "IstioCNI", "Istio"} {
			b.Properties = append(
				b.Properties,
				fbc.Property{
					Type:  "olm.gvk",
					Value: fmt.Appendf(nil, `{"group":"sailoperator.io","kind":%q,"version":"v1"}`, kind),
				},
			)
		}
	}
	p, err := plan.New(plan.Config{Matrix: project.Matrix, Catalog: built})
	must(t, err)
	return p
}

// calls runs a runbook in a real shell, and returns the arguments of each kubectl.
func calls(t *testing.T, book plan.Runbook) []string {
	script := `exec 3>&1
kubectl() { echo "$*" >&3; case "$*" in "get "*" -o name") echo "$2/default";; *) echo x;; esac; }
{
`
	for _, section := range book.Sections {
		for _, task := range section.Tasks {
			script += strings.Join(task.Commands, "\n") + "\n"
		}
	}
	printed, err := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", script+"} >/dev/null").
		CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return strings.Split(string(printed), "\n")
}

// mesh is a cluster in which nothing is finished until someone has waited for it.
type mesh struct {
	// strategy is "" until the runbook has checked it.
	strategy string
	parts    map[string]*part
}

type part struct {
	// minors holds all that may be running, oldest first.
	minors []int
	// follows says that it moves with the operator, and observed that the operator has acted on its last change.
	follows, observed bool
}

func (p *part) start(minor int) { p.minors, p.observed = append(p.minors, minor), false }

func (p *part) finish() {
	if p.observed {
		p.minors = p.minors[len(p.minors)-1:]
	}
}

var (
	patchCall = regexp.MustCompile(
		`^patch (\w+)\.sailoperator\.io/default .*"version":(?:"v1\.(\d+)\.0"|"newest"|null)`,
	)
	hopCall      = regexp.MustCompile(`^patch clusterextension/.*"version":"1\.(\d)\.0"`)
	observedCall = regexp.MustCompile(`^wait (istiorevision|istiocni|ztunnel)\.sailoperator\.io/.*observedGeneration`)
	strategyCall = regexp.MustCompile(`^wait istio\..*updateStrategy\.type\}=(\w+)`)
)

func (m *mesh) do(call string, newest *int) {
	if match := patchCall.FindStringSubmatch(call); match != nil {
		minor, err := strconv.Atoi(match[2])
		if m.parts[match[1]].follows = err != nil; err != nil {
			minor = *newest
		}
		m.parts[match[1]].start(minor)
	} else if match := hopCall.FindStringSubmatch(call); match != nil {
		*newest = 20 + int(match[1][0]-'0')
		for _, p := range m.parts {
			if p.follows && !slices.Contains(p.minors, *newest) {
				p.start(*newest)
			}
		}
	} else if match := observedCall.FindStringSubmatch(call); match != nil {
		m.parts[strings.TrimSuffix(match[1], "revision")].observed = true
	} else if match := strategyCall.FindStringSubmatch(call); match != nil {
		m.strategy = match[1]
	}
	for sign, name := range map[string]string{
		"daemonset/istio-cni-node": "istiocni", "daemonset/ztunnel": "ztunnel",
		map[string]string{"InPlace": "rollout status deployment", "RevisionBased": "revisions.total}=1"}[m.strategy]: "istio",
	} {
		if sign != "" && strings.Contains(call, sign) {
			m.parts[name].finish()
		}
	}
}

// fault says which of Istio's rules the state breaks.
func (m *mesh) fault() string {
	planes, cni, ztunnel := m.parts["istio"].minors, m.parts["istiocni"].minors, m.parts["ztunnel"].minors
	for _, plane := range planes {
		for _, agent := range slices.Concat(cni, ztunnel) {
			if plane != agent && plane != agent+1 {
				return fmt.Sprintf("a node agent of 1.%d runs with a control plane of 1.%d", agent, plane)
			}
		}
	}
	switch {
	case slices.Max(ztunnel) > slices.Min(cni):
		return "ztunnel is ahead of the CNI agent"
	case len(planes) > 1 && m.strategy == "":
		return "the control plane changes before its strategy is checked"
	}
	return ""
}

func TestEveryStateOfASailRunbookKeepsToIstiosSkew(t *testing.T) {
	p := sailPlanner(t, sailRows)
	following := sailPlanner(t, strings.Replace(sailRows, "selector: {", "selector: {defaultFrom: selector, ", 1))
	for _, strategy := range []plan.Strategy{plan.InPlace, plan.RevisionBased} {
		for release := range 5 {
			for start := max(20, 18+release); start <= min(23, 20+release); start++ {
				r := from(fmt.Sprintf("1.%d.0", release), fmt.Sprint("1.", start), "1.24")
				followRunbook(t, p, with(r, fmt.Sprintf("v1.%d.0", start), "", strategy), start)
				if start == 20+release {
					followRunbook(t, p, with(r, "newest", "", strategy), start)
					followRunbook(t, following, with(r, "", "", strategy), start)
				}
			}
		}
	}
}

func followRunbook(t *testing.T, p *plan.Planner, r plan.Request, start int) {
	r.OLM = graph.V1
	made := mustPlan(t, p, r)
	book, err := made.Runbook(plan.Cluster{})
	must(t, err)
	m, newest := mesh{parts: map[string]*part{}}, 20+int(r.Operator.Minor)
	for _, name := range []string{"istio", "istiocni", "ztunnel"} {
		m.parts[name] = &part{minors: []int{start}, follows: !strings.HasPrefix(r.Stream, "v")}
	}
	for _, call := range calls(t, book) {
		if m.do(call, &newest); m.fault() != "" {
			t.Fatalf("after kubectl %s, %s:\n%s", call, m.fault(), book.Text())
		}
	}
	for name, part := range m.parts {
		// These bundles have no manifests, so under OLM v1 an upgrade of the operator is at best unknown.
		if !slices.Equal(part.minors, []int{24}) || made.Answer == upgrade.Unsafe || m.strategy != string(r.Strategy) {
			t.Fatalf("%s ends at %v, under strategy %q:\n%s", name, part.minors, m.strategy, book.Text())
		}
	}
}

func TestTheCheckOfTheStrategyHasItsOwnKind(t *testing.T) {
	book, err := mustPlan(t, sailPlanner(t, sailRows), from("1.1.0", "1.20", "1.21")).Runbook(plan.Cluster{})
	must(t, err)
	var commands []string
	for _, task := range book.Sections[0].Tasks {
		if check, ok := task.Instruction.(plan.CheckStrategy); ok && check.Strategy == plan.InPlace {
			commands = task.Commands
		}
	}
	if len(commands) == 0 || !strings.Contains(commands[0], ".spec.updateStrategy.type") {
		t.Errorf("the check of the strategy runs %q", commands)
	}
}
