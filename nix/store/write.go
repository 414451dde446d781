package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Export writes a copy of the directory n into dir, which must be empty or
// absent. The copy is writable and shares no file with the store.
func Export(n *Node, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return (&writer{perm: 0o777}).run(n, dir)
}

// writer writes one tree, several directories at a time.
type writer struct {
	errgroup.Group
	perm uint32 // of an executable; a plain file has no execute bits
	link bool   // hard-link what is already in the store
}

func (w *writer) run(n *Node, dir string) error {
	w.SetLimit(runtime.GOMAXPROCS(0))
	w.Go(func() error { return w.dir(n, dir) })
	return w.Wait()
}

func (w *writer) dir(n *Node, dir string) error {
	for name, child := range n.children {
		if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return fmt.Errorf("refusing the file name %q, which leaves its directory", name)
		}
		path := dir + "/" + name
		var err error
		switch child.Kind {
		case Dir:
			if err = os.Mkdir(path, fs.FileMode(w.perm|0o200)); err == nil {
				err = spawn(&w.Group, func() error { return w.dir(child, path) })
			}
		case Link:
			err = os.Symlink(child.Target(), path)
		case File, Exec:
			err = w.file(child, path)
		}
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%q collides with another name on this case-insensitive disk", name)
		}
		if err != nil {
			return err
		}
	}
	if w.perm&0o200 == 0 {
		return os.Chmod(dir, fs.FileMode(w.perm))
	}
	return nil
}

func (w *writer) file(n *Node, path string) error {
	// A link fails on some file systems and past 65,000 names; a copy always works.
	if w.link && n.stored && syscall.Link(n.path, path) == nil {
		return nil
	}
	perm := w.perm
	if n.Kind == File {
		perm &^= 0o111
	}
	f, err := openFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err := n.copyTo(f); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

// RemoveAll deletes a tree whose directories have no write bits.
func RemoveAll(dir string) error {
	// Files are left alone: they are hard links shared with other entries.
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what still stands in its way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
