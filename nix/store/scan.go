package store

import (
	"io/fs"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Filter returns the entries that Scan takes from one directory, and the filter
// for the directories among them. prefix is "" for the scan's root, and else the
// directory's path from there and a slash. It is called before anything more is
// read of the entries, possibly from several goroutines.
type Filter func(prefix string, entries []fs.DirEntry) (keep []fs.DirEntry, below Filter)

// Scan lists dir without reading any file. Sockets, pipes and devices are left
// out. With a filter, dir is a package: the limits hold, and directories that end
// up empty are left out, as git would leave them.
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
	budget Budget
}

func (s *scanner) dir(n *Node, prefix string, filter Filter) error {
	entries, err := os.ReadDir(s.root + "/" + prefix)
	if err != nil {
		return err
	}
	if filter != nil {
		entries, filter = filter(prefix, entries)
	}
	n.children = make(map[string]*Node, len(entries))
	for _, entry := range entries {
		rel := prefix + entry.Name()
		child, err := s.node(s.root+"/"+rel, entry)
		if err != nil {
			return err
		} else if child == nil {
			continue
		}
		n.children[entry.Name()] = child
		depth := strings.Count(rel, "/")
		if child.Kind == Dir {
			depth++
		}
		if filter != nil {
			err = s.budget.Spend(child.Kind, child.Size, depth)
		}
		if err == nil && child.Kind == Dir {
			err = spawn(&s.Group, func() error { return s.dir(child, rel+"/", filter) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// node returns nil for what a NAR cannot hold.
func (s *scanner) node(path string, entry fs.DirEntry) (*Node, error) {
	switch entry.Type() {
	case fs.ModeDir:
		return &Node{}, nil
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		return Bytes(Link, []byte(target)), err
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	n := &Node{Kind: File, Size: info.Size(), path: path, stored: s.stored}
	if info.Mode()&0o100 != 0 {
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
