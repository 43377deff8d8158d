package parallel

import (
	"slices"
	"testing"
)

func TestEachDoesEveryJobOnce(t *testing.T) {
	for _, count := range []int{0, 1, 1000} {
		done, byWorker := make([]int, count), make([]int, 3)
		Each(len(byWorker), count, func(worker, i int) {
			done[i]++
			byWorker[worker]++
		})
		if slices.ContainsFunc(done, func(times int) bool { return times != 1 }) ||
			byWorker[0]+byWorker[1]+byWorker[2] != count {
			t.Errorf("%d jobs were done %v times, by %v", count, done, byWorker)
		}
	}
}

func TestLargestFirst(t *testing.T) {
	var order []int
	sizes := []int64{1, 9, 1, 5}
	LargestFirst(1, len(sizes), func(i int) int64 { return sizes[i] }, func(_, i int) { order = append(order, i) })
	if want := []int{1, 3, 0, 2}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}
