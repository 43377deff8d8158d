// Package parallel shares a list of jobs among a few goroutines.
package parallel

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// Each calls do with each index below count, on at most that many workers, which it numbers from 0.
// A goroutine for each job would spend much of its time growing its stack.
func Each(workers, count int, do func(worker, i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for worker := range min(workers, count) {
		running.Go(func() {
			for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
				do(worker, int(i))
			}
		})
	}
	running.Wait()
}

// LargestFirst is like [Each], but starts the largest jobs first, so that no
// worker is left alone with a long job at the end.
func LargestFirst(workers, count int, size func(i int) int64, do func(worker, i int)) {
	order, sizes := make([]int, count), make([]int64, count)
	for i := range order {
		order[i], sizes[i] = i, size(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	Each(workers, count, func(worker, i int) { do(worker, order[i]) })
}
