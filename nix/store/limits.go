package store

import (
	"errors"
	"sync/atomic"
)

// The most that one package may hold.
const (
	MaxFiles = 100_000
	MaxBytes = 2 << 30
	MaxDepth = 64
)

// MaxRead is the limit on a file that is read into memory, such as a document.
const MaxRead = 32 << 20

// ErrMaxRead refuses a larger one.
var ErrMaxRead = errors.New("it is larger than the limit of 32 MiB")

// A Budget refuses a package as soon as it passes a limit, while its tree is
// still being listed. It is safe for concurrent use.
type Budget struct{ files, dirs, bytes atomic.Int64 }

// Spend counts one node, depth directories below the package's root.
func (b *Budget) Spend(kind Kind, size int64, depth int) error {
	count := &b.files
	if kind == Dir {
		count = &b.dirs
	}
	switch {
	case depth > MaxDepth:
		return errors.New("directories nest deeper than the limit of 64")
	case count.Add(1) > MaxFiles:
		return errors.New("more than the limit of 100,000 files")
	case b.bytes.Add(size) > MaxBytes:
		return errors.New("larger than the limit of 2 GiB")
	}
	return nil
}
