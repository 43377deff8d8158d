// Package lategc puts off the first garbage collection until the heap has 64 MB.
// Go would make it at 4 MB, and about ten more in the course of a short command.
//
// It has few imports, so that it is initialised before Kubernetes' packages are.
package lategc

import (
	"os"
	"runtime"
	"runtime/debug"
)

// These are values of GOGC, which scales those 4 MB too.
// The second is below Go's 100, as a command that gets so far may need much memory.
const first, later = 1600, 80

func init() { //nolint:gochecknoinits // main would be too late for the other packages' initialisation
	setPercent(first)
	// The first collection finds this object dead.
	runtime.AddCleanup(new(*byte), setPercent, later)
}

// Cancel is for a command that must stay small.
func Cancel() { setPercent(later) }

func setPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
