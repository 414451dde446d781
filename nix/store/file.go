package store

import (
	"errors"
	"io"
	"io/fs"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// file is a bare descriptor. os.File spends more system calls on its poller
// than a small file needs in all, and a store is mostly small files.
type file struct {
	fd   int
	name string
}

// A place is a path, and a short way to it from an open directory.
type place struct {
	path string
	dir  int
	skip int // how much of path dir stands for
}

func placeOf(path string) place { return place{path: path, dir: unix.AT_FDCWD} }

func (p place) do(op string, call func(dir int, name string) error) error {
	_, err := retry(func() (int, error) { return 0, call(p.dir, p.path[p.skip:]) })
	return file{name: p.path}.wrap(op, err)
}

func (p place) open(flags int, perm uint32) (file, error) {
	f := file{name: p.path}
	err := p.do("open", func(dir int, name string) (err error) {
		f.fd, err = unix.Openat(dir, name, flags|unix.O_CLOEXEC, perm)
		return err
	})
	return f, err
}

func (f file) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return syscall.Read(f.fd, p) })
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return max(n, 0), f.wrap("read", err)
}

func (f file) Write(p []byte) (done int, err error) {
	for done < len(p) && err == nil {
		var n int
		n, err = retry(func() (int, error) { return syscall.Write(f.fd, p[done:]) })
		done += max(n, 0)
	}
	return done, f.wrap("write", err)
}

func (f file) Close() error { return f.wrap("close", syscall.Close(f.fd)) }

func (f file) wrap(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.name, Err: err}
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyTo writes exactly n.Size bytes of a file's content to w.
func (n *Node) copyTo(w io.Writer) error {
	if n.data != nil || n.Size == 0 {
		_, err := w.Write(n.data)
		return err
	}
	r, err := n.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	buf := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buf)
	done, err := io.CopyBuffer(w, io.LimitReader(r, n.Size), buf[:])
	if err == nil && done < n.Size {
		return n.shrunk()
	}
	return err
}

func (n *Node) shrunk() error {
	return &fs.PathError{Op: "read", Path: n.path, Err: errors.New("it changed while being read; try again")}
}
