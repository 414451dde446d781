package native

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/local"
	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
)

// A Place is where a harness is started.
type Place struct {
	Cwd  string // with links resolved
	Root string // of its git repository; Cwd outside one
	Home string
	// Watch, if not nil, learns of each file and variable that is read for this place.
	Watch *stamp.Stamp
}

// At returns the place for a working directory.
func At(dir string) (Place, error) {
	cwd, err := filepath.Abs(dir)
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Place{}, errors.New("the working directory no longer exists: change to another")
	}
	p := Place{Cwd: cwd, Root: local.RepoRoot(cwd), Home: home.User()}
	if p.Root == "" {
		p.Root = cwd
	}
	return p, err
}

// Chain returns each name in each directory from Root down to Cwd, if there is one.
func (p Place) Chain(names ...string) (paths []string) {
	if p.Cwd == "" {
		return nil
	}
	for dir := p.Cwd; ; dir = filepath.Dir(dir) {
		here := make([]string, len(names))
		for i, name := range names {
			here[i] = filepath.Join(dir, name)
		}
		if paths = append(here, paths...); dir == p.Root || dir == filepath.Dir(dir) {
			return paths
		}
	}
}

// Dir returns the directory that a variable names, or else fallback below Home.
func (p Place) Dir(variable, fallback string) string {
	if dir := p.Watch.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(p.Home, fallback)
}

// Within reports whether the working directory is dir or lies below it.
func (p Place) Within(dir string) bool { return local.Within(dir, p.Cwd) }

// MainCheckout returns the repository of which Root is a linked worktree, else Root.
func (p Place) MainCheckout() string {
	data, _ := stamp.Read(filepath.Join(p.Root, ".git"), stamp.MaxConfig)
	if main, _, linked := strings.Cut(strings.TrimPrefix(string(data), "gitdir: "), "/.git/worktrees/"); linked && filepath.IsAbs(main) {
		return main
	}
	return p.Root
}

// A Location is a directory of items of one kind, or for servers a JSON file.
type Location struct {
	Kind     pack.Kind
	Path     string
	Personal bool // the user's own, not the repository's
}

// InRepo returns the locations with these names along Chain.
func (p Place) InRepo(kind pack.Kind, names ...string) (locations []Location) {
	for _, path := range p.Chain(names...) {
		// A home directory can be a repository, or stand in for one.
		personal := filepath.Dir(filepath.Dir(path)) == p.Home
		locations = append(locations, Location{kind, path, personal})
	}
	return locations
}

// InHome returns the user's own locations with these names: below Home, or
// absolute.
func (p Place) InHome(kind pack.Kind, names ...string) (locations []Location) {
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.Home, name)
		}
		locations = append(locations, Location{kind, name, true})
	}
	return locations
}

// First returns the first of the files that exists, if any does.
func First(files ...string) []string {
	for _, file := range files {
		if _, err := os.Stat(file); err == nil {
			return []string{file}
		}
	}
	return nil
}

// SameFile reports whether two paths lead to one file or directory.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
