// Package lategc puts off the first garbage collection until the heap has 72 MB.
// Go would make it at 4 MB, and about ten more in the course of a short command.
//
// It has few imports, so that it is initialised before Kubernetes' packages are.
package lategc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// These are values of GOGC.
const (
	// first scales Go's smallest heap goal from 4 MB to 72 MB.
	first = 1800
	// later is below Go's default of 100, because a command that gets so far may need much memory.
	later = 80
	// rare is for [Rarely].
	rare = 300
	// least is for a heap that has outgrown the floor of [Relax].
	least = 40
)

func init() { //nolint:gochecknoinits // main would be too late for the other packages' initialisation
	setPercent(first)
	useHugePages()
	// Nothing refers to this object, so its cleanup runs after the first collection.
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

// floor is the size of heap below which no later collection is to start.
var floor atomic.Uint64

// Relax puts off every later collection until the heap has 128 MB, for a command that makes much garbage and keeps
// little. A heap that has grown beyond that is collected sooner instead.
func Relax() { floor.Store(128 << 20) }

// isRare is true once [Rarely] has been called.
var isRare atomic.Bool

// Rarely lets the heap grow fourfold between later collections, for a command that keeps much of what it allocates.
func Rarely() { isRare.Store(true) }

func afterCollection(struct{}) {
	if isRare.Load() {
		setPercent(rare)
		return
	}
	size := floor.Load()
	if size == 0 {
		setPercent(later)
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	setPercent(min(max(int(100*size/max(live[0].Value.Uint64(), 1))-100, least), first))
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

// Cancel lets collections start early again, for a command that must stay small.
func Cancel() {
	stopHugePages()
	setPercent(later)
}

func setPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
