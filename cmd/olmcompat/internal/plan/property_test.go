package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// eachFaultyWorld calls test with random projects that have two targets. Some of their bundles limit
// the platform, or change the CRD.
func eachFaultyWorld(t *testing.T, test func(project *catalog.Project, newRequest func() plan.Request)) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		w := newWorld(random)
		var releases []string
		for r := range w.releases {
			releases = append(releases, releaseVersion(r).String())
		}
		targets := fmt.Sprintf("targets: [v4.18, {name: v4.19, operator: '1.%d+'}]\n", random.IntN(2))
		files := onDisk(t, w.rows+targets, releases...)
		for _, release := range releases {
			switch random.IntN(8) {
			case 0:
				limitOpenShift(files, release)
			case 1:
				addToSpec(files, release, "minKubeVersion: 1.32.0")
			case 2:
				requireField(files, release)
			}
		}
		project := files.Load()
		_, err := project.Build()
		if _, refused := errors.AsType[*diag.RefusedError](err); refused {
			continue // No release can serve as the step through the gate.
		}
		must(t, err)
		test(project, func() plan.Request {
			istio := random.IntN(w.istios)
			r := ask(t, releases[random.IntN(w.releases-1)],
				fmt.Sprintf("istio=1.%d openshift=4.18", istio),
				fmt.Sprintf("istio=1.%d openshift=4.%d", istio+random.IntN(w.istios-istio), 18+random.IntN(2)))
			r.OLM = []graph.OLM{graph.V0, graph.V1}[random.IntN(2)]
			if random.IntN(3) == 0 {
				r.ToOperator = version.All()
			}
			return r
		})
	}
}

func TestAReusedPlannerAnswersLikeANewOne(t *testing.T) {
	answer := func(p *plan.Planner, r plan.Request) string {
		made, err := p.Plan(r)
		if err != nil {
			return err.Error()
		}
		encoded, err := json.Marshal(made.JSON())
		must(t, err)
		return string(encoded) + "\n" + runbookText(t, made)
	}
	eachFaultyWorld(t, func(project *catalog.Project, newRequest func() plan.Request) {
		reused := plannerOf(t, project)
		for range 6 {
			r := newRequest()
			if got, want := answer(reused, r), answer(plannerOf(t, project), r); got != want {
				t.Fatalf("%+v: a reused planner says\n%s\nand a new one\n%s", r, got, want)
			}
		}
	})
}

// dumpAt returns what a cluster shows while a runbook holds it in a state. If next is not nil, the
// runbook is about to let OLM make that upgrade.
func dumpAt(olm graph.OLM, s plan.State, next *plan.Step) string {
	dump := fmt.Sprintf("{apiVersion: example.com/v1, kind: Demo, metadata: {name: demo, namespace: ops}, "+
		"spec: {version: %s}}\n---\n", s.Stream)
	if olm == graph.V0 {
		return dump + fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription,
  metadata: {name: demo, namespace: ops}, spec: {name: demo, channel: %s, installPlanApproval: Manual},
  status: {installedCSV: demo.v%s}}`, s.Channel, s.Operator)
	}
	pin, enforcement := s.Operator, "Strict"
	if next != nil {
		pin = next.Operator
		if len(next.Refusals) > 0 {
			enforcement = "None"
		}
	}
	return dump + fmt.Sprintf(`{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: demo},
  spec: {install: {preflight: {crdUpgradeSafety: {enforcement: %s}}},
    source: {sourceType: Catalog, catalog: {packageName: demo, channels: [%s], version: %s}}},
  status: {install: {bundle: {name: demo.v%[4]s, version: %[4]s}}}}`, enforcement, s.Channel, pin, s.Operator)
}

func TestEveryStepOfASafePlanIsSafeToCheck(t *testing.T) {
	checked := map[plan.Action]int{}
	eachFaultyWorld(t, func(project *catalog.Project, newRequest func() plan.Request) {
		planner := plannerOf(t, project)
		pkg, _, err := cluster.LoadPackage(t.Context(), project.Matrix, cluster.LoadOptions{})
		must(t, err)
		check := func(olm graph.OLM, s plan.State, next *plan.Step) cluster.Subscription {
			dump, err := cluster.ReadDump(strings.NewReader(dumpAt(olm, s, next)), "dump.yaml")
			must(t, err)
			with := map[string][]string{}
			for _, name := range []string{axis.Istio, axis.OpenShift} {
				with[name] = []string{s.With[name].String()}
			}
			report, err := dump.Check(t.Context(), []cluster.Package{pkg}, cluster.Options{With: with})
			must(t, err)
			return report.Subscriptions[0]
		}
		for range 12 {
			r := newRequest()
			made, err := planner.Plan(r)
			if err != nil || !made.Safe {
				continue
			}
			before := made.Start
			for i, step := range made.Steps {
				var got cluster.Subscription
				var safe bool
				if step.Action == plan.UpgradeOperator {
					got = check(r.OLM, before, &step)
					safe = got.Safe && got.Next == step.Operator
				} else {
					// If OLM offers an upgrade, check's answer is about that, and the plan need not take it.
					got = check(r.OLM, step.State, nil)
					leadsToUpgrade := step.Action == plan.SwitchChannel && i+1 < len(made.Steps)
					safe = got.Safe || got.Next != "" || leadsToUpgrade
				}
				if !safe {
					t.Fatalf("%+v: check says of step %d of %s:\n%+v", r, i+1, route(made), got)
				}
				checked[step.Action]++
				before = step.State
			}
		}
	})
	for _, action := range []plan.Action{plan.UpgradeOperator, upgradeIstio, "upgrade-openshift"} {
		if checked[action] < 15 {
			t.Errorf("only %d steps of the kind %s were checked", checked[action], action)
		}
	}
}
