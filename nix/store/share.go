package store

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// helpers counts the goroutines that share has started, less those that wait for them.
var helpers atomic.Int32

// share calls work for each index below n, until one fails. Whenever a core is free
// it starts a helper, which stays until the indexes run out, since waking a thread
// costs as much as making a directory. work may call share again.
func share(n int, work func(i int) error) error {
	if n <= 2 { // most directories
		for i := range n {
			if err := work(i); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		next   atomic.Int64
		failed atomic.Pointer[error]
		wg     sync.WaitGroup
		helped atomic.Bool
		loop   func()
		spare  = int32(runtime.GOMAXPROCS(0) - 1)
	)
	loop = func() {
		for i := int(next.Add(1)) - 1; i < n && failed.Load() == nil; i = int(next.Add(1)) - 1 {
			if now := helpers.Load(); n-i > 2 && now < spare && helpers.CompareAndSwap(now, now+1) {
				helped.Store(true)
				wg.Go(func() { loop(); helpers.Add(-1) })
			}
			if err := work(i); err != nil {
				failed.CompareAndSwap(nil, new(err))
			}
		}
	}
	if loop(); helped.Load() {
		helpers.Add(-1)
		wg.Wait()
		helpers.Add(1)
	}
	if err := failed.Load(); err != nil {
		return *err
	}
	return nil
}
