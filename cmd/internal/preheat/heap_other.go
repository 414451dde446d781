//go:build !linux

package preheat

func touchHeap() {}
