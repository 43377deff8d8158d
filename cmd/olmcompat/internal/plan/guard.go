package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/internal/kubectl"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// guards reports whether the state's release holds back, under OLM v0, a hop to an unsupported state.
func (p *Planner) guards(s state) bool {
	r, shelf := p.releases.values[s.release], p.shelfOf(s)
	if r.guards == nil && shelf.graph != nil {
		r.guards = new(
			p.matrix.Guard.Runs != "" &&
				matrix.GuardTableHolds(p.checker.Table(p.checker.Entry(shelf.graph, r.Release))),
		)
	}
	return r.guards != nil && *r.guards
}

// heldAt returns the hop that waits in a state for as long as that lasts.
func (p *Planner) heldAt(s state) (h hop, held bool) {
	h, offered := p.next(s)
	return h, offered && p.guards(s) && !p.supported(p.after(s, h))
}

// movesOn reports whether OLM, on automatic approval, leaves the state.
func (p *Planner) movesOn(s state) bool {
	_, offered := p.next(s)
	_, held := p.heldAt(s)
	return offered && !held
}

// guardedRoute leaves every hop to OLM and the guards. It is found only if every state after the first is supported.
func (p *Planner) guardedRoute(start state, goal axis.Versions, r Request) (route []move, found bool) {
	if r.OLM != graph.V0 || !p.guards(start) {
		return nil, false
	}
	route, found = p.search(goal, r.Strategy, r.OLM, true).route(start)
	at := start
	for _, m := range route {
		if !p.supported(m.to) || m.action == UpgradeOperator && len(p.refusals(r.OLM, at, m.to)) > 0 {
			return nil, false
		}
		at = m.to
	}
	return route, found && p.supported(at)
}

// guarded leaves OLM v0 on automatic approval.
type guarded struct{ subscription }

func (g guarded) inspect(start State) Task {
	return Task{
		fmt.Sprintf(
			"Check that the first prints %s and Automatic, and that the second lists %s. A newer CSV that is Pending is held, and says why.",
			start.Channel,
			start.release.Name,
		),
		[]string{
			g.object().Get(`{.spec.channel} {.spec.installPlanApproval}{"\n"}`),
			kubectl.In(g.Namespace, "get", "clusterserviceversions"),
		},
	}
}

func (g guarded) upgrade(from, to graph.Release, _ bool) []Task {
	// The new CSV's phase would not do: it is Replacing as soon as the next one waits.
	return []Task{
		{
			fmt.Sprintf(
				"OLM does this by itself, now that the guard lets it. It removes the CSV of %s once %s runs.",
				from,
				to,
			),
			[]string{
				kubectl.In(g.Namespace, "wait", "clusterserviceversion/"+from.Name, "--for=delete", kubectl.Timeout),
			},
		},
	}
}

// endHold is for a runbook that steers OLM by hand, which a held upgrade would not let it.
func (p *Plan) endHold(c Cluster) []Task {
	h, held := p.planner.heldAt(p.route[0])
	if !held || c.OLM != graph.V0 {
		return nil
	}
	commands := []string{
		olmobject.InstallRequest{
			Name:      c.Name,
			Namespace: c.Namespace,
			Channel:   p.Start.Channel,
			Bundle:    p.Start.release.Name,
		}.Restart(
			h.to.Name,
			p.Start.release.Name,
		),
	}
	for _, task := range (subscription{c}).upgrade(h.to, p.Start.release, false) {
		commands = append(commands, task.Commands...)
	}
	return []Task{
		{
			fmt.Sprintf(
				"If the guard holds %s already, OLM resolves nothing else. This then installs %s again, which stops the operator for a moment, but not what it runs.",
				h.to,
				p.Start.Operator,
			),
			[]string{
				fmt.Sprintf(
					"if %s; then %s; fi",
					kubectl.In(c.Namespace, "get", "clusterserviceversion/"+h.to.Name),
					strings.Join(commands, " && "),
				),
			},
		},
	}
}

// pastGuard lets a hop to an unsupported state through.
func (p *Plan) pastGuard(section *Section, i int, c Cluster) {
	if from := p.route[i]; c.OLM == graph.V0 && !p.Steps[i].Supported && p.planner.guards(from) {
		override := olmobject.Override(c.Namespace, p.planner.releases.values[from.release].Name)
		section.Tasks = slices.Insert(
			section.Tasks,
			0,
			Task{"The guard would hold this hop. Override it, which lasts for this hop only.", []string{override}},
		)
	}
}
