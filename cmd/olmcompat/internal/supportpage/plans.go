package supportpage

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These keep the page small, and quick to make. For a start that is left out it shows the command to run.
const (
	maxPlans = 32000
	// A history with more lines than the grid shows gets fewer plans, for its newest lines.
	maxPlansOfMany, plannedOfMany = 4000, 12
)

// plans holds the runbooks of the page, which makes none of its own.
type plans struct {
	// ByOrigin has the key "operand release stream channel". Its lists run through the
	// targets from the newest, within each the strategies, and within those the OLMs.
	ByOrigin map[string][]int `json:"byOrigin"`
	// Unsure has the key "operand release". Its lists hold the stream to plan from, and for each strategy the tasks that come first.
	Unsure map[string]int `json:"unsure"`
	Pool   *pool          `json:"pool"`

	table   *Table
	options Options
	// worded and ends remember the places of the planner's sentences, and of the manifests in which plans end.
	worded map[string]int
	ends   map[[3]string]int
}

func (t *Table) plans(columns []Istio, strategies []plan.Strategy, o Options) (*plans, error) {
	if t.unplannable != nil {
		return nil, t.unplannable
	}
	p := &plans{
		ByOrigin: map[string][]int{},
		Unsure:   map[string]int{},
		Pool:     newPool(),
		table:    t,
		options:  o,
		worded:   map[string]int{},
		ends:     map[[3]string]int{},
	}
	left, platform := maxPlans, map[string]string{}
	if t.matrix.ConstrainsPlatform() && !axis.IsPlatform(t.Operand.Name) {
		for name, v := range t.matrix.Target(t.Target).Platform.Versions() {
			platform[name] = v.String()
		}
	}
	if len(columns) > maxColumns {
		columns, left = columns[:plannedOfMany], maxPlansOfMany
	}
	for _, from := range t.origins(columns) {
		if left <= 0 {
			break
		}
		release, err := version.Parse(from.release)
		if err != nil {
			return nil, err
		}
		operand := columns[from.column].Version
		request := plan.Request{
			Operator: release,
			With:     maps.Clone(platform),
			Stream:   from.stream,
			Channel:  from.channel,
		}
		request.With[t.Operand.Name] = operand
		var books []int
		for _, target := range columns[:from.column+1] {
			request.To = map[string]string{t.Operand.Name: target.Version}
			for _, request.Strategy = range strategies {
				for _, request.OLM = range []graph.OLM{graph.V0, graph.V1} {
					book, err := p.add(request)
					if err != nil {
						return nil, err
					}
					books, left = append(books, book), left-1
				}
			}
		}
		p.ByOrigin[strings.Join([]string{operand, from.release, from.stream, from.channel}, " ")] = books
		if t.hasStreams() && from.channel == t.DefaultChannel && from.stream == t.surest(operand, release) {
			if err := p.addUnsure(operand+" "+from.release, request, strategies); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func (p *plans) addUnsure(key string, request plan.Request, strategies []plan.Strategy) error {
	places := []int{p.Pool.text(request.Stream)}
	for _, request.Strategy = range strategies {
		route, unplannable := p.table.planner.Plan(request)
		if unplannable != nil {
			return nil //nolint:nilerr // its runbook says why
		}
		tasks, err := route.Unsure(p.options.Cluster)
		if err != nil {
			return err
		}
		places = append(places, p.tasks(tasks))
	}
	p.Unsure[key] = p.Pool.list(places...)
	return nil
}

// add returns the place of a request's runbook, or of why there is no plan.
func (p *plans) add(request plan.Request) (int, error) {
	route, unplannable := p.table.planner.Plan(request)
	if unplannable != nil {
		return p.runbook(
			plan.Runbook{Verdict: "No plan: " + unplannable.Error() + "."},
			false,
			p.Pool.text(""),
		), nil //nolint:nilerr // the page shows it
	}
	cluster := p.options.Cluster
	cluster.OLM = request.OLM
	book, err := route.Runbook(cluster)
	return p.runbook(book, route.Safe, p.end(route, book.Follow)), err
}

// end returns the place of the manifest that a safe plan leaves behind.
func (p *plans) end(route *plan.Plan, follow string) int {
	t, end := p.table, route.End()
	key := [3]string{string(route.OLM), follow}
	if follow == "" {
		key[1], key[2] = end.Channel, end.Operator
	}
	if _, known := p.ends[key]; !known {
		var both manifests
		if release := t.release(end.Operator); follow != "" {
			both = t.subscribe(p.options, follow, nil)
		} else if slices.Contains(release.Channels, end.Channel) {
			both = t.subscribe(p.options, end.Channel, &release)
		}
		p.ends[key] = p.Pool.text(both[slices.Index([]graph.OLM{graph.V0, graph.V1}, route.OLM)])
	}
	if !route.Safe {
		return p.Pool.text("")
	}
	return p.ends[key]
}

// runbook links its sections from the last, as plans to one version tend to end alike.
func (p *plans) runbook(book plan.Runbook, safe bool, manifest int) int {
	pool := p.Pool
	sections := pool.list()
	for _, s := range slices.Backward(book.Sections) {
		section := pool.list(
			pool.flag(s.Number > 0),
			pool.text(s.Title),
			pool.text(s.State),
			pool.flag(s.Unsupported),
			p.notes(s.Notes),
			p.tasks(s.Tasks),
		)
		sections = pool.list(section, sections)
	}
	return pool.list(pool.list(pool.flag(safe), pool.text(book.Verdict), p.notes(book.Notes), manifest), sections)
}

func (p *plans) tasks(tasks []plan.Task) int {
	return listOf(
		p.Pool,
		tasks,
		func(task plan.Task) int { return p.Pool.list(p.word(task.Text), p.Pool.lines(task.Commands)) },
	)
}

func (p *plans) notes(notes []string) int { return listOf(p.Pool, notes, p.word) }

// A runbook tells of the command's flags, and a reader has lists to choose from instead.
var forReaders = []struct {
	flags *regexp.Regexp
	words string
}{
	{regexp.MustCompile(` \(--(name|resource)[^)]* names? another[^)]*\)`), ""},
	{regexp.MustCompile(`run plan with the other --strategy`), "choose the other strategy"},
	{regexp.MustCompile(`run plan with (that as )?--version`), "choose yours above"},
	{
		regexp.MustCompile(`To (respect that|upgrade it on the way), run plan with --.*\.$`),
		"The table by release says which each needs.",
	},
	{regexp.MustCompile(` olmcompat check then says how to go on\.$`), " The list under OLM v1 says how to go on."},
}

func (p *plans) word(text string) int {
	place, known := p.worded[text]
	if !known {
		worded := text
		for _, r := range forReaders {
			worded = r.flags.ReplaceAllLiteralString(worded, r.words)
		}
		place = p.Pool.text(worded)
		p.worded[text] = place
	}
	return place
}
