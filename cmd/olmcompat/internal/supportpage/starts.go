package supportpage

import (
	"cmp"
	"errors"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/plan"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Every supported start gets its plans, and so does every state on their way. These limits keep the page small and
// quick to make. They leave out supported starts only in a very large matrix.
const (
	// maxSupportedStarts is for the platforms of one kind. Beyond it, the oldest versions are left out.
	maxSupportedStarts = 10_000
	// maxPlans is the number of plans up to which unsupported starts are added.
	maxPlans = 16_000
	// In a history with more operand versions than the grid shows, they are added only for this many of the newest
	// versions, and only this many releases away from a supported one. A plan then goes at most this many versions ahead.
	longHistoryVersions = 6
	// maxPlannedVersions is the number of the operand's versions, from the newest, that have plans at all.
	maxPlannedVersions = 120
)

// start is a state that a reader can choose in the page's picker. Each field is an index into [starts.names].
type start [5]int32

// The fields of a start.
const (
	platformField = iota
	operandField
	releaseField
	streamField
	channelField
)

func (s start) key() (key treeKey) {
	copy(key[:], s[:])
	return key
}

// mayChoose reports whether the page is to have a plan from a start to a goal. Platforms and operands are both
// listed newest first.
func (s *starts) mayChoose(from start, goal pageGoal) bool {
	ahead := from[operandField] - goal.operand
	return goal.platform <= from[platformField] && ahead >= 0 && (ahead <= longHistoryVersions || !s.hasLongHistory())
}

func (s *starts) hasLongHistory() bool { return len(s.columns) > maxColumns }

// plannedStart is a start that gets plans.
type plannedStart struct {
	start
	planned *plan.Start
	// index is its place in [starts.all].
	index    int
	hasOLMV1 bool
}

// starts holds the starts and goals on platforms of one kind.
type starts struct {
	table     *Table
	batch     *plan.Batch
	platforms []platformChoice
	columns   []OperandVersion
	goals     []pageGoal
	names     [len(start{})][]string
	indexes   [len(start{})]map[string]int32

	// firstLeftOut holds the newest versions whose starts are past [maxSupportedStarts], or nil if none are.
	firstLeftOut *pageGoal

	all []*plannedStart
	// byKey holds nil for a start in which no cluster can be.
	byKey map[treeKey]*plannedStart
	// passed holds states that plans lead through. Those that addPassed has seen to are in added.
	passed []plan.StateID
	added  map[plan.StateID]bool
}

func newStarts(t *Table, batch *plan.Batch, platforms []platformChoice, columns []OperandVersion) *starts {
	s := &starts{
		table:     t,
		batch:     batch,
		platforms: platforms,
		columns:   columns,
		byKey:     map[treeKey]*plannedStart{},
		added:     map[plan.StateID]bool{},
	}
	for field := range s.names {
		s.names[field], s.indexes[field] = []string{}, map[string]int32{}
	}
	for _, platform := range platforms {
		for _, column := range columns {
			goal := pageGoal{s.index(operandField, column.Version), s.index(platformField, platform.Key)}
			if t.offers(platform, column.Version) {
				s.goals = append(s.goals, goal)
			}
		}
	}
	for _, release := range t.Releases {
		s.index(releaseField, release.Version)
	}
	return s
}

// index returns the number that stands for a value of a field.
func (s *starts) index(field int, name string) int32 {
	index, known := s.indexes[field][name]
	if !known {
		index = int32(len(s.names[field]))
		s.names[field], s.indexes[field][name] = append(s.names[field], name), index
	}
	return index
}

func (s *starts) keys() []treeKey {
	keys := make([]treeKey, len(s.all))
	for i, from := range s.all {
		keys[i] = from.key()
	}
	return keys
}

// view returns the table as it is on a start's platform.
func (s *starts) view(at start) *Table {
	return s.table.on(s.platforms[at[platformField]], s.columns[at[operandField]].Version)
}

// candidate is a choice in the picker.
type candidate struct {
	start
	// rarity grows as a cluster becomes less likely to be in this state. It is 0 if the state is supported.
	rarity int
}

// addLikeliest adds every supported start, and then the likeliest of the others, up to a number of plans.
func (s *starts) addLikeliest(plans int) error {
	var candidates []candidate
	goalsFrom, supported := map[pageGoal]int{}, 0
	for _, at := range s.versionsNewestFirst() {
		more := s.candidatesAt(at)
		for _, c := range more {
			supported += flag(c.rarity == 0)
		}
		if supported > maxSupportedStarts && len(candidates) > 0 {
			s.firstLeftOut = &pageGoal{at[operandField], at[platformField]}
			break
		}
		candidates = append(candidates, more...)
		for _, goal := range s.goals {
			goalsFrom[pageGoal{at[operandField], at[platformField]}] += flag(s.mayChoose(at, goal))
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.rarity, b.rarity) })
	for i, c := range candidates {
		if plans -= goalsFrom[pageGoal{c.start[operandField], c.start[platformField]}]; plans < 0 && c.rarity > 0 {
			candidates = candidates[:i]
			break
		}
	}
	// Supported starts stay first, as their routes mostly need no search through unsupported states. Otherwise the
	// order is that of the fields, so that the planner gives neighbouring numbers to neighbouring states.
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(min(a.rarity, 1)-min(b.rarity, 1), cmp.Compare(a.start[releaseField], b.start[releaseField]))
	})
	for _, c := range candidates {
		if err := s.add(c.start); err != nil {
			return err
		}
	}
	return nil
}

// versionsNewestFirst returns a start for each pair of a platform and an operand version, with no other field set.
func (s *starts) versionsNewestFirst() (pairs []start) {
	platforms, operands := int32(len(s.platforms)), int32(len(s.columns))
	for platform := range platforms {
		for operand := range operands {
			pairs = append(pairs, start{platformField: platform, operandField: operand})
		}
	}
	// The two lists differ in length, so each index counts as a share of its own list.
	age := func(at start) int32 { return at[platformField]*operands + at[operandField]*platforms }
	slices.SortStableFunc(pairs, func(a, b start) int { return cmp.Compare(age(a), age(b)) })
	return pairs
}

// candidatesAt returns the picker's choices for a platform and an operand version.
func (s *starts) candidatesAt(at start) (candidates []candidate) {
	view, operand := s.view(at), s.columns[at[operandField]].Version
	if len(view.catalogs) == 0 {
		return nil
	}
	releases := view.Releases
	var compatible []int
	head := 0
	for i, release := range releases {
		if release.supportFor(operand) != cellUnsupported {
			compatible = append(compatible, i)
		}
		if view.inDefaultChannel(release) {
			head = i
		}
	}
	maxRarity := len(releases)
	if s.hasLongHistory() {
		maxRarity = longHistoryVersions * flag(at[operandField] < longHistoryVersions)
	}
	for i := range releases {
		// A release is as rare as it is far from one that works with the operand.
		rarity := len(releases)
		if next, _ := slices.BinarySearch(compatible, i); len(compatible) > 0 {
			rarity = min(distance(i, compatible[min(next, len(compatible)-1)]), distance(i, compatible[max(next-1, 0)]))
			if next == len(compatible) {
				// Automatic upgrades take a cluster past the last such release, to the head.
				rarity = min(rarity, 1+distance(i, head))
			}
		}
		if at[releaseField] = int32(i); rarity <= maxRarity {
			candidates = append(candidates, s.candidatesOn(at, view, rarity)...)
		}
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return maxRarity == 0 && c.rarity > 0 })
}

func distance(a, b int) int { return max(a-b, b-a) }

// candidatesOn returns a choice for each stream and channel that can go with a start's other fields.
func (s *starts) candidatesOn(at start, view *Table, rarity int) (candidates []candidate) {
	const unusualChannelRarity = 5
	t, operand := s.table, s.columns[at[operandField]].Version
	release, anywhere := view.Releases[at[releaseField]], t.Releases[at[releaseField]]
	add := func(stream string, supported bool) {
		for i, channel := range view.channelsOf(release) {
			at[streamField], at[channelField] = s.index(streamField, stream), s.index(channelField, channel)
			c := candidate{start: at}
			if !supported {
				c.rarity = 1 + 2*rarity + unusualChannelRarity*flag(i > 0)
			}
			candidates = append(candidates, c)
		}
	}
	fieldIsAlwaysSet := t.InstallsOperand && t.hasStreams() && release.Default == ""
	if !fieldIsAlwaysSet || !anywhere.hasStreamFor(operand) {
		add(matrix.DefaultStream, slices.Contains(release.Operand, operand) || t.InstallsOperand && rarity == 0)
	}
	if !t.hasStreams() {
		return candidates
	}
	for i, stream := range release.Streams {
		if !t.InstallsOperand || slices.Contains(anywhere.Streams[i].Operand, operand) {
			add(stream.Name, slices.Contains(stream.Operand, operand))
		}
	}
	return candidates
}

// add adds a start, unless it is there already or no cluster can be in it.
func (s *starts) add(at start) error {
	if _, known := s.byKey[at.key()]; known {
		return nil
	}
	s.byKey[at.key()] = nil
	release, err := version.Parse(s.names[releaseField][at[releaseField]])
	if err != nil {
		return err
	}
	planned, err := s.batch.Start(plan.Request{
		Operator: release,
		With:     s.versionsOf(pageGoal{at[operandField], at[platformField]}),
		Stream:   s.names[streamField][at[streamField]],
		Channel:  s.names[channelField][at[channelField]],
	})
	if errors.Is(err, plan.ErrNoSuchStart) {
		return nil
	}
	if err != nil {
		return err
	}
	from := &plannedStart{at, planned, len(s.all), s.view(at).hasOLMV1(s.names[operandField][at[operandField]])}
	s.all, s.byKey[at.key()] = append(s.all, from), from
	return nil
}

// addPassed adds the start that a reader would pick in each of the passed states, if the picker has its versions.
func (s *starts) addPassed() error {
	for _, id := range s.passed {
		if s.added[id] {
			continue
		}
		s.added[id] = true
		if at, found := s.pick(s.batch.State(id)); found && len(s.view(at).catalogs) > 0 {
			if err := s.add(at); err != nil {
				return err
			}
		}
	}
	s.passed = s.passed[:0]
	return nil
}

// pick returns the start that stands for a state, or false if the picker lacks its operand or platform.
func (s *starts) pick(state plan.State) (at start, found bool) {
	t := s.table
	platform := slices.IndexFunc(s.platforms, func(p platformChoice) bool {
		return state.With[p.Kind].Compare(p.Versions[p.Kind]) == 0
	})
	running := state.With[t.Operand.Name]
	operand, found := s.indexes[operandField][running.String()]
	if t.ignoresOperand {
		operand, found = s.indexes[operandField][anyVersion]
	} else if !found {
		operand, found = s.indexes[operandField][t.matrix.Operand().Line(running).String()]
	}
	stream := matrix.DefaultStream
	if t.hasStreams() {
		stream = state.Stream
	}
	return start{
		platformField: int32(max(platform, 0)),
		operandField:  operand,
		releaseField:  s.index(releaseField, state.Operator),
		streamField:   s.index(streamField, stream),
		channelField:  s.index(channelField, state.Channel),
	}, found && platform >= 0
}

// withSafestStream returns, by platform, operand and release, a start on the stream that any other can be changed to.
func (s *starts) withSafestStream() map[treeKey]*plannedStart {
	safest := map[treeKey]*plannedStart{}
	if !s.table.hasStreams() {
		return safest
	}
	streams := map[treeKey]string{}
	for _, from := range s.all {
		key := treeKey{from.start[platformField], from.start[operandField], from.start[releaseField]}
		if streams[key] == "" {
			release := s.batch.State(from.planned.ID()).Release().Version
			streams[key] = s.view(from.start).safestStream(s.columns[key[operandField]].Version, release)
		}
		if safest[key] == nil && s.names[streamField][from.start[streamField]] == streams[key] {
			safest[key] = from
		}
	}
	return safest
}
