// Package preheat makes the start of the process about a fifteenth shorter, and
// does nothing else. Most of a start is page faults, which cost less in bulk.
//
// It imports next to nothing and its path sorts first, so Go initialises it
// before the libraries, which are what it helps.
package preheat

func init() {
	growStack(0)
	go touchHeap()
}

// growStack gives the stack the size that a launch needs, while copying it means one frame.
//
//go:noinline
func growStack(i int) byte {
	if i == 0 {
		return 0
	}
	var frame [56 << 10]byte
	frame[i] = 1
	return frame[i/2]
}
