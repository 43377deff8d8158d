package lategc

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
)

// If the first setting stayed, the heap would grow to 19 times what is in use.
func TestTheFirstCollectionEndsTheDelay(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set, and has the last word")
	}
	runtime.GC()
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for metrics.Read(percent); percent[0].Value.Uint64() == first; metrics.Read(percent) {
		runtime.Gosched() // a cleanup runs on a goroutine of its own
	}
	if got := percent[0].Value.Uint64(); got != later {
		t.Errorf("GOGC is %d, want %d", got, later)
	}
}
