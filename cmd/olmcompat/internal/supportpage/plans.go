package supportpage

import (
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// pagePlans holds every runbook that the page can show, since its script does no planning. There are far too many to
// list. So it holds, for each state and goal, the next steps and the state that they lead to, and page/plans.js goes
// from one to the next. The numbers in it are indexes into Pool.
type pagePlans struct {
	Groups []*planGroup `json:"groups"`
	Pool   *pool        `json:"pool"`
}

// planGroup holds the plans among platforms of one kind.
type planGroup struct {
	// Names holds, for each of a [start]'s fields, the values that its numbers in a tree stand for.
	Names [len(start{})][]string `json:"names"`
	// Goals holds the operand and platform of each goal, with a space between them, newest first.
	Goals []string `json:"goals"`
	// StartState has a tree of the starts for each of the [plan.StateParts]. Its values are changes of state.
	StartState [len(plan.StateParts{})]int `json:"startState"`
	// UnknownStream has, for each strategy, a tree by platform, operand and release. It is for readers who do not
	// know their stream, and its values are the stream to plan from and the first tasks.
	UnknownStream map[plan.Strategy]int `json:"unknownStream"`
	// Ways has the strategy and the OLM as its key, with a space between them.
	Ways map[string]planTrees `json:"ways"`
}

// planTrees holds the plans for one strategy and OLM. The last level of each tree is the goal.
type planTrees struct {
	// Starts has a tree of the starts for each of the columns of a startRow.
	Starts [startColumns]int `json:"starts"`
	// Links has a tree by state and stage for each of the columns of a linkRow.
	Links [linkColumns]int `json:"links"`
}

// Each part of a plan has a column of its own. A part depends on only a few of a start's fields, so its tree stays
// small, while one tree for all the parts would have a value for nearly every start.
const (
	// hasPlan is the only column whose tree has gaps.
	hasPlan = iota
	firstStage
	openingNotes
	openingTasks
	ending
	startColumns
)

const (
	// legSections is missing at the end of a route.
	legSections = iota
	legNotes
	nextStage
	linkColumns
)

type startRow [startColumns]runs

type linkRow struct {
	columns [linkColumns]runs
	// goals is the index of the last goal that the row was filled in for, plus one.
	goals int
}

// pageGoal is a version of the operand on a platform, as indexes into a group's names.
type pageGoal struct{ operand, platform int32 }

// plans makes the runbooks between the operand versions in columns, which are newest first.
func (t *Table) plans(columns []OperandVersion, strategies []plan.Strategy, o Options) (*pagePlans, error) {
	all := &pagePlans{Groups: []*planGroup{}, Pool: newPool()}
	if len(columns) == 0 {
		return all, nil
	}
	if len(columns) > maxColumns {
		o.warnf("the matrix has %d versions of %s, more than %d, so a plan on the page goes at most %d versions ahead",
			len(columns), t.Operand.Title, maxColumns, longHistoryVersions)
	}
	if len(columns) > maxPlannedVersions {
		columns = columns[:maxPlannedVersions]
		o.warnf("the page has no plans from before %s", t.subjectOf(columns[len(columns)-1]))
	}
	groups := t.platformGroups()
	if t.ignoresOperand {
		// A plan needs a version to go to.
		groups = slices.DeleteFunc(groups, func(platforms []platformChoice) bool { return platforms[0].Kind == "" })
	}
	for _, platforms := range groups {
		planner, err := t.plannerFor(platforms[0])
		if err != nil {
			return nil, err
		}
		w := &partWriter{pool: all.Pool, options: o, notes: map[plan.Note]int{}, manifests: map[manifestKey]int{}}
		if w.batch, err = planner.NewBatch(o.Cluster, w); err != nil {
			return nil, err
		}
		w.starts = newStarts(t, w.batch, platforms, columns)
		if err := w.starts.addLikeliest(maxPlans / (len(groups) * len(strategies) * len(bothOLMs))); err != nil {
			return nil, err
		}
		if at := w.starts.firstLeftOut; at != nil {
			o.warnf("there are more than %d supported starts, so the page lacks plans from the oldest, such as %s",
				maxSupportedStarts, t.matrix.DescribeVersions(w.starts.versionsOf(*at)))
		}
		group, err := w.writeGroup(strategies)
		if err != nil {
			return nil, err
		}
		all.Groups = append(all.Groups, group)
	}
	return all, nil
}

var bothOLMs = []graph.OLM{graph.V0, graph.V1}

// platformGroups returns the platforms among which a plan can move, each group newest first.
func (t *Table) platformGroups() (groups [][]platformChoice) {
	for _, platform := range slices.Backward(t.platforms()) {
		if last := len(groups) - 1; last >= 0 && platform.Kind != "" && groups[last][0].Kind == platform.Kind {
			groups[last] = append(groups[last], platform)
		} else {
			groups = append(groups, []platformChoice{platform})
		}
	}
	return groups
}

// plannerFor returns a planner for the group that a platform is in.
func (t *Table) plannerFor(platform platformChoice) (*plan.Planner, error) {
	config := plan.Config{Matrix: t.matrix, Catalog: t.catalogNamed(t.Target).Output, Checker: t.checker}
	if len(t.catalogs) == 1 {
		return plan.New(config)
	}
	config.Project = t.project
	for _, c := range t.catalogs {
		config.Built = append(config.Built, c.Output)
	}
	if namesCatalog := platform.Kind == "" && platform.Key != ""; namesCatalog {
		config.Catalog, config.TargetNamed = t.catalogNamed(platform.Target).Output, true
	}
	return plan.New(config)
}

func (w *partWriter) writeGroup(strategies []plan.Strategy) (*planGroup, error) {
	starts := w.starts
	group := &planGroup{Goals: []string{}, UnknownStream: map[plan.Strategy]int{}, Ways: map[string]planTrees{}}
	for _, goal := range starts.goals {
		group.Goals = append(group.Goals, starts.columns[goal.operand].Version+" "+starts.platforms[goal.platform].Key)
	}
	for _, olm := range bothOLMs {
		for _, strategy := range strategies {
			trees, err := w.writeWay(strategy, olm)
			if err != nil {
				return nil, err
			}
			group.Ways[string(strategy)+" "+string(olm)] = trees
		}
	}
	safest := starts.withSafestStream()
	for _, strategy := range strategies {
		group.UnknownStream[strategy] = w.addUnknownStreams(safest, strategy)
	}
	group.Names = starts.names
	keys := slices.SortedFunc(slices.Values(starts.keys()), compareKeys)
	for part := range group.StartState {
		value := func(key treeKey) int { return w.pool.list(w.setPart(part, starts.byKey[key].planned.ID())...) }
		group.StartState[part] = w.pool.addTree(tree{levels: len(start{}), value: value}, keys)
	}
	return group, nil
}

// wayWriter fills in the rows for one strategy and OLM, a goal at a time.
type wayWriter struct {
	*partWriter
	olm       graph.OLM
	startRows []startRow
	linkRows  map[treeKey]*linkRow
}

func (w *partWriter) writeWay(strategy plan.Strategy, olm graph.OLM) (trees planTrees, err error) {
	way := &wayWriter{partWriter: w, olm: olm, linkRows: map[treeKey]*linkRow{}}
	operand, furthest := w.starts.table.matrix.Operand(), w.starts.versionsOf(pageGoal{})
	if newest, given := furthest[operand.Name]; given {
		furthest[operand.Name] = operand.Line(newest)
	}
	for i, goal := range w.starts.goals {
		routes, err := w.batch.To(w.starts.versionsOf(goal), furthest, strategy, olm)
		if err != nil {
			return trees, err
		}
		if err := way.writeGoal(i, routes); err != nil {
			return trees, err
		}
	}
	starts := slices.SortedFunc(slices.Values(w.starts.keys()[:len(way.startRows)]), compareKeys)
	for column := range trees.Starts {
		value := func(key treeKey) int { return w.pool.addRuns(way.startRows[w.starts.byKey[key].index][column]) }
		trees.Starts[column] = w.pool.addTree(tree{len(start{}), column == hasPlan, value}, starts)
	}
	links := slices.SortedFunc(maps.Keys(way.linkRows), compareKeys)
	for column := range trees.Links {
		value := func(key treeKey) int { return w.pool.addRuns(way.linkRows[key].columns[column]) }
		trees.Links[column] = w.pool.addTree(tree{levels: len(treeKey{}), value: value}, links)
	}
	return trees, nil
}

// writeGoal writes the plan from each start. A state on the way of one becomes a start too, so the list grows.
func (w *wayWriter) writeGoal(index int, routes *plan.Goal) error {
	goal := w.starts.goals[index]
	for i := 0; i < len(w.starts.all); i++ {
		if i == len(w.startRows) {
			w.startRows = append(w.startRows, startRow{})
			if index > 0 {
				w.startRows[i][hasPlan].set(0, missing)
			}
		}
		from, row := w.starts.all[i], &w.startRows[i]
		if w.olm == graph.V1 && !from.hasOLMV1 || !w.starts.mayChoose(from.start, goal) ||
			!routes.Reaches(from.planned) {
			row[hasPlan].set(index, missing)
			continue
		}
		parts, err := routes.From(from.planned)
		if err != nil {
			return err
		}
		opening := w.stored[parts.Opening]
		row[hasPlan].set(index, flag(true))
		row[firstStage].set(index, int(parts.First.Stage))
		row[openingNotes].set(index, opening.notes)
		row[openingTasks].set(index, opening.sections)
		row[ending].set(index, parts.Ending)
		w.writeLinks(index, parts.First)
		if err := w.starts.addPassed(); err != nil {
			return err
		}
	}
	return nil
}

// writeLinks writes a route's links up to the first one that another route to the goal has too.
func (w *wayWriter) writeLinks(goal int, link *plan.Link) {
	for ; link != nil; link = link.Next {
		key := linkKey(link)
		row := w.linkRows[key]
		if row == nil {
			row = &linkRow{}
			w.linkRows[key] = row
		}
		if row.goals > goal {
			return
		}
		row.goals = goal + 1
		if link.Leg == plan.NoLeg {
			row.columns[legSections].set(goal, missing)
			continue
		}
		row.columns[legSections].set(goal, w.stored[link.Leg].sections)
		row.columns[legNotes].set(goal, w.stored[link.Leg].notes)
		row.columns[nextStage].set(goal, int(link.Next.Stage))
	}
}

// linkKey has the same order as the function of that name in page/plans.js.
func linkKey(link *plan.Link) treeKey {
	release, operand, platform, channel, stream := link.State[0], link.State[1], link.State[2], link.State[3], link.State[4]
	return treeKey{platform, operand, release, stream, channel, link.Stage}
}

// versionsOf returns a goal as the planner takes it.
func (s *starts) versionsOf(goal pageGoal) axis.Versions {
	operand := s.table.withOperand(s.table.operandVersion(s.columns[goal.operand].Version))
	return s.platforms[goal.platform].Versions.Merge(operand)
}
