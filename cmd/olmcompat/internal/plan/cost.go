package plan

import (
	"math"
	"slices"
)

// The criteria by which routes are compared, with the most important first. Each is an index of a cost.
const (
	endsUnsupported = iota
	// unsafeSteps are those that OLM refuses or blocks, or after which it can upgrade no further.
	unsafeSteps
	// unsupportedStates include those on a withdrawn release.
	unsupportedStates
	unknownSteps
	endsWithdrawn
	prereleaseChannels
	// workarounds counts the upgrades that need one, such as turning off OLM v1's CRD check.
	workarounds
	untestedStates
	stepCount
	// tieBreak counts choices that would surprise a reader, such as a deprecated channel.
	tieBreak
	numCriteria
)

// cost says how bad a move or a route is by each criterion. Costs are compared lexicographically.
type cost [numCriteria]int32

// unreachable is the cost of a route that does not exist.
var unreachable = cost{endsUnsupported: math.MaxInt32}

func (c cost) plus(other cost) cost {
	for i := range c {
		c[i] += other[i]
	}
	return c
}

func (c cost) less(other cost) bool { return slices.Compare(c[:], other[:]) < 0 }

func (c cost) reachable() bool { return c[endsUnsupported] != math.MaxInt32 }

// isSafe reports whether nothing that the search looks at speaks against a route.
func (c cost) isSafe() bool { return slices.Max(c[:endsWithdrawn+1]) == 0 }

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

type stateCost struct {
	state state
	cost  cost
}

// costQueue is a [container/heap.Interface] with the cheapest state on top.
type costQueue []stateCost

func (q costQueue) Len() int           { return len(q) }
func (q costQueue) Less(i, j int) bool { return q[i].cost.less(q[j].cost) }
func (q costQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *costQueue) Push(x any)        { *q = append(*q, x.(stateCost)) }

func (q *costQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
