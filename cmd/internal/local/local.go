// Package local reads packages that are directories on this machine: path
// dependencies and `.agents`. It leaves out `.git`, what git ignores, and
// agentpack's own directories.
package local

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/stamp"
	"agentpack/nix/store"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Scan lists the package in dir, and refuses one whose MCP or hook file holds a
// literal credential before that can be copied anywhere. watch may be nil.
func Scan(dir string, watch *stamp.Stamp) (*store.Node, error) {
	return (&scanner{dir: dir, watch: watch}).scan()
}

type scanner struct {
	dir    string
	prefix []string // dir, from the root of its repository
	own    []string // or the store would be copied into itself at every launch
	watch  *stamp.Stamp

	mu      sync.Mutex
	ignored []string // the items that are left out
}

func (s *scanner) scan() (*store.Node, error) {
	s.watch.Watch(s.dir)
	for _, own := range []string{home.Data(), home.State()} {
		if own, err := filepath.EvalSymlinks(own); err == nil {
			s.own = append(s.own, own)
		}
	}
	if slices.Contains(s.own, s.dir) {
		return nil, fmt.Errorf("%s is agentpack's own directory and cannot be a package: move one of them", s.dir)
	}
	var outer []gitignore.Pattern
	s.prefix, outer = outerIgnores(s.dir, s.watch)
	tree, err := store.Scan(s.dir, s.filter(append(outer, readIgnores(s.dir+"/.gitignore", s.prefix, s.watch)...)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.dir, err)
	}
	slices.Sort(s.ignored)
	return tree, refuseCredentials(s.dir, tree)
}

func (s *scanner) filter(patterns []gitignore.Pattern) store.Filter {
	var self store.Filter
	self = func(rel string, kind fs.FileMode) (bool, store.Filter) {
		path := s.dir + "/" + rel
		if strings.HasSuffix(path, "/.git") || slices.Contains(s.own, path) {
			return false, nil
		}
		if len(patterns) > 0 && gitignore.NewMatcher(patterns).Match(s.parts(rel), kind.IsDir()) {
			items := itemsAt(s.dir, rel)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.ignored = append(s.ignored, items...)
			return false, nil
		}
		if kind != fs.ModeSymlink { // a link cannot change unless its directory does
			s.watch.Watch(path)
		}
		// The directory's own state shows when this file appears.
		if kind.IsDir() && syscall.Access(path+"/.gitignore", 0) == nil {
			return true, s.filter(slices.Concat(patterns, readIgnores(path+"/.gitignore", s.parts(rel), s.watch)))
		}
		return true, self
	}
	return self
}

// parts returns a path in the package from the root of its repository.
func (s *scanner) parts(rel string) []string { return slices.Concat(s.prefix, strings.Split(rel, "/")) }

// Within reports whether path is dir or lies below it. It resolves no links.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
