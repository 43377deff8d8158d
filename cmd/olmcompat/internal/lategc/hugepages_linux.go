package lategc

import (
	"runtime"
	"syscall"
	"unsafe"
)

// hugeSize is below the heap at which the first collection starts.
const hugeSize = 56 << 20

// hugeStart is the address of the part of the heap that has been offered huge pages, or 0.
var hugeStart uintptr

// useHugePages asks Linux to back the first part of the heap with pages of 2 MB. Faulting it in
// 4 kB at a time takes up to a tenth of a short command's time. Go has no setting for this, so the room is
// allocated, marked and given back untouched.
func useHugePages() {
	hugeStart = uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, hugeSize))))
	advise(syscall.MADV_HUGEPAGE)
	runtime.GC()
}

// stopHugePages lets the heap be returned to the system in small parts again.
func stopHugePages() { advise(syscall.MADV_NOHUGEPAGE) }

// advise ignores errors, since a kernel without huge pages only leaves the command as fast as it was.
func advise(advice uintptr) {
	if hugeStart != 0 {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, hugeStart, hugeSize, advice)
	}
}
