package plan

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// The criteria by which routes are compared, with the most important first. Each is an index of a cost.
const (
	// uninstalls counts the operators that a joint plan gives up.
	uninstalls = iota
	endsUnsupported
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
	// movesWithout counts the shared moves that come after an operator is uninstalled, so that it goes late.
	movesWithout
	stepCount
	// earlySteps counts each step once for every shared move after it, so that it is taken only when it must be.
	earlySteps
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

// drawbacks returns the cost without the criteria that are only about the length and order of a route.
func (c cost) drawbacks() cost {
	clear(c[stepCount:])
	return c
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// queue gives out the cheapest value first, and of equally cheap ones the earliest. The zero value is empty.
type queue[T any] struct {
	entries []queued[T]
	added   int
}

type queued[T any] struct {
	value T
	cost  cost
	order int
}

// add and take use heap.Fix, because heap.Push and heap.Pop would allocate for every value.
func (q *queue[T]) add(value T, c cost) {
	q.added++
	q.entries = append(q.entries, queued[T]{value, c, q.added})
	heap.Fix(q, len(q.entries)-1)
}

func (q *queue[T]) take() (T, cost) {
	first, last := q.entries[0], len(q.entries)-1
	q.entries[0] = q.entries[last]
	q.entries = q.entries[:last]
	heap.Fix(q, 0)
	return first.value, first.cost
}

// The rest of the methods are those of [heap.Interface].

func (q *queue[T]) Len() int      { return len(q.entries) }
func (q *queue[T]) Swap(i, j int) { q.entries[i], q.entries[j] = q.entries[j], q.entries[i] }
func (q *queue[T]) Push(x any)    { q.entries = append(q.entries, x.(queued[T])) }

func (q *queue[T]) Less(i, j int) bool {
	a, b := &q.entries[i], &q.entries[j]
	return cmp.Or(slices.Compare(a.cost[:], b.cost[:]), a.order-b.order) < 0
}

func (q *queue[T]) Pop() any {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	return last
}
