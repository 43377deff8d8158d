package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func planner(t *testing.T, rows string) *plan.Planner {
	t.Helper()
	project, built, err := catalogtest.Project(rows, "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0-rc.1")
	must(t, err)
	p, err := plan.New(plan.Config{Matrix: project.Matrix, Catalog: built})
	must(t, err)
	return p
}

func mustPlan(t *testing.T, p *plan.Planner, r plan.Request) *plan.Plan {
	t.Helper()
	got, err := p.Plan(r)
	must(t, err)
	return got
}

// route gives what each step changes, with "!" after an unsupported one.
func route(p *plan.Plan) string {
	var steps []string
	for _, s := range p.Steps {
		var step string
		switch s.Action {
		case plan.SwitchChannel:
			step = s.Channel
		case plan.UpgradeOperator:
			step = s.Operator
		case plan.SetVersion:
			step = "set " + s.Stream
		default:
			name := strings.TrimPrefix(string(s.Action), "upgrade-")
			step = name + " " + s.With[name].String()
		}
		if !s.Supported {
			step += "!"
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, ", ")
}

func from(release, istio, toIstio string) plan.Request {
	v, err := version.Parse(release)
	if err != nil {
		panic(err)
	}
	return plan.Request{Operator: v, With: istioAt(istio), To: istioAt(toIstio)}
}

var upgradeIstio = plan.Upgrade(axis.Builtin(axis.Istio))

// istioAt parses a version of Istio. It returns no versions for "".
func istioAt(text string) axis.Versions {
	with, err := new(matrix.Matrix).ParseVersions(map[string]string{axis.Istio: text})
	if err != nil {
		panic(err)
	}
	return with
}

func with(r plan.Request, stream, channel string, strategy plan.Strategy) plan.Request {
	r.Stream, r.Channel, r.Strategy = stream, channel, strategy
	return r
}

const (
	channels = "channels: [{name: stable, jumps: any}, {name: 'istio-{istio}'}]\n"
	overlaps = `support:
- {istio: "1.20", operator: "1.0..1.1"}
- {istio: "1.21", operator: "1.1..1.3", note: Needs the new flag.}
- {istio: "1.22", operator: "1.3..1.4"}
`
	disjoint  = `support: [{istio: "1.20", operator: "1.0"}, {istio: "1.21", operator: "1.2"}, {istio: "1.22", operator: "1.4"}]` + "\n"
	installer = `selector: {installsIstio: true}
support: [{istio: "1.20", operator: "1.0..1.1"}, {istio: "1.21", operator: "1.0..1.3"}, {istio: "1.22", operator: "1.2..1.4"}]
streams:
- {name: v1.20.1, istio: 1.20.1, operator: "1.0..1.1"}
- {name: v1.21.0, istio: 1.21.0, operator: "1.0..1.1", default: "1.0"}
- {name: v1.21.1, istio: 1.21.1, operator: "1.1..1.3"}
- {name: v1.21-latest, latest: "1.21", operator: "1.0..1.3"}
- {name: v1.22.0, istio: 1.22.0, operator: "1.2..1.4"}
`
	// The default is Istio 1.20 in release 1.0, 1.21 in 1.1, and 1.23 from 1.2 on.
	movingDefault = `channels: [{name: stable, jumps: none}]
streams:
- {name: v1.20, istio: "1.20", operator: "1.0..1.1"}
- {name: v1.21, istio: "1.21", operator: "1.1..1.4"}
- {name: v1.22, istio: "1.22", operator: "1.2..1.4"}
- {name: v1.23, istio: "1.23", operator: "1.2..1.4"}
`
	follows = "selector: {installsIstio: true, defaultFrom: selector}\n" + movingDefault
)

func TestScenarios(t *testing.T) {
	for name, c := range map[string]struct {
		rows    string
		request plan.Request
		route   string
		unsafe  bool
		says    string
	}{
		"on an Istio channel": {
			rows: overlaps + channels, request: from("1.0.0", "1.20", "1.22"),
			route: "1.1.0, istio 1.21, istio-1.21, 1.3.0, istio 1.22", says: "Assumed that you follow channel istio-1.20",
		},
		"patches count for nothing where the matrix lists none": {
			rows: overlaps + channels, request: from("1.1.0", "v1.20.7-distroless", "1.21.2"), route: "istio 1.21", says: "Needs the new flag.",
		},
		"already there": {rows: overlaps + channels, request: from("1.4.0", "1.22", "1.22"), says: "Nothing to do"},
		"part-way along a channel": {
			rows: overlaps + "channels: [{name: stable, jumps: none}]", request: from("1.0.0", "1.20", "1.21"),
			route: "1.1.0, istio 1.21", says: "Use manual approval: the plan stops part-way",
		},
		"stable would jump too far": {
			rows: overlaps + channels, request: with(from("1.0.0", "1.20", "1.21"), "", "stable", ""),
			route: "istio-1.20, 1.1.0, istio 1.21", says: "stale",
		},
		"on stable with a pinned stream": {
			rows:    overlaps + channels + `streams: [{name: old, operator: "1.1+", istio: "1.20..1.21"}, {name: new, operator: "1.4+", istio: "1.21..1.23"}]`,
			request: with(from("1.1.0", "1.20", "1.23"), "old", "stable", ""),
			route:   "1.4.0, istio 1.21, set new, istio 1.22, istio 1.23", says: "no channel promises that later releases ship spec.version new",
		},
		"a stream that is no longer shipped": {
			rows: overlaps + channels + `streams: [{name: old, operator: "1.1"}]`, request: with(from("1.3.0", "1.21", "1.22"), "old", "", ""),
			route: "set default, istio 1.22", says: "Release 1.3.0 does not ship spec.version old.",
		},
		"revisions skip a minor": {
			rows: `support: [{istio: "1.20, 1.22", operator: "1.0+"}]`, request: with(from("1.4.0", "1.20", "1.22"), "", "", plan.RevisionBased),
			route: "istio 1.22", says: "must support both",
		},
		"if no node agent runs": {
			rows: `support: [{istio: "1.20, 1.22", operator: "1.0+"}]`, request: with(from("1.4.0", "1.20", "1.22"), "", "", plan.RevisionBased),
			route: "istio 1.22", says: "If this lists istio-cni-node or ztunnel, stop",
		},
		"in place skips none": {
			rows: `support: [{istio: "1.20, 1.22", operator: "1.0+"}]`, request: from("1.4.0", "1.20", "1.22"), route: "istio 1.21!, istio 1.22", unsafe: true,
		},
		"a gate": {
			rows:    `support: [{istio: "1.20", operator: "1.0+"}, {istio: "1.21", operator: "1.4"}]` + "\ngates: [{to: 1.3+, from: 1.2+, note: Migrates data.}]",
			request: from("1.0.0", "1.20", "1.21"), route: "1.2.0, 1.4.0, istio 1.21", says: "Gate: releases 1.3+ accept upgrades only from 1.2+. Migrates data.",
		},
		"no release serves two neighbours": {
			rows: disjoint + channels, request: from("1.0.0", "1.20", "1.21"), route: "istio-1.21, 1.2.0!, istio 1.21", unsafe: true, says: "[UNSUPPORTED]",
		},
		"off a withdrawn release": {
			rows: overlaps + channels + "avoid: [{operator: 1.2.0, note: Leaks.}]", request: from("1.2.0", "1.21", "1.21"),
			route: "istio-1.21, 1.3.0", says: "Release 1.2.0 is withdrawn. Leaks.",
		},
		"an operator that is too new": {
			rows: overlaps + channels, request: from("1.4.0", "1.20", "1.21"), route: "istio 1.21!", unsafe: true, says: "OLM never goes back",
		},
		"past the matrix": {
			rows: overlaps + channels, request: from("1.4.0", "1.22", "1.23"), route: "istio 1.23!", unsafe: true, says: "untested",
		},
		"past the end of the package": {
			rows: overlaps + channels + "deprecated: Move to package next.", request: from("1.3.0", "1.21", "1.25"),
			route: "istio 1.22", unsafe: true, says: "Move to package next.",
		},
		"prereleases are a last resort": {
			rows:    `support: [{istio: "1.20", operator: "1.0+"}, {istio: "1.21", operator: "1.5"}]` + "\nchannels: [{name: stable}, {name: next, prereleases: true}]",
			request: from("1.4.0", "1.20", "1.21"), route: "next, 1.5.0-rc.1, istio 1.21", says: "is a prerelease",
		},
		"support that begins at a patch": {
			rows:    `support: [{istio: "1.20.0..1.20.9", operator: "1.0..1.3"}, {istio: "1.20.4..1.21", operator: "1.4"}]`,
			request: from("1.0.0", "1.20.1", "1.21"), route: "istio 1.20.9, 1.4.0, istio 1.21",
		},
		"into the next major": {
			rows: `support: [{istio: "1.20..1.21, 2.0", operator: "1.0+"}]`, request: from("1.4.0", "1.20", "2.0"), route: "istio 1.21, istio 2.0",
		},
		"the operator installs Istio": {
			rows: installer + channels, request: from("1.1.0", "1.20", "1.22"),
			route: "istio 1.21.1, istio-1.21, 1.3.0, istio 1.22.0", says: "Assumed that spec.version is v1.20.1",
		},
		"a pinned patch is left before it is dropped": {
			rows: installer + channels, request: from("1.1.0", "1.21.0", "1.22"), route: "set v1.21.1, 1.3.0, istio 1.22.0",
		},
		"an alias moves with the operator": {
			rows: installer + channels, request: with(from("1.0.0", "1.21", "1.22"), "v1.21-latest", "", ""),
			route: "1.3.0, istio 1.22.0", says: "which takes Istio to 1.21.1",
		},
		"an unset field follows the operator": {
			rows: follows, request: from("1.0.0", "1.20", "1.21"), route: "1.1.0", says: "which takes Istio to 1.21",
		},
		"and will go on doing so": {
			rows: follows, request: from("1.0.0", "1.20", "1.21"), route: "1.1.0", says: "stays unset, so in any channel a release with another default takes Istio there. To prevent that, set it to v1.21.",
		},
		"it is pinned before its default leaps": {
			rows: follows, request: from("1.1.0", "1.21", "1.23"), route: "set v1.21, 1.2.0, istio 1.22, istio 1.23", says: "Check that this prints nothing",
		},
		"what is not the default must be pinned": {
			rows: follows, request: from("1.1.0", "1.20", "1.21"), route: "istio 1.21", says: "Assumed that spec.version is v1.20",
		},
		"an unset field that is kept does not follow": {
			rows: "selector: {installsIstio: true, defaultFrom: selector, unset: keep}\n" + movingDefault, request: from("1.0.0", "1.20", "1.21"), route: "1.1.0, istio 1.21",
		},
		"an Istio that no release installs": {
			rows: installer + channels, request: from("1.3.0", "1.21", "1.24"), route: "istio 1.22.0", unsafe: true, says: "The plan ends at Istio 1.22.0.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustPlan(t, planner(t, c.rows), c.request)
			book, err := got.Runbook(plan.Cluster{})
			must(t, err)
			text := strings.Join(strings.Fields(book.Text()), " ")
			if route(got) != c.route || got.Safe == c.unsafe || !strings.Contains(text, c.says) {
				t.Errorf(
					"route %q, want %q; safe %t; should say %q:\n%s",
					route(got),
					c.route,
					got.Safe,
					c.says,
					book.Text(),
				)
			}
		})
	}
}

func TestManualApprovalIsAskedForOnlyWhereOLMWouldGoOn(t *testing.T) {
	p := planner(t, overlaps+channels)
	for request, want := range map[[3]string]bool{
		{"1.0.0", "1.20", "1.22"}: false,
		{"1.1.0", "1.21", "1.21"}: true,
	} {
		if got := mustPlan(t, p, from(request[0], request[1], request[2])); got.ManualApproval != want {
			t.Errorf("%v: ManualApproval is %t", request, got.ManualApproval)
		}
	}
}

func TestBadRequests(t *testing.T) {
	p := planner(t, overlaps+channels+`streams: [{name: v1.1, operator: "1.1+"}]`)
	for want, request := range map[string]plan.Request{
		"no release 9.0.0":           from("9.0.0", "1.20", "1.21"),
		"only upgrades":              from("1.1.0", "1.21", "1.20"),
		"no version to go to":        from("1.1.0", "1.20", ""),
		"further than the limit":     from("1.1.0", "1.20", "1.99999999999"),
		`did you mean "v1.1"`:        with(from("1.1.0", "1.20", "1.21"), "v1.10", "", ""),
		`did you mean "stable"`:      with(from("1.1.0", "1.20", "1.21"), "", "stabel", ""),
		`or RevisionBased, not "Up"`: with(from("1.1.0", "1.20", "1.21"), "", "", "Up"),
	} {
		if _, err := p.Plan(request); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	contradiction := with(from("1.1.0", "1.20", "1.22"), "v1.21.1", "", "")
	_, err := planner(t, installer).Plan(contradiction)
	if !strings.Contains(fmt.Sprint(err), "installs Istio 1.21.1, not 1.20") {
		t.Errorf("a stream of another Istio gives %v", err)
	}
	if _, err := mustPlan(t, p, from("1.1.0", "1.20", "1.21")).Runbook(plan.Cluster{Name: "--all"}); err == nil {
		t.Error("a name that kubectl would take for a flag was accepted")
	}
}

func TestStreamsNamedForIstioPatchesNeedNoSelectorBlock(t *testing.T) {
	p := planner(t, `
support: [{istio: "1.24", operator: "1.0+"}, {istio: "1.25", operator: "1.1+"}]
streams:
- {name: v1.24-latest, istio: "1.24"}
- {name: v1.23.5, operator: "1.0", istio: 1.23.5}
- {name: v1.24.2, istio: 1.24.2}
- {name: v1.25.1, operator: "1.1+", istio: 1.25.1}
`)
	for want, r := range map[string]plan.Request{
		"v1.23.5: istio 1.24.2, 1.4.0, istio 1.25.1 v1.25.1": from("1.0.0", "1.23", "1.25"),
		"v1.24.2: 1.4.0, istio 1.25.1 v1.25.1":               with(from("1.0.0", "1.24", "1.25"), "v1.24.2", "stable", ""),
		"v1.24.2: 1.4.0, istio 1.25.1 v1.25.1 ":              from("1.0.0", "1.24", "1.25"),
	} {
		r.Channel = "stable"
		made := mustPlan(t, p, r)
		got := made.Start.Stream + ": " + route(made) + " " + made.End().Stream
		if got != strings.TrimSpace(want) || !made.Safe {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIstioMayBeAnImageTag(t *testing.T) {
	p := planner(t, `support: [{istio: "1.24.2..1.25", operator: "1.0+"}]`)
	for tag, want := range map[string]string{
		"1.25-distroless": "1.25", "1.25.3_ubi": "1.25", "v1.24.3-asm.7": "1.24.3", "1.24.3+build": "1.24.3", "1.24.3-rc.1-distroless": "1.24.3-rc.1",
	} {
		if got := mustPlan(t, p, from("1.0.0", tag, "1.25")).Start.With[axis.Istio].String(); got != want {
			t.Errorf("%s is read as %s, want %s", tag, got, want)
		}
	}
}
