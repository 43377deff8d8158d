package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// router decides which kind of route a start takes to a goal, and keeps a table for each kind.
type router struct {
	*Planner
	// query has a goal that is at least as new as to.
	query query
	to    axis.Versions
	// toRelease is nil if a route may end on any release.
	toRelease *version.Version
	last      *targetCatalog

	tables map[routeKind]*routeTable
	// served caches the method servedFrom.
	served map[*targetCatalog]servedOperands
}

// routeKind is what tells the routes to one goal apart. The zero value is a route by hand that reaches the goal.
type routeKind struct {
	guarded bool
	// nearer is the operand at which a route stops short of the goal.
	nearer axis.Version
}

// servedOperands says which versions of the operand some release works with.
type servedOperands struct {
	lines   []axis.Version
	hasGoal bool
}

// route is the way from one start. If table is nil there is none, not even to a nearer goal.
type route struct {
	routeKind
	table *routeTable
}

func (r route) reachesGoal() bool { return r.table != nil && r.nearer.IsZero() }

func (r route) movesFrom(start state) []move {
	if r.table == nil {
		return nil
	}
	return r.table.movesFrom(start)
}

func (p *Planner) newRouter(q query, to axis.Versions, toRelease *version.Version) *router {
	return &router{
		Planner:   p,
		query:     q,
		to:        to,
		toRelease: toRelease,
		last:      p.catalogFor(to),
		tables:    map[routeKind]*routeTable{},
		served:    map[*targetCatalog]servedOperands{},
	}
}

// servedFrom looks at the catalogs of a start and of the goal.
func (r *router) servedFrom(start state) servedOperands {
	return cached(r.served, r.catalogOf(start), func(first *targetCatalog) servedOperands {
		set, to := first.served.Union(r.last.served), r.to[r.operand.Name]
		return servedOperands{axis.Among(r.scales[r.operand.Name].Lines, set), to.IsZero() || to.In(set)}
	})
}

// bestRoute prefers a route on which the guard times the operator's upgrades. If no route leads to
// the goal's operand, it goes to the newest operand before it.
func (r *router) bestRoute(start state) (route, error) {
	if guarded, err := r.guardedRoute(start); err != nil || guarded.table != nil {
		return guarded, err
	}
	// A deprecated package gets no more releases, so there is no point in going past what it serves.
	if r.matrix.Deprecated == "" || r.servedFrom(start).hasGoal {
		if direct, _, err := r.checkedRoute(start, routeKind{}); err != nil || direct.table != nil {
			return direct, err
		}
	}
	for _, line := range slices.Backward(r.servedFrom(start).lines) {
		if line.Compare(r.to[r.operand.Name]) >= 0 || line.Compare(r.operandOf(start)) < 0 {
			continue
		}
		if nearer, _, err := r.checkedRoute(start, routeKind{nearer: line}); err != nil || nearer.table != nil {
			return nearer, err
		}
	}
	return route{}, nil
}

// guardedRoute looks for a route that leaves every operator upgrade to OLM and the guard. It accepts
// one only if nothing speaks against it, and it needs no workaround.
func (r *router) guardedRoute(start state) (route, error) {
	if r.query.olm != graph.V0 || !r.hasGuard(start) {
		return route{}, nil
	}
	found, total, err := r.checkedRoute(start, routeKind{guarded: true})
	if err != nil || !total.isSafe() || total[workarounds] > 0 {
		return route{}, err
	}
	if len(r.matrix.Gates) > 0 && !r.guardHoldsMigrations(start, found.movesFrom(start)) {
		return route{}, nil
	}
	return found, nil
}

// checkedRoute returns the best route of a kind, with what stands in the way of its operator upgrades counted.
// Reading every bundle is slow, so searches ignore that until it turns up on a best route. A route that
// meets nothing is the best either way, so the result does not depend on what was asked before.
func (r *router) checkedRoute(start state, kind routeKind) (route, cost, error) {
	table := cached(r.tables, kind, r.newTable)
	total, err := table.costFrom(table.nodeID(start))
	if err != nil || !total.reachable() {
		return route{}, unreachable, err
	}
	olm := r.query.olm
	if r.checksUpgrades[olm] || !r.hasObstructedUpgrade(olm, start, table.movesFrom(start)) {
		return route{kind, table}, total, nil
	}
	r.checkUpgrades(olm)
	clear(r.tables)
	return r.checkedRoute(start, kind)
}

func (r *router) newTable(kind routeKind) *routeTable {
	q, to := r.query, r.to
	q.guarded = kind.guarded
	if !kind.nearer.IsZero() {
		to = to.Merge(axis.Versions{r.operand.Name: kind.nearer})
	}
	if r.hasNodeAgents {
		q.strategy = InPlace // The agents limit a step in the same way under either strategy.
	}
	key := searchKey{goal: fmt.Sprint(q.goal), strategy: q.strategy, olm: q.olm, guarded: q.guarded}
	s := cached(r.searches, key, func(searchKey) *search { return r.newSearch(q) })
	return s.newRouteTable(to, r.toRelease)
}

// checkUpgrades makes the searches under an OLM assess every operator upgrade from now on.
func (p *Planner) checkUpgrades(olm graph.OLM) {
	if !p.checksUpgrades[olm] {
		p.checksUpgrades[olm] = true
		p.checker.Preload(p.defaultCatalog.graph)
		maps.DeleteFunc(p.searches, func(key searchKey, _ *search) bool { return key.olm == olm })
	}
}

func (p *Planner) hasObstructedUpgrade(olm graph.OLM, from state, moves []move) bool {
	for _, m := range moves {
		if m.action == UpgradeOperator && p.obstacles(olm, from, m) != (cost{}) {
			return true
		}
		from = m.to
	}
	return false
}
