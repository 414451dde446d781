// Package project finds the manifest that serves a directory and carries it
// through locking, fetching and rendering to a launch. It is the only code that
// writes into a project, and it writes only the manifest and the lock.
package project

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/stamp"
	"agentpack/cmd/internal/trust"
	"agentpack/lock"
	"agentpack/lock/manifest"
	"agentpack/lock/resolve"
	"agentpack/lock/suggest"
)

// Options is how a command wants a project handled.
type Options struct {
	Offline bool // never reach a remote
	Locked  bool // fail rather than change the lock
	Strict  bool // fail if an item is dropped
	// With holds packages to add for this run only.
	With []string

	Notes    io.Writer
	Progress func(resolve.Event)
	// Interactive says that there is a terminal, where git may ask for a password.
	Interactive bool
	// Ask gets the user's consent. It is nil where there is no terminal.
	Ask func(project string, actions []trust.Action) bool
}

// A Project is a working directory with the manifest that serves it.
type Project struct {
	Options
	native.Place
	// Dir holds the manifest. Without one it is the repository's root, and the
	// project has only that repository's `.agents`.
	Dir         string
	HasManifest bool

	// Read sets these.
	Manifest     *manifest.Manifest
	ManifestData []byte
	Lock         *lock.Lock // nil if there is none
	LockData     []byte

	// Named holds the path dependencies that the user has just named on the command
	// line, which is consent to read them.
	Named []string
	// AskAgain has npm asked about the servers that could not be pinned before.
	AskAgain bool

	resolver  *resolve.Resolver
	wroteLock bool
	codeOnce  sync.Once
	code      *trust.Code
	watch     *stamp.Stamp   // every file that a rendering depends on
	outside   []trust.Action // the consents that reading the packages took
	ignored   []string       // notes on the local items that git ignores
	sources   []string       // the local packages' copies in the store
}

// Find locates the project for a working directory. It reads no file.
func Find(dir string, opts Options) (*Project, error) {
	place, err := native.At(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Options: opts, Place: place, Dir: place.Root, watch: &stamp.Stamp{}}
	var dirs []string
	for d := place.Cwd; !slices.Contains(dirs, d); d = filepath.Dir(d) {
		dirs = append(dirs, d)
	}
	for _, d := range append(dirs, home.Config()) {
		file := filepath.Join(d, manifest.FileName)
		if _, err := os.Lstat(file); err == nil {
			p.HasManifest = true
			p.Dir, err = filepath.EvalSymlinks(d)
			return p, errors.Join(err, owned(file))
		}
	}
	return p, nil
}

// owned refuses another user's file: anyone can leave one in /tmp.
func owned(file string) error {
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(file)
		if err != nil {
			return err
		}
		if uid := int(info.Sys().(*syscall.Stat_t).Uid); uid != 0 && uid != os.Geteuid() {
			return fmt.Errorf("%s belongs to another user (%d): make it yours, or run `agentpack init` in your own directory", file, uid)
		}
	}
	return nil
}

// NeedManifest fails if the project has none.
func (p *Project) NeedManifest() error {
	if p.HasManifest {
		return nil
	}
	return fmt.Errorf("no %s in %s or above it: run `agentpack init`", manifest.FileName, p.Cwd)
}

// File returns the path of a file beside the manifest.
func (p *Project) File(name string) string { return filepath.Join(p.Dir, name) }

// Shown returns a path as the user would type it.
func (p *Project) Shown(path string) string {
	if rel, err := filepath.Rel(p.Cwd, path); err == nil && len(rel) < len(path) {
		return rel
	}
	return path
}

// Read reads the manifest and the lock. A lock of the original agentpack is a
// *lock.OriginalError, with everything else set.
func (p *Project) Read() (err error) {
	p.ManifestData, p.Lock, p.LockData = nil, nil, nil
	if p.HasManifest {
		p.sweep()
		if p.ManifestData, err = p.readFile(manifest.FileName, stamp.MaxConfig); err != nil {
			return err
		}
	}
	if p.Manifest, err = p.Parse(p.ManifestData); err != nil || !p.HasManifest {
		return err
	}
	if p.LockData, err = p.readFile(lock.FileName, MaxLock); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	p.Lock, err = lock.Parse(p.Shown(p.File(lock.FileName)), p.LockData)
	return err
}

// MaxLock is the most that is read of a lock file.
const MaxLock = 64 << 20

func (p *Project) readFile(name string, limit int64) ([]byte, error) {
	p.watch.Watch(p.File(name))
	return stamp.Read(p.File(name), limit)
}

// Parse parses data as this project's manifest.
func (p *Project) Parse(data []byte) (*manifest.Manifest, error) {
	m, err := manifest.Parse(p.Shown(p.File(manifest.FileName)), data)
	if err != nil {
		return nil, err
	}
	return m, CheckHarnesses(m)
}

// CheckHarnesses refuses a manifest that names an unknown harness.
func CheckHarnesses(m *manifest.Manifest) error {
	var uses [][]string
	for _, name := range m.Harnesses {
		uses = append(uses, []string{"harnesses", name})
	}
	for name := range m.Harness {
		uses = append(uses, []string{"harness", name})
	}
	for mode, settings := range m.Modes {
		for name := range settings.Harness {
			uses = append(uses, []string{"modes", mode, "harness", name})
		}
	}
	slices.SortFunc(uses, slices.Compare)
	for _, keys := range uses {
		if name := keys[len(keys)-1]; !slices.Contains(host.Names(), name) {
			return m.Errorf(keys, "no harness %q%s", name, suggest.Hint(name, host.Names()))
		}
	}
	return nil
}

func (p *Project) note(format string, args ...any) {
	plain.Note(p.Notes, format, args...)
}
