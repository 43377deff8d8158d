package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// randomShop returns a cluster of three operators under both OLMs. Some share a namespace, and some have a matrix.
func randomShop(t *testing.T, random *rand.Rand) *shop {
	s := newShop(t)
	for i, name := range []string{"a", "b", "c"} {
		capped := map[int]string{}
		for release := range random.IntN(3) {
			capped[release+1] = cappedAt418
		}
		star := []string{"", "*"}[random.IntN(2)]
		channels := []string{"stable:1,2,3,4,5" + star + " old:1,2 mid:1,2,3"}
		later := []string{channels[0], channels[0], "stable:3,4,5", "mid:2,3 next:3,4,5"}
		for minor := 18; minor <= 20; minor++ {
			if minor < 20 || i == 0 || random.IntN(8) > 0 {
				s.publish(fmt.Sprint(minor), name, channels[len(channels)-1], capped)
			}
			channels = append(channels, later[random.IntN(len(later))])
		}
		if i == 0 || random.IntN(2) == 0 {
			var rows []string
			oldest, newest := 28, 28
			for release := 1; release <= 5; release++ {
				rows = append(rows, fmt.Sprintf(`{operator: "%d.0", istio: "1.%d..1.%d"}`, release, oldest, newest))
				oldest, newest = min(oldest+random.IntN(2), newest), min(newest+min(random.IntN(4), 1), 30)
			}
			s.describe(name, "support: ["+strings.Join(rows, ", ")+"]")
		}
		switch random.IntN(5) {
		case 0:
			s.objects = append(s.objects, extensionText(name, []string{"", "stable"}[random.IntN(2)], "1.0.0"))
		case 1:
			s.subscribe("", name)
		default:
			s.subscribe("shared", name)
		}
	}
	return s
}

// replay takes the operators through a plan with nothing but the assessor and OLM's choices.
type replay struct {
	t      *testing.T
	states map[*cluster.Operator]upgrade.State
	answer upgrade.Answer
}

func (r *replay) take(o *cluster.Operator, move upgrade.Move) upgrade.Answer {
	answer := o.Assessor.Assess(r.states[o], move).Answer()
	r.states[o], r.answer = o.Assessor.After(r.states[o], move), r.answer.And(answer)
	return answer
}

func (r *replay) step(step plan.JointStep) (answer upgrade.Answer) {
	switch step.Action {
	case plan.Uninstall:
		delete(r.states, step.Of)
		return upgrade.Safe
	case plan.SwitchChannel:
		return r.take(step.Of, upgrade.Channel{To: step.Channel})
	case plan.UpgradeOperator:
		return r.take(step.Of, upgrade.Operator{To: step.Release()})
	}
	answer, name := upgrade.Safe, strings.TrimPrefix(string(step.Action), "upgrade-")
	for o := range r.states {
		catalog, err := o.CatalogOn(step.OpenShift)
		must(r.t, err)
		answer = answer.And(r.take(o, upgrade.Axis{Name: name, To: step.With[name], Catalog: catalog}))
	}
	return answer
}

// planned returns what OLM v0 puts into the next InstallPlan of a namespace.
func (r *replay) planned(namespace string) (csvs []string) {
	for o, s := range r.states {
		if s.OLM == graph.V1 || o.Namespace != namespace {
			continue
		}
		if s.Catalog.Graph == nil || s.Catalog.Graph.Channel(s.Channels[0]) == nil {
			return nil
		}
		if next, offered := s.Catalog.Graph.Next(
			graph.Subscription{Channel: s.Channels[0], Installed: s.Installed},
		); offered {
			csvs = append(csvs, next.Name)
		}
	}
	slices.Sort(csvs)
	return csvs
}

// problems returns those that check finds once the plan has been followed.
func (r *replay) problems(s *shop, end axis.Versions) (problems []cluster.Problem) {
	s.objects = []string{"{apiVersion: v1, kind: Namespace, metadata: {name: shared}}"}
	for o, state := range r.states {
		channel := strings.Join(state.Channels, "")
		if state.OLM == graph.V1 {
			s.objects = append(s.objects, extensionText(o.Package, channel, state.Installed.String()))
		} else {
			s.objects = append(s.objects, subscriptionText(o.Package, o.Namespace, channel, state.Installed.String()))
		}
	}
	options := s.options(end[axis.OpenShift].String(), end[axis.Istio].String())
	report, err := s.open().Check(r.t.Context(), s.packages, options)
	must(r.t, err)
	for _, entry := range report.Subscriptions {
		problems = append(problems, entry.Problems...)
	}
	return problems
}

func TestEveryStepOfASafeJointPlanIsSafeForEveryOperator(t *testing.T) {
	safe := 0
	const worlds = 80
	for seed := range uint64(worlds) {
		random := rand.New(rand.NewPCG(seed, 23))
		s := randomShop(t, random)
		goal := fmt.Sprintf("istio=1.%d openshift=4.%d", 28+random.IntN(3), 19+random.IntN(2))
		inventory, joint := s.plan("1.28", goal)
		fail := func(format string, args ...any) {
			t.Fatalf("seed %d: %s\n%s", seed, fmt.Sprintf(format, args...), joint.Runbook().Text())
		}
		r := replay{t, map[*cluster.Operator]upgrade.State{}, upgrade.Safe}
		for _, o := range inventory.Operators {
			r.states[o] = o.State
		}
		encoded := joint.JSON().Steps
		for i, step := range joint.Steps {
			together := encoded[i].InstallPlan
			startsPlan := together == 0 || i == 0 || encoded[i-1].InstallPlan != together
			if step.Action == plan.UpgradeOperator && step.Of.State.OLM != graph.V1 && startsPlan {
				approved := []string{step.Release().Name}
				for k := i + 1; together > 0 && k < len(encoded) && encoded[k].InstallPlan == together; k++ {
					approved = append(approved, joint.Steps[k].Release().Name)
				}
				if planned := r.planned(step.Of.Namespace); !slices.Equal(planned, approved) {
					fail("step %d approves %v, and OLM plans %v", i+1, approved, planned)
				}
			}
			// After a step that is not safe, an operator may stay unsupported through steps that do not concern it.
			wasSafe := r.answer == upgrade.Safe
			if answer := r.step(step); wasSafe && step.Answer == upgrade.Safe && answer != upgrade.Safe {
				fail("step %d is called safe, and is %s", i+1, answer)
			}
		}
		if joint.Remaining != upgrade.Safe {
			continue
		}
		safe++
		end := joint.Steps[len(joint.Steps)-1].With
		if got := fmt.Sprintf("istio=%s openshift=%s", end[axis.Istio], end[axis.OpenShift]); got != goal {
			fail("the plan ends at %s", got)
		}
		if problems := r.problems(s, end); r.answer != upgrade.Safe || len(problems) > 0 {
			fail("the replay is %s, and leaves the problems %+v", r.answer, problems)
		}
	}
	if safe < worlds/4 || safe == worlds {
		t.Errorf("%d of %d plans are safe, so the worlds test too little", safe, worlds)
	}
}
