// Package native describes a harness's machine side: where it keeps and finds
// things by itself, and what must be made for it at launch. Each package under
// host fills in one Host. A harness's own files are only ever read.
package native

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/local"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

// A Host is one harness. Every function but those of Harness may be nil.
type Host struct {
	harness.Harness
	Conversations Conversations

	// Finds returns where the harness looks for items by itself.
	Finds func(Place) []Location
	// Keeps returns where a repository keeps things in this harness's own format,
	// for import.
	Keeps func() []Source
	// Sees returns those sources, of any harness, that it would load if started now.
	Sees func(Place, *stamp.Stamp) []Source
	// Check asks its real program what it has of a rendered directory, for doctor.
	Check func(*Probe) error
	// Loads returns the instruction files that it reads by itself, whether or not
	// they exist.
	Loads func(Place) []string
	// Trusts reports whether it reads the repository's part of those two at all.
	Trusts func(Place, *stamp.Stamp) bool
	// Prepare adds what only this harness needs to a launch.
	Prepare func(*Launch) error
	// Headless returns the arguments that make its bare program answer the prompt on
	// its standard input. With tools, it may read files; it may never change any.
	Headless func(tools bool) []string
	// HeadlessEnv returns the NAME=VALUE entries that those arguments rely on.
	HeadlessEnv func(tools bool) ([]string, error)
	// Complete adds to a hook event what the harness's payload leaves out. It is
	// called only if there are handlers.
	Complete func(e *hook.Event, dir string)
}

// A Place is where a harness is started.
type Place struct {
	Cwd  string // with links resolved
	Root string // of its git repository; Cwd outside one
	Home string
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

// Chain returns each name in each directory from Root down to Cwd.
func (p Place) Chain(names ...string) (paths []string) {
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
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(p.Home, fallback)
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

// A Launch is what prepare has worked out for one start of a harness.
type Launch struct {
	Place
	Dir    string // the rendered directory
	Config layout.Launch

	// Args are the user's arguments for the harness. Prepare may take out one that
	// it has merged into a file.
	Args []string
	// Preamble is the whole text to send. If it differs from the rendered one it
	// is in Files already.
	Preamble string
	// Hidden holds the repository's own skills that the mode turns off.
	Hidden []Own
	// NewEvents are the events that the user's own hooks need handed to hook-exec
	// and that the rendered directory does not register.
	NewEvents []harness.Dispatch

	// Files becomes the prepared directory, which the launcher reaches as
	// launcher.State. It is named by its content and must hold no secret.
	Files store.Tree
	Notes io.Writer
}

// Note tells the user something that they may want to act on.
func (l *Launch) Note(format string, args ...any) {
	plain.Note(l.Notes, format, args...)
}
