package preheat

import (
	"syscall"
	"unsafe"
)

// edge is too large for the allocator's size classes, so it lies where the heap ends.
var edge []byte

// touchHeap has the kernel provide the next megabyte of heap at once. That changes
// no byte, so nothing depends on the guess, or on a kernel that has the call (5.14).
func touchHeap() {
	const size, populateWrite = 40 << 10, 23
	edge = make([]byte, size)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&edge[0]))+size, 1<<20, populateWrite)
}
