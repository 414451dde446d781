package store

import (
	"errors"
	"io"
	"io/fs"
	"sync"
	"syscall"
)

// file is a bare descriptor. os.File spends more system calls on its poller
// than a small file needs in all, and a store is mostly small files.
type file struct {
	fd   int
	name string
}

func openFile(name string, flags int, perm uint32) (file, error) {
	fd, err := retry(func() (int, error) { return syscall.Open(name, flags|syscall.O_CLOEXEC, perm) })
	f := file{fd, name}
	return f, f.wrap("open", err)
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
	if n.open == nil && n.path == "" {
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
		return &fs.PathError{Op: "read", Path: n.path, Err: errors.New("it changed while being read; try again")}
	}
	return err
}
