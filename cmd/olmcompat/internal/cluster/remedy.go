package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// option is something that can be done to one operator on one OpenShift: upgrades that OLM offers, and at most
// one switch of channel.
type option struct {
	// state is the one afterwards.
	state   upgrade.State
	actions []string
	// caveats holds what the upgrades need by hand.
	caveats []string
}

func (o option) String() string {
	text := strings.Join(o.actions, ", and then ")
	if len(o.caveats) > 0 {
		text += " (mind that " + strings.Join(o.caveats, "; ") + ")"
	}
	return text
}

// upgrades returns an option, followed by one for each release that OLM takes it to without a known harm.
func (c course) upgrades(from option) []option {
	options := []option{from}
	state, caveats := from.state, from.caveats
	if state.Catalog == nil || state.Catalog.Graph == nil || state.Installed == nil {
		return options
	}
	for _, release := range pathOf(state).Upgrades {
		move := upgrade.Operator{To: release}
		for _, r := range c.assessor.Assess(state, move).Reasons() {
			switch {
			case r.Cause == upgrade.Migration || r.HasWorkaround():
				if len(caveats) < maxCaveats {
					caveats = append(slices.Clip(caveats), r.String())
				}
			case r.Cause.Answer() == upgrade.Unsafe:
				return options
			}
		}
		if caveat := c.dependencyCaveat(state, release); caveat != "" && len(caveats) < maxCaveats {
			caveats = append(slices.Clip(caveats), caveat)
		}
		state = c.assessor.After(state, move)
		options = append(
			options,
			option{state, append(slices.Clip(from.actions), "upgrade to "+release.String()), caveats},
		)
	}
	return options
}

// maxCaveats keeps advice readable where each upgrade changes many fields of a CRD.
const maxCaveats = 2

// pathOf returns the upgrades that OLM chooses in a state whose catalog has the package.
func pathOf(s upgrade.State) graph.Path {
	g, sub := s.Catalog.Graph, graph.Subscription{OLM: s.OLM, Installed: s.Installed}
	sub.Platform = s.Catalog.Platform.With(s.Running.Newest())
	if len(s.Channels) == 1 {
		sub.Channel = s.Channels[0]
	} else if followed, err := g.Only(s.Channels, ""); err == nil {
		g = followed
	}
	return g.Path(sub)
}

// switches returns an option for each other channel that leads on, the default channel first.
func (c course) switches(from option) []option {
	if from.state.Catalog == nil || from.state.Catalog.Graph == nil {
		return nil
	}
	g := from.state.Catalog.Graph
	var options []option
	for _, channel := range g.Channels() {
		move := upgrade.Channel{To: channel.Name}
		if slices.Contains(from.state.Channels, channel.Name) ||
			from.state.OLM == graph.V1 && !olmobject.V1CanFollow(channel.Name) ||
			c.assessor.Assess(from.state, move).Has(upgrade.Stranded, upgrade.AboveHead) {
			continue
		}
		actions := append(slices.Clip(from.actions), "switch to channel "+channel.Name)
		if c.plan != nil && len(from.actions) == 0 {
			actions = append(actions, c.replanAdvice())
		}
		at := len(options)
		if channel.Name == g.DefaultChannel {
			at = 0
		}
		options = slices.Insert(options, at, option{c.assessor.After(from.state, move), actions, from.caveats})
	}
	return options
}

// firstOption returns the first result of choose for the options in a state. It offers them in groups,
// the simplest first: the upgrades in the present channel, and then those in each other channel, to
// which it switches at once or else after those.
func firstOption[T any](c course, state upgrade.State, choose func([]option) (T, bool)) (chosen T, found bool) {
	own := c.upgrades(option{state: state})
	if chosen, found = choose(own); found {
		return chosen, true
	}
	starts := own[:1]
	if len(own) > 1 {
		starts = []option{own[0], own[len(own)-1]}
	}
	for _, start := range starts {
		for _, switched := range c.switches(start) {
			if chosen, found = choose(c.upgrades(switched)); found {
				break
			}
		}
		if found {
			break
		}
	}
	return chosen, found
}

// fix is an option that mends the problems of one step.
type fix struct {
	text string
	// after is the position that it leaves, and mends is the step whose problems it is for.
	after position
	mends int
	// latest is the step on which it has to be made.
	latest int
}

// findFix returns what gets a position past the first step that has a problem, on the last OpenShift that allows it.
func (c course) findFix(from position, fault int) (fix, bool) {
	for step := max(fault-1, from.step); step >= from.step; step-- {
		best, found := firstOption(c, c.advance(from, step).State, func(options []option) (fix, bool) {
			return c.furthest(options, step, fault)
		})
		if found {
			return best, true
		}
	}
	if fault == from.step {
		return fix{}, false
	}
	// A channel that only the next catalog has can be chosen only afterwards.
	for _, before := range c.upgrades(option{state: c.advance(from, fault-1).State}) {
		assessment, after := c.take(before.state, fault)
		if assessment.Has(upgrade.MaxOpenShift) || assessment.Has(unsupportedCauses...) {
			continue
		}
		if switches := c.switches(option{state: after}); len(switches) > 0 {
			result := fix{after: position{switches[0].state, fault}, mends: fault, latest: fault}
			result.text = fmt.Sprintf("as soon as the cluster runs OpenShift %s, %s", c.nameAt(fault), switches[0])
			if len(before.actions) > 0 {
				result.text, result.latest = c.atTheLatest(fault-1, before.String())+"; "+result.text, fault-1
			}
			return result, true
		}
	}
	return fix{}, false
}

// furthest returns the first of the options on a step that gets furthest, if that is past a fault.
func (c course) furthest(options []option, step, fault int) (best fix, found bool) {
	furthest, lastReach := fault, 0
	var chosen option
	for _, o := range options {
		lastReach = 0
		if len(o.actions) > 0 && c.hasWayAhead(o.state) {
			lastReach = c.firstFault(position{o.state, step})
		}
		if lastReach > furthest {
			furthest, chosen, found = lastReach, o, true
		}
	}
	if !found {
		return fix{}, false
	}
	if lastReach < furthest || !pathEndsAt(chosen.state, options[len(options)-1].state) {
		chosen.actions = append(slices.Clip(chosen.actions), "stay there, with "+olmobject.HoldMethod(c.olm))
	}
	return fix{c.atTheLatest(step, chosen.String()), position{chosen.state, step}, fault, step}, true
}

// pathEndsAt reports whether OLM, left alone in one state, stops at the release of another. If not, an upgrade
// after that one is not safe.
func pathEndsAt(from, last upgrade.State) bool {
	end := pathOf(from).Last
	return end == nil || last.Installed == nil || end.Name == last.Installed.Name
}

// atTheLatest says on which OpenShift something has to be done, if the cluster is to leave its own.
func (c course) atTheLatest(step int, action string) string {
	if len(c.steps) == 1 {
		return action
	}
	return fmt.Sprintf("on OpenShift %s at the latest, %s", c.nameAt(step), action)
}

// remedy is all that has to be done to get an installation through the steps after today.
type remedy struct {
	fixes []fix
	// end is the position that the fixes leave, and deadEnd the step that nothing gets it past, if there is one.
	end     position
	deadEnd int
}

func (c course) findRemedy() remedy {
	r := remedy{end: position{c.start, 0}}
	if !c.hasWayAhead(c.start) {
		if found, isMended := c.findFix(r.end, 0); isMended {
			r.fixes, r.end = []fix{found}, found.after
		}
	}
	for r.deadEnd = c.firstFault(r.end); r.deadEnd < len(c.steps); r.deadEnd = c.firstFault(r.end) {
		found, isMended := c.findFix(r.end, r.deadEnd)
		if !isMended {
			break
		}
		r.fixes, r.end = append(r.fixes, found), found.after
	}
	return r
}

// mends reports whether the fixes get past a step, and returns the step on which the last one for that is due.
func (r remedy) mends(step int) (latest int, mended bool) {
	for _, f := range r.fixes {
		if f.mends <= step {
			latest, mended = f.latest, true
		}
	}
	return latest, mended && step < r.deadEnd
}

// advise fills in the advice for the problems in the catalogs. Each gets that for the whole way, as what mends one
// may bring about another. The given advice is that of the entry for the next upgrade.
func (c course) advise(problems []Problem, nextAdvice []string) {
	if len(problems) == 0 {
		return
	}
	r := c.findRemedy()
	var steps []string
	if _, mended := r.mends(problems[len(problems)-1].step); !mended && c.catalogs != nil {
		// It may be only the version range that is in the way.
		if versionRange := c.extension.versionRange(); versionRange != "" {
			free := c.within("")
			if wider := free.findRemedy(); wider.deadEnd == len(c.steps) && free.hasWayAhead(wider.end.State) {
				step := max(problems[0].step-1, 0)
				widen := fix{text: c.atTheLatest(step, "remove the version range "+versionRange), latest: step}
				r, r.fixes = wider, slices.Insert(wider.fixes, 0, widen)
			}
		}
	}
	for _, f := range r.fixes {
		steps = append(steps, f.text)
	}
	advice := []string{strings.Join(steps, "; ")}
	if r.deadEnd < len(c.steps) {
		advice = nil
		for _, way := range c.waysOut(c.advance(r.end, r.deadEnd-1), r.deadEnd) {
			advice = append(advice, strings.Join(append(slices.Clip(steps), way), "; "))
		}
	}
	for i := range problems {
		p := &problems[i]
		latest, mended := r.mends(p.step)
		switch {
		case c.catalogs == nil && c.Kind != installed.CSVKind.Name && len(nextAdvice) > 0:
			p.Advice = nextAdvice
		case mended:
			p.Advice = advice
		case p.step == 0:
			p.Advice = c.waysOut(position{c.start, 0}, 0)
		default:
			p.Advice, latest = advice, min(r.deadEnd, p.step)-1
		}
		p.Latest = c.nameAt(latest)
	}
}

// waysOut says what is left to do about a step that no upgrade or switch of channel gets a position past.
func (c course) waysOut(from position, step int) []string {
	assessment, after := c.take(from.State, step)
	var ways []string
	add := func(format string, args ...any) {
		ways = append(ways, c.atTheLatest(from.step, fmt.Sprintf(format, args...)))
	}
	isOnlyUnsupported := !slices.ContainsFunc(c.faults(assessment, after, step), func(r upgrade.Reason) bool {
		return !slices.Contains(unsupportedCauses, r.Cause)
	})
	if isOnlyUnsupported && c.Matrix != nil && after.Installed != nil {
		advisor, release := c.assessor.Advise(after), after.Installed.Version
		for _, way := range append(installed.UpgradeAdvice(advisor, c.Matrix, release), advisor.Pin(release)) {
			if way != "" {
				add("%s", way)
			}
		}
	}
	for _, way := range c.operandFirst(from, step) {
		add("%s", way)
	}
	switch {
	case c.Kind == installed.CSVKind.Name:
		add("subscribe to its package and upgrade it, or delete the CSV")
		return ways
	case step == 0 && len(c.steps) > 1 && c.steps[1].objects != nil && c.hasWayAhead(c.advance(from, 1).State):
		ways = append(ways, "upgrade it on OpenShift "+c.nameAt(1)+", whose catalog has a way ahead for it")
	}
	if assessment.Has(upgrade.PackageGone) {
		add("uninstall it")
		add("move it to a catalog that has the package%s", c.onOpenShift(step))
		return ways
	}
	if head, channel, found := c.freshStart(position{after, step}); found {
		const format = "uninstall it, and then install %s from channel %s%s, although that is no published upgrade"
		add(format, head, channel, c.onOpenShift(step))
	} else if len(ways) == 0 {
		add("uninstall it")
	}
	wait := "ask its authors for a release that works"
	if from.Installed != nil {
		wait = "ask its authors for an upgrade from " + from.Installed.String()
	}
	if step > 0 {
		wait = "stay on OpenShift " + c.nameAt(from.step) + ", and " + wait + " that works on " + c.nameAt(step)
	}
	return append(ways, wait)
}

// operandFirst returns advice for an operator whose channel has a release that gets past a step, behind an upgrade
// that does not support the operand which runs now.
func (c course) operandFirst(from position, step int) (advice []string) {
	if step == 0 || c.Matrix == nil || from.Installed == nil || from.Catalog == nil || from.Catalog.Graph == nil {
		return nil
	}
	// In this state only the platform is judged.
	state, advisor := from.State, c.assessor.Advise(from.State)
	state.Running = maps.Clone(state.Running)
	maps.DeleteFunc(state.Running, func(name string, _ []axis.Version) bool { return !axis.IsPlatform(name) })
	for _, o := range c.upgrades(option{state: state})[1:] {
		if release := o.state.Installed.Version; len(advice) == 0 && !advisor.Works(release) {
			advice = installed.UpgradeAdvice(advisor, c.Matrix, release)
		}
		if c.firstFault(position{o.state, from.step}) > step {
			for i := range advice {
				const format = "%s, so that the operator can go to %s; olmcompat plan with --to for both gives the steps"
				advice[i] = fmt.Sprintf(format, advice[i], o.state.Installed)
			}
			return advice
		}
	}
	return nil
}

func (c course) onOpenShift(step int) string {
	if step == 0 {
		return ""
	}
	return " on OpenShift " + c.nameAt(step)
}

// freshStart returns the head of the followed or the default channel, if it is newer than the installed
// release, and has no problem from a position on.
func (c course) freshStart(at position) (head graph.Release, channel string, found bool) {
	if at.Catalog == nil || at.Catalog.Graph == nil || at.Installed == nil {
		return head, "", false
	}
	g := at.Catalog.Graph
	for _, name := range append(slices.Clip(at.Channels), g.DefaultChannel) {
		if g.Channel(name) == nil {
			continue
		}
		head, _ = g.Channel(name).Head()
		fresh := at
		fresh.Channels, fresh.Installed, fresh.Earlier = []string{name}, nil, nil
		install := upgrade.Operator{To: head}
		canInstall := c.assessor.Assess(fresh.State, install).Answer() != upgrade.Unsafe
		fresh.State = c.assessor.After(fresh.State, install)
		if canInstall && head.Compare(*at.Installed) > 0 && c.hasWayAhead(fresh.State) &&
			c.firstFault(fresh) == len(c.steps) {
			return head, name, true
		}
	}
	return head, "", false
}
