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

// These are values of GOGC.
const (
	// first scales Go's smallest heap goal from 4 MB to 64 MB.
	first = 1600
	// later is below Go's default of 100, because a command that gets so far may need much memory.
	later = 80
)

func init() { //nolint:gochecknoinits // main would be too late for the other packages' initialisation
	setPercent(first)
	// Nothing refers to this object, so its cleanup runs after the first collection.
	runtime.AddCleanup(new(*byte), setPercent, later)
}

// Cancel lets collections start early again, for a command that must stay small.
func Cancel() { setPercent(later) }

func setPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
