package store

import (
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A Filter chooses what Scan takes from one directory. It is called, possibly
// from several goroutines, with each entry's path relative to the scan's root.
// For a directory that it keeps, it returns the filter for that directory.
type Filter func(rel string, info fs.FileInfo) (keep bool, below Filter, err error)

// Scan lists dir without reading any file. Sockets, pipes and devices are left
// out. With a filter, directories that end up empty are left out too, as git
// would leave them.
func Scan(dir string, filter Filter) (*Node, error) { return scan(dir, filter, false) }

func scan(dir string, filter Filter, stored bool) (*Node, error) {
	s := scanner{root: dir, stored: stored}
	s.SetLimit(runtime.GOMAXPROCS(0))
	root := &Node{}
	s.Go(func() error { return s.dir(root, "", filter) })
	if err := s.Wait(); err != nil {
		return nil, err
	}
	if filter != nil {
		prune(root)
	}
	return root, nil
}

type scanner struct {
	errgroup.Group
	root   string
	stored bool
}

func (s *scanner) dir(n *Node, prefix string, filter Filter) error {
	entries, err := os.ReadDir(s.root + "/" + prefix)
	if err != nil {
		return err
	}
	n.children = make(map[string]*Node, len(entries))
	for _, entry := range entries {
		rel := prefix + entry.Name()
		info, err := entry.Info()
		if err != nil {
			return err
		}
		keep, below := true, filter
		if filter != nil {
			if keep, below, err = filter(rel, info); err != nil {
				return err
			}
		}
		var child *Node
		switch {
		case !keep:
		case info.IsDir():
			child = &Node{}
			err = spawn(&s.Group, func() error { return s.dir(child, rel+"/", below) })
		default:
			child, err = s.leaf(s.root+"/"+rel, info)
		}
		if err != nil {
			return err
		}
		if child != nil {
			n.children[entry.Name()] = child
		}
	}
	return nil
}

func (s *scanner) leaf(path string, info fs.FileInfo) (*Node, error) {
	mode := info.Mode()
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return Bytes(Link, []byte(target)), err
	}
	if !mode.IsRegular() {
		return nil, nil
	}
	n := &Node{Kind: File, Size: info.Size(), path: path, stored: s.stored}
	if mode&0o100 != 0 {
		n.Kind = Exec
	}
	return n, nil
}

func prune(dir *Node) {
	for name, child := range dir.children {
		if child.Kind == Dir {
			if prune(child); len(child.children) == 0 {
				delete(dir.children, name)
			}
		}
	}
}

// spawn hands work to an idle worker or else does it here, so that recursive
// work never waits for a slot.
func spawn(g *errgroup.Group, work func() error) error {
	if g.TryGo(work) {
		return nil
	}
	return work()
}
