package plan

import (
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// query says which moves a search may make, whatever its start.
type query struct {
	// goal holds the newest version that each axis may reach.
	goal     axis.Versions
	strategy Strategy
	olm      graph.OLM
	// guarded keeps the channel as it is, and leaves every operator upgrade to OLM and the guard.
	guarded bool
	// joint leaves out the moves that go further along a channel than they must.
	joint bool
}

// searchKey is a query in a form that can be a map key.
type searchKey struct {
	goal     string
	strategy Strategy
	olm      graph.OLM
	guarded  bool
}

// search holds the states that a query has met, and the moves between them. Versions only ever rise, so it serves
// every goal up to the query's own. A [routeTable] finds the best routes to one of them.
type search struct {
	*Planner
	query
	// leftOut holds the axes that the matrix limits and the goal does not name.
	leftOut []axis.Axis

	nodes   []node
	nodeIDs map[state]int32
	// kinds holds each distinct move without its destination. There are few, and many arcs.
	kinds   []moveKind
	kindIDs map[moveKind]int32

	// These cache the methods runToHead, upgradesOf, environmentsAfter and canUpgradeOperand.
	runs             map[state]run
	axisUpgrades     map[axisVersion][]axis.Version
	nextEnvironments map[int32][]nextEnvironment
	furthestLines    map[int32]axis.Version
}

// node is a state with the moves from it, which are nil until they are needed.
type node struct {
	state
	arcs []arc
	// filter is the one that the arcs were found with.
	filter upgradeFilter
}

// arc is a [move] in a form that takes little memory. to and onlyBefore are the IDs of nodes.
type arc struct{ kind, to, onlyBefore int32 }

type moveKind struct {
	action      Action
	cost        cost
	withoutEdge bool
}

func (p *Planner) newSearch(q query) *search {
	return &search{
		Planner:          p,
		query:            q,
		leftOut:          p.axesLeftOut(q.goal),
		nodeIDs:          map[state]int32{},
		kindIDs:          map[moveKind]int32{},
		runs:             map[state]run{},
		axisUpgrades:     map[axisVersion][]axis.Version{},
		nextEnvironments: map[int32][]nextEnvironment{},
		furthestLines:    map[int32]axis.Version{},
	}
}

func (s *search) nodeID(at state) int32 {
	return cached(s.nodeIDs, at, func(state) int32 {
		s.nodes = append(s.nodes, node{state: at})
		return int32(len(s.nodes) - 1)
	})
}

// arcsFrom returns the moves from a node, which may be more than the filter asks for. It fails if the node has a
// catalog that cannot be built.
func (s *search) arcsFrom(id int32, filter upgradeFilter) ([]arc, error) {
	from := s.nodes[id]
	if from.arcs != nil && (from.filter == anyUpgrade || filter == supportedUpgrades) {
		return from.arcs, nil
	}
	if err := s.catalogOf(from.state).err; err != nil {
		return nil, err
	}
	moves := s.movesAmong(from.state, filter)
	arcs := make([]arc, len(moves))
	for i, m := range moves {
		kind := cached(s.kindIDs, moveKind{m.action, m.cost, m.withoutEdge}, func(kind moveKind) int32 {
			s.kinds = append(s.kinds, kind)
			return int32(len(s.kinds) - 1)
		})
		to := s.nodeID(m.to)
		arcs[i] = arc{kind: kind, to: to, onlyBefore: to}
		if m.onlyBefore != nil {
			arcs[i].onlyBefore = s.nodeID(*m.onlyBefore)
		}
	}
	s.nodes[id].arcs, s.nodes[id].filter = arcs, filter
	return arcs, nil
}

// movesOf returns what an arc stands for. That is one move, unless it leaves a whole channel to OLM.
func (s *search) movesOf(from state, a arc) []move {
	kind := &s.kinds[a.kind]
	m := move{action: kind.action, to: s.nodes[a.to].state, withoutEdge: kind.withoutEdge}
	if m.action == followChannel {
		return s.singleUpgrades(from, m)
	}
	return []move{m}
}

// canWait reports whether a state lasts, with no operator upgrade that has to follow at once.
func (s *search) canWait(at state) bool {
	return at.channel != undecidedChannel && (!s.guarded || !s.upgradesByItself(at))
}

// costToStay returns what it costs to end a route in a state, whatever the goal.
func (s *search) costToStay(at state) cost {
	return cost{
		endsUnsupported: oneIf(!s.supported(at)),
		unsafeSteps:     oneIf(s.isStuck(s.olm, at)),
		endsWithdrawn:   oneIf(s.releaseOf(at).withdrawn),
		tieBreak:        oneIf(s.upgradeIsPending(at)),
	}
}

// meetsGoal reports whether a state has the operand that a goal asks for.
func (s *search) meetsGoal(at state, goal axis.Version) bool {
	// A stream that installs a whole line cannot be asked for a patch, so it meets any goal in that line.
	operand := s.operandOf(at)
	return operand.Within(goal) || s.installsOperand && !s.namesVersion(at) && operand.Compare(goal) == 0
}
