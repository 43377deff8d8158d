package plan

import (
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// narrate turns a route into the plan's states, and returns the last.
func (p *Planner) narrate(plan *Plan, start state, route []move) state {
	hopsOn := func(i int) int32 {
		if i < len(route) && route[i].action == UpgradeOperator {
			return route[i].to.release
		}
		return undecided
	}
	plan.Start, plan.Steps = p.describe(start, hopsOn(0)), make([]Step, len(route))
	plan.Start.Notes = slices.Clone(remember(p.notes, start, p.notesAt))
	plan.ManualApproval = plan.Start.held != ""
	before := start
	plan.route = []state{start}
	for i, m := range route {
		step := Step{Action: m.action, State: p.describe(m.to, hopsOn(i+1)), Refusals: []preflight.Refusal{}}
		if plan.route = append(plan.route, m.to); m.action == UpgradeOperator {
			step.Refusals = p.refusalsOn(plan.OLM, plan.route)
		}
		said := remember(p.notes, before, p.notesAt)
		fresh := slices.DeleteFunc(
			slices.Clone(remember(p.notes, m.to, p.notesAt)),
			func(note string) bool { return slices.Contains(said, note) },
		)
		step.Notes = slices.Insert(fresh, 0, p.gateNotes(before, m.to)...)
		if target := p.shelfOf(m.to).target; target != p.shelfOf(before).target && target != "" {
			step.Notes = append(
				step.Notes,
				fmt.Sprintf("From here on, the operator comes from the catalog for %s.", target),
			)
		}
		plan.Steps[i], before = step, m.to
		plan.ManualApproval = plan.ManualApproval || step.held != ""
	}
	plan.ManualApproval = plan.ManualApproval && !plan.Guarded
	plan.home = remember(p.homes, before, p.home)
	return before
}

// describe is given the release that the plan hops to next, if that is its next step.
func (p *Planner) describe(s state, hopsTo int32) State {
	installed, with, ruling := p.releases.values[s.release].Release, p.with(s), p.ruling(s)
	described := State{
		Operator:  installed.String(),
		With:      with,
		Istio:     with[axis.Istio].String(),
		Channel:   p.channels.values[s.channel],
		Stream:    p.streams.values[s.stream],
		Supported: ruling.Claimed,
		Verdict:   ruling.Verdict,
		release:   installed,
		follows:   p.follows(s),
		line:      p.operand.Line(with[p.operand.Name]),
	}
	if h, ok := p.next(s); ok && p.releaseID(h.to) != hopsTo {
		described.held = h.to.String()
	}
	return described
}

// notesAt returns what the matrix has to say about a state. It is never nil.
func (p *Planner) notesAt(s state) []string {
	installed, field := p.releases.values[s.release].Version, p.matrix.Field()
	notes := []string{}
	add := func(note string) {
		if note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if row, withdrawn := p.matrix.Withdrawn(installed); withdrawn {
		add(join(fmt.Sprintf("Release %s is withdrawn.", installed), row.Note))
	}
	for _, note := range p.matrix.Notes(version.Of(installed).Intersect(version.AtLeast(installed)), p.with(s)) {
		add(note)
	}
	// That the operand does not fit is what Supported says; any other cause needs naming.
	for _, o := range p.ruling(s).Against {
		if o.Axis.Name != p.operand.Name || o.Verdict == axis.Partial || o.Beside != "" {
			add(o.Explain("Release "+installed.String()) + ".")
		}
	}
	switch stream := p.offer(s); {
	case stream == nil && p.streams.values[s.stream] != matrix.DefaultStream:
		add(fmt.Sprintf("Release %s does not ship %s %s.", installed, field, p.streams.values[s.stream]))
	case stream != nil && stream.Maturity != "":
		add(join(fmt.Sprintf("%s %s is marked %s.", field, stream.Name, stream.Maturity), stream.Note))
	case stream != nil:
		add(stream.Note)
	}
	switch channel, shelf := p.channel(s), p.shelfOf(s); {
	case shelf.graph == nil:
		add(
			fmt.Sprintf(
				"The matrix has no target for %s, so no catalog serves that cluster.",
				p.matrix.Name(axis.Versions{axis.OpenShift: p.with(s)[axis.OpenShift]}),
			),
		)
	case len(channel.Members) == 0:
		add(
			fmt.Sprintf(
				"The catalog for %s has no channel %s, so nothing upgrades until you switch.",
				shelf.target,
				channel.Name,
			),
		)
	case channel.Rule.Deprecated != "":
		add(join(fmt.Sprintf("Channel %s is deprecated.", channel.Name), channel.Rule.Deprecated))
	}
	if version.IsPrerelease(installed) {
		add(fmt.Sprintf("Release %s is a prerelease.", installed))
	}
	return notes
}

func (p *Planner) gateNotes(before, after state) []string {
	from, to := p.releases.values[before.release].Version, p.releases.values[after.release].Version
	var notes []string
	for _, gate := range p.matrix.Gates {
		if gate.To.Contains(to) && !gate.To.Contains(from) {
			notes = append(
				notes,
				join(fmt.Sprintf("Gate: releases %s accept upgrades only from %s.", gate.To, gate.From), gate.Note),
			)
		}
	}
	return notes
}

// home returns a channel for the state's operand, its own if that is one, in
// which every hop from here on is supported.
func (p *Planner) home(end state) string {
	// Such a channel promises nothing about a pinned stream.
	if !p.supported(end) || !p.installer && p.streams.values[end.stream] != matrix.DefaultStream {
		return ""
	}
	candidates := []int32{end.channel}
	for _, channel := range p.matrix.ChannelsFor(p.shelfOf(end).channels, p.with(end)) {
		candidates = append(candidates, p.channelID(channel.Name))
	}
	for _, end.channel = range candidates {
		if p.promises(end) && p.staysSupported(end) {
			return p.channels.values[end.channel]
		}
	}
	return ""
}

func (p *Planner) staysSupported(s state) bool {
	for h, ok := p.next(s); ok; h, ok = p.next(s) {
		if s = p.after(s, h); !p.supported(s) || !p.promises(s) {
			return false
		}
	}
	return version.Compare(p.releases.values[s.release].Version, p.channel(s).Head()) == 0
}

// shortfalls says why a plan is not safe, or not sure.
func (p *Planner) shortfalls(plan *Plan, end state, reached bool, served version.Set) []string {
	var notes []string
	to, newest := plan.goal[p.operand.Name], p.newest
	verb := "supports"
	if p.installer && !reached {
		verb = "installs"
	}
	switch {
	case (to.IsZero() || to.In(served)) && (!reached || !p.supported(end)):
		notes = append(
			notes,
			fmt.Sprintf(
				"No route leads from here to a release that %s %s; OLM never goes back.",
				verb,
				p.matrix.Name(plan.goal),
			),
		)
	case to.IsZero():
	case !newest.IsZero() && to.Compare(newest) > 0 && (p.matrix.Deprecated == "" || to.In(served)):
		notes = append(notes, fmt.Sprintf("%s %s is newer than the matrix, so it is untested.", p.operand.Title, to))
	case !to.In(served):
		notes = append(notes, fmt.Sprintf("No release in the catalog supports %s %s.", p.operand.Title, to))
	}
	if !reached {
		notes = append(notes, fmt.Sprintf("The plan ends at %s.", p.matrix.Name(p.with(end))))
	}
	return append(notes, p.otherAxes(plan, end)...)
}

// unasked leaves out OpenShift, since a cluster need not be one.
func (p *Planner) unasked(goal axis.Versions) []axis.Axis {
	return slices.DeleteFunc(slices.Clone(p.axes[1:]), func(a axis.Axis) bool {
		return a.Name == axis.OpenShift || len(p.scales[a.Name].Lines) == 0 ||
			!platform.AddKubernetes(goal)[a.Name].IsZero()
	})
}

// otherAxes names the axes that the request leaves out, or holds where they keep a plan from being safe.
func (p *Planner) otherAxes(plan *Plan, end state) (notes []string) {
	unasked := p.unasked(plan.goal)
	for _, a := range p.axes[1:] {
		switch to, given := plan.goal[a.Name]; {
		case slices.Contains(unasked, a):
			notes = append(
				notes,
				fmt.Sprintf(
					"The matrix limits %s too, which this plan leaves out. To respect that, run plan with %s.",
					a.Title,
					profile.Of(a).Flag,
				),
			)
		case given && !plan.Safe && plan.Start.With[a.Name] == to && p.standsInTheWay(a, end, plan.goal):
			notes = append(
				notes,
				fmt.Sprintf(
					"A newer %s would help. To upgrade it on the way, run plan with --to %s=VERSION too.",
					a.Title,
					a.Name,
				),
			)
		}
	}
	return notes
}

// standsInTheWay reports whether a release that could still come would reach the goal on a newer version of the axis.
func (p *Planner) standsInTheWay(a axis.Axis, end state, goal axis.Versions) bool {
	releases := graph.VersionsOf(p.usual.graph.Releases())
	if p.project != nil {
		releases = append(releases, p.project.Versions()...)
	}
	reaches := func(with axis.Versions) bool {
		return slices.ContainsFunc(releases, func(v version.Version) bool {
			return v.GTE(p.releases.values[end.release].Version) && p.bench.SupportOf(v).Evaluate("", with).Claimed
		})
	}
	const linesAhead = 10
	newer := a.Line(goal[a.Name])
	for range linesAhead {
		if newer = newer.Next(); reaches(goal.And(axis.Versions{a.Name: newer})) {
			return !reaches(goal)
		}
	}
	return false
}

func (p *Planner) endings(plan *Plan) []string {
	var notes []string
	if p.matrix.Deprecated != "" {
		notes = append(notes, join(fmt.Sprintf("Package %s is deprecated.", p.matrix.Package), p.matrix.Deprecated))
	}
	if end := plan.End(); !end.line.IsZero() && p.matrix.Ended(end.With[p.operand.Name]) {
		ended := end.With[p.operand.Name]
		if p.matrix.Ended(end.line) {
			ended = end.line
		}
		notes = append(notes, fmt.Sprintf("%s %s has reached its end of life.", p.operand.Title, ended))
	}
	if end := plan.End(); end.follows {
		stream, _ := p.matrix.StreamOf(end.release.Version, "")
		notes = append(
			notes,
			fmt.Sprintf(
				"%s stays unset, so in any channel a release with another default takes %s there. To prevent that, set it to %s.",
				p.matrix.Field(),
				p.operand.Title,
				stream.Name,
			),
		)
	}
	return notes
}

func join(ours, theirs string) string {
	if textutil.EscapeLine(theirs) == "" {
		return ours
	}
	return ours + " " + theirs
}
