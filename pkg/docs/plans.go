package docs

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/plan"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// These keep the page small. For a start that is left out it shows the command to run.
const (
	maxPlans = 20000
	// Past this many plans, only supported starts get more.
	maxPlansFromUnsupported = 5000
)

// origin is a choice in the page's picker.
type origin struct {
	column          int
	release, stream string
	// distance is 0 if it is supported, and grows as it becomes less likely.
	distance int
}

// origins returns every choice, likeliest first.
func (t *Table) origins(columns []Istio) []origin {
	var origins []origin
	releases := newestFirst(t.Releases)
	for column, operand := range columns {
		var fitting []int
		for i, release := range releases {
			if release.fit(operand.Version) != fitNone {
				fitting = append(fitting, i)
			}
		}
		for i, release := range releases {
			nearest, _ := slices.BinarySearch(fitting, i)
			distance := min(apart(i, fitting[min(nearest, len(fitting)-1)]), apart(i, fitting[max(nearest-1, 0)]))
			origins = append(origins, origin{column, release.Version, matrix.DefaultStream, distance})
			for _, stream := range release.Streams {
				if slices.Contains(stream.Istio, operand.Version) {
					origins = append(origins, origin{column, release.Version, stream.Name, 0})
				} else if !t.InstallsIstio {
					origins = append(origins, origin{column, release.Version, stream.Name, distance + 1})
				}
			}
		}
	}
	slices.SortStableFunc(origins, func(a, b origin) int { return cmp.Compare(a.distance, b.distance) })
	return origins
}

func apart(a, b int) int { return max(a-b, b-a) }

// plans holds the runbooks of the page, which makes none of its own.
type plans struct {
	// ByOrigin has the key "operand release stream". Its lists run through the
	// targets from the newest, within each the strategies, and within those the OLMs.
	ByOrigin map[string][]int `json:"byOrigin"`
	// Pool holds texts, and lists of places in Pool, each once.
	Pool []json.RawMessage `json:"pool"`

	texts, lists map[string]int
}

func (t *Table) plans(columns []Istio, strategies []plan.Strategy, cluster plan.Cluster) (*plans, error) {
	planner, err := plan.New(t.matrix, t.built)
	if err != nil {
		return nil, err
	}
	p := &plans{ByOrigin: map[string][]int{}, texts: map[string]int{}, lists: map[string]int{}}
	made, platform := 0, map[string]string{}
	if t.matrix.JudgesPlatform() && !profile.IsPlatform(t.Operand.Name) {
		for name, v := range t.matrix.Target(t.Target).Platform() {
			platform[name] = v.String()
		}
	}
	for _, from := range t.origins(columns) {
		if made >= maxPlans || from.distance > 0 && made >= maxPlansFromUnsupported {
			break
		}
		request := plan.Request{With: maps.Clone(platform), Stream: from.stream}
		request.With[t.Operand.Name] = columns[from.column].Version
		if request.Operator, err = version.Parse(from.release); err != nil {
			return nil, err
		}
		var books []int
		for _, target := range columns[:from.column+1] {
			request.To = map[string]string{t.Operand.Name: target.Version}
			for _, request.Strategy = range strategies {
				made++
				for _, request.OLM = range []graph.OLM{graph.V0, graph.V1} {
					book, err := p.add(planner, request, cluster)
					if err != nil {
						return nil, err
					}
					books = append(books, book)
				}
			}
		}
		p.ByOrigin[columns[from.column].Version+" "+from.release+" "+from.stream] = books
	}
	return p, nil
}

// add returns the place of a request's runbook, or of why there is no plan.
func (p *plans) add(planner *plan.Planner, request plan.Request, cluster plan.Cluster) (int, error) {
	route, unplannable := planner.Plan(request)
	if unplannable != nil {
		return p.runbook(plan.Runbook{Verdict: "No plan: " + unplannable.Error() + "."}, false), nil //nolint:nilerr // the page shows it
	}
	cluster.OLM = request.OLM
	book, err := route.Runbook(cluster)
	return p.runbook(book, route.Safe), err
}

// runbook links its sections from the last, as plans to one version tend to end alike.
func (p *plans) runbook(book plan.Runbook, safe bool) int {
	sections := p.list()
	for _, s := range slices.Backward(book.Sections) {
		tasks := make([]int, len(s.Tasks))
		for i, task := range s.Tasks {
			tasks[i] = p.list(p.text(task.Text), p.lines(task.Commands))
		}
		section := p.list(p.flag(s.Number > 0), p.text(s.Title), p.text(s.State), p.flag(s.Unsupported), p.lines(s.Notes), p.list(tasks...))
		sections = p.list(section, sections)
	}
	return p.list(p.flag(safe), p.text(book.Verdict), p.lines(book.Notes), sections)
}

func (p *plans) flag(set bool) int {
	if set {
		return p.text("yes")
	}
	return p.text("")
}

func (p *plans) lines(texts []string) int {
	places := make([]int, len(texts))
	for i, text := range texts {
		places[i] = p.text(text)
	}
	return p.list(places...)
}

func (p *plans) text(text string) int {
	place, known := p.texts[text]
	if !known {
		encoded, _ := json.Marshal(text) // a string always encodes
		place, p.Pool = len(p.Pool), append(p.Pool, encoded)
		p.texts[text] = place
	}
	return place
}

func (p *plans) list(places ...int) int {
	encoded := append(make([]byte, 0, 64), '[')
	for i, place := range places {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = strconv.AppendInt(encoded, int64(place), 10)
	}
	encoded = append(encoded, ']')
	place, known := p.lists[string(encoded)]
	if !known {
		place, p.Pool = len(p.Pool), append(p.Pool, slices.Clone(encoded))
		p.lists[string(encoded)] = place
	}
	return place
}
