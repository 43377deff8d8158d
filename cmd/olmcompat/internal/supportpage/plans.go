package supportpage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These limits keep the page small, and quick to make. For a start that is left out, the page shows
// the command to run.
const (
	maxPlans = 32000
	// A history with more operand versions than the grid shows gets fewer plans, for its newest versions only.
	longHistoryMaxPlans = 4000
	longHistoryVersions = 12
)

// pagePlans holds every runbook that the page can show, since its script does no planning. The
// numbers in it are indexes into Pool.
type pagePlans struct {
	// ByStart has keys of the form "operand release stream channel". Each value holds a runbook for
	// every goal from the newest, within a goal for every strategy, and within that for every OLM.
	ByStart map[string][]int `json:"byOrigin"`
	// UnknownStream is for readers who do not know their stream, with keys of the form "operand release".
	// Each value is a list of the stream to plan from, and then the first tasks for every strategy.
	UnknownStream map[string]int  `json:"unsure"`
	Pool          *pool           `json:"pool"`
	Platform      string          `json:"platform"`
	Goals         []string        `json:"goals"`
	Strategies    []plan.Strategy `json:"strategies"`

	table      *Table
	options    Options
	strategies []plan.Strategy
	// noteIndexes and manifestIndexes cache the methods addNote and addEndManifest.
	noteIndexes     map[plan.Note]int
	manifestIndexes map[manifestKey]int
}

// plans makes the runbooks between the operand versions in columns, which are newest first.
func (t *Table) plans(columns []OperandVersion, strategies []plan.Strategy, o Options) (*pagePlans, error) {
	p := &pagePlans{
		ByStart:         map[string][]int{},
		UnknownStream:   map[string]int{},
		Pool:            newPool(),
		Platform:        t.usualPlatform().Key,
		Strategies:      strategies,
		table:           t,
		options:         o,
		strategies:      strategies,
		noteIndexes:     map[plan.Note]int{},
		manifestIndexes: map[manifestKey]int{},
	}
	budget := maxPlans
	if len(columns) > maxColumns {
		columns = columns[:longHistoryVersions]
		budget = longHistoryMaxPlans
	}
	platform := t.usualPlatform().Versions
	operands := make([]axis.Versions, len(columns))
	for i, column := range columns {
		v, err := t.matrix.Operand().Parse(column.Version)
		if err != nil {
			return nil, err
		}
		p.Goals = append(p.Goals, column.Version)
		operands[i] = axis.Versions{t.Operand.Name: v}
	}

	for _, from := range t.starts(columns) {
		if budget <= 0 {
			break
		}
		release, err := version.Parse(from.release)
		if err != nil {
			return nil, err
		}
		request := plan.Request{
			Operator: release,
			With:     platform.Merge(operands[from.column]),
			Stream:   from.stream,
			Channel:  from.channel,
		}
		runbooks, err := p.addPlans(request, operands[:from.column+1])
		if err != nil {
			return nil, err
		}
		budget -= len(runbooks)
		operand := columns[from.column].Version
		p.ByStart[strings.Join([]string{operand, from.release, from.stream, from.channel}, " ")] = runbooks

		if t.hasStreams() && from.channel == t.DefaultChannel && from.stream == t.safestStream(operand, release) {
			request.To = operands[from.column]
			request.OLM = graph.V1 // The tasks are the same under either OLM.
			if err := p.addUnknownStream(operand+" "+from.release, request); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// addPlans adds the runbooks from one start, and returns them in the order of [pagePlans.ByStart].
func (p *pagePlans) addPlans(request plan.Request, goals []axis.Versions) (runbooks []int, err error) {
	for _, goal := range goals {
		request.To = goal
		for _, strategy := range p.strategies {
			request.Strategy = strategy
			for _, olm := range []graph.OLM{graph.V0, graph.V1} {
				request.OLM = olm
				index, err := p.addPlan(request)
				if err != nil {
					return nil, err
				}
				runbooks = append(runbooks, index)
			}
		}
	}
	return runbooks, nil
}

// addPlan adds the runbook for a request. If there is no plan, the runbook says why.
func (p *pagePlans) addPlan(request plan.Request) (int, error) {
	route, err := p.table.planner.Plan(request)
	if err != nil {
		book := plan.Runbook{Verdict: "No plan: " + err.Error() + "."}
		return p.addRunbook(book, false, p.Pool.text("")), nil //nolint:nilerr // The page shows the error.
	}
	book, err := route.Runbook(p.options.Cluster)
	if err != nil {
		return 0, err
	}
	return p.addRunbook(book, route.Safe, p.addEndManifest(route, book.Follow)), nil
}

func (p *pagePlans) addUnknownStream(key string, request plan.Request) error {
	indexes := []int{p.Pool.text(request.Stream)}
	for _, strategy := range p.strategies {
		request.Strategy = strategy
		route, err := p.table.planner.Plan(request)
		if err != nil {
			return nil //nolint:nilerr // The runbook for this start already shows the error.
		}
		tasks, err := route.UnknownStreamTasks(p.options.Cluster)
		if err != nil {
			return err
		}
		indexes = append(indexes, p.addTasks(tasks))
	}
	p.UnknownStream[key] = p.Pool.list(indexes...)
	return nil
}

// manifestKey identifies a manifest that follows a channel or, if release is set, stays on that release.
type manifestKey struct {
	olm              graph.OLM
	channel, release string
}

// addEndManifest adds the Subscription or ClusterExtension that a plan leaves behind. For a plan that is
// not safe it returns the index of "".
func (p *pagePlans) addEndManifest(route *plan.Plan, follow string) int {
	key := manifestKey{olm: route.OLM, channel: follow}
	if follow == "" {
		key.channel = route.End().Channel
		key.release = route.End().Operator
	}
	index, known := p.manifestIndexes[key]
	if !known {
		var both manifests
		if follow != "" {
			both = p.table.installManifests(p.options, follow, nil)
		} else if release := p.table.release(key.release); slices.Contains(release.Channels, key.channel) {
			both = p.table.installManifests(p.options, key.channel, &release)
		}
		index = p.Pool.text(both.forOLM(route.OLM))
		p.manifestIndexes[key] = index
	}
	if !route.Safe {
		return p.Pool.text("")
	}
	return index
}

// addRunbook stores the sections as a linked list. Plans to one version tend to end alike, and so share its tail.
func (p *pagePlans) addRunbook(book plan.Runbook, safe bool, manifest int) int {
	pool := p.Pool
	sections := pool.list()
	for _, s := range slices.Backward(book.Sections) {
		section := pool.list(
			pool.text(strconv.Itoa(s.Steps)),
			pool.text(s.Title),
			pool.text(s.State),
			pool.flag(s.Unsupported),
			listOf(pool, s.Notes, p.addNote),
			p.addTasks(s.Tasks),
		)
		sections = pool.list(section, sections)
	}
	summary := pool.list(pool.flag(safe), pool.text(book.Verdict), listOf(pool, book.Notes, p.addNote), manifest)
	return pool.list(summary, sections)
}

func (p *pagePlans) addTasks(tasks []plan.Task) int {
	return listOf(p.Pool, tasks, func(task plan.Task) int {
		return p.Pool.list(p.addNote(task.Instruction), p.Pool.textList(task.Commands))
	})
}

func (p *pagePlans) addNote(note plan.Note) int {
	if text, plain := note.(plan.Text); plain {
		return p.Pool.text(string(text))
	}
	index, known := p.noteIndexes[note]
	if !known {
		index = p.Pool.text(noteText(note))
		p.noteIndexes[note] = index
	}
	return index
}
