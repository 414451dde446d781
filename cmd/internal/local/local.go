// Package local reads packages that are directories on this machine: path
// dependencies and `.agents`. It leaves out `.git`, what git ignores, and
// agentpack's own directories.
package local

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/stamp"
	"agentpack/nix/store"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Scan lists the package in dir, and refuses one whose MCP or hook file holds a
// literal credential before that can be copied anywhere. watch may be nil.
func Scan(dir string, watch *stamp.Stamp) (*store.Node, error) {
	watch.Watch(dir)
	s := scanner{dir: dir, watch: watch}
	for _, own := range []string{home.Data(), home.State()} {
		if own, err := filepath.EvalSymlinks(own); err == nil {
			s.own = append(s.own, own)
		}
	}
	if slices.Contains(s.own, dir) {
		return nil, fmt.Errorf("%s is agentpack's own directory and cannot be a package: move one of them", dir)
	}
	var outer []gitignore.Pattern
	s.prefix, outer = outerIgnores(dir, watch)
	tree, err := store.Scan(dir, s.filter(append(outer, readIgnores(dir+"/.gitignore", s.prefix, watch)...)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return tree, refuseCredentials(dir, tree)
}

type scanner struct {
	dir    string
	prefix []string // dir, from the root of its repository
	own    []string // or the store would be copied into itself at every launch
	watch  *stamp.Stamp
	budget store.Budget
}

func (s *scanner) filter(patterns []gitignore.Pattern) store.Filter {
	var self store.Filter
	self = func(rel string, info fs.FileInfo) (bool, store.Filter, error) {
		parts := append(s.prefix[:len(s.prefix):len(s.prefix)], strings.Split(rel, "/")...)
		path, depth := s.dir+"/"+rel, len(parts)-len(s.prefix)
		if info.Name() == ".git" || slices.Contains(s.own, path) || gitignore.NewMatcher(patterns).Match(parts, info.IsDir()) {
			return false, nil, nil
		}
		if info.Mode()&fs.ModeSymlink == 0 { // a link cannot change unless its directory does
			s.watch.Watch(path)
		}
		if !info.IsDir() {
			return true, nil, s.budget.Spend(store.File, info.Size(), depth-1)
		}
		below := self
		// The directory's own state shows when this file appears.
		if _, err := os.Lstat(path + "/.gitignore"); err == nil {
			below = s.filter(append(patterns[:len(patterns):len(patterns)], readIgnores(path+"/.gitignore", parts, s.watch)...))
		}
		return true, below, s.budget.Spend(store.Dir, 0, depth)
	}
	return self
}

// Copy puts the package in dir into the store, unless it is there from a time
// when none of its files were different.
func Copy(dir string, watch *stamp.Stamp) (store.Entry, *store.Node, error) {
	// The note is the copy's hash, a newline, and the stamp of the original.
	note := home.Data("copies", home.Key(dir))
	if data, err := os.ReadFile(note); err == nil {
		sri, state, _ := bytes.Cut(data, []byte("\n"))
		hash, _ := store.ParseHash(string(sri))
		if entry, ok := home.Store().Find(store.SourceName, hash); ok && stamp.Fresh(state) {
			watch.Merge(stamp.Decode(state))
			tree, err := entry.Tree()
			return entry, tree, err
		}
	}
	for tries := 1; ; tries++ {
		var own stamp.Stamp
		var entry store.Entry
		tree, err := Scan(dir, &own)
		if err == nil {
			entry, tree, err = home.Store().Import(store.SourceName, tree, nil)
		}
		if err == nil {
			watch.Merge(&own)
			_ = home.WriteFile(note, append([]byte(entry.Hash.String()+"\n"), own.Encode()...)) // it only saves time
		}
		// An editor's temporary file, or our own, may go between being listed and being read.
		if !errors.Is(err, fs.ErrNotExist) || tries == 3 {
			return entry, tree, err
		}
	}
}

// Within reports whether path is dir or lies below it. It resolves no links.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
