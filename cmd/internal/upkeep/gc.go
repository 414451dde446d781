package upkeep

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/local"
	"agentpack/cmd/internal/manual"
	"agentpack/cmd/internal/mcpexec"
	"agentpack/cmd/internal/search"
	"agentpack/lock/git"
	"agentpack/lock/resolve"
	"agentpack/nix/store"
	"agentpack/render/layout"
)

// unused is how long something stays that only a Nix launcher, of which gc
// knows nothing, may still want.
const unused = 30 * 24 * time.Hour

// Garbage is what nothing needs.
type Garbage struct {
	Dirs  []string
	Bytes int64
	// Unreadable names the locks because of which every source was kept.
	Unreadable []string

	notes []string
}

// Collect finds the garbage and, unless dryRun, deletes it. It waits until no
// other agentpack is using the store; running agents do not hold it up.
func Collect(dryRun bool) (*Garbage, error) {
	release, err := home.Lock(home.StoreLock(), true)
	if err != nil {
		return nil, err
	}
	defer release()
	g, err := findGarbage()
	if err != nil || dryRun {
		return g, err
	}
	for _, note := range g.notes {
		err = errors.Join(err, os.RemoveAll(note))
	}
	for _, dir := range g.Dirs {
		err = errors.Join(err, store.Delete(dir))
	}
	return g, err
}

func findGarbage() (*Garbage, error) {
	r := findRoots()
	g := &Garbage{notes: r.stale, Unreadable: r.blind}
	kept := func(path string) bool { return r.keep[filepath.Base(path)] }
	for _, s := range []store.Store{home.Store(), home.Prepared()} {
		entries, leftovers, err := s.List()
		if err != nil {
			return nil, err
		}
		g.Dirs = append(g.Dirs, leftovers...)
		for _, entry := range entries {
			source := strings.HasSuffix(entry, "-"+store.SourceName)
			if kept(entry) || r.unmarked && !source {
				r.add(serverCopies(entry)...)
			} else if len(r.blind) == 0 || !source {
				g.Dirs = append(g.Dirs, entry)
			}
		}
	}
	for _, repo := range children(resolve.RepoDir(home.GitCache())) {
		if len(r.blind) == 0 && !kept(repo) {
			g.Dirs = append(g.Dirs, repo)
		} else {
			g.Dirs = append(g.Dirs, children(filepath.Join(repo, git.ScratchDir))...)
		}
	}
	g.Dirs = append(g.Dirs, slices.DeleteFunc(children(mcpexec.CopiesDir()), func(dir string) bool {
		return kept(dir) || time.Since(modTime(dir)) < unused
	})...)
	for _, dir := range children(manual.Dir()) {
		if rendered := manual.Serves(dir); rendered == "" || slices.Contains(g.Dirs, rendered) {
			g.Dirs = append(g.Dirs, dir)
		}
	}
	for _, note := range slices.Concat(children(local.NoteDir()), children(search.VectorDir())) {
		if time.Since(modTime(note)) > unused {
			g.notes = append(g.notes, note)
		}
	}
	g.Bytes = freed(g.Dirs)
	return g, nil
}

// serverCopies returns the names of the writable copies that a rendered directory's servers run from.
func serverCopies(dir string) (names []string) {
	var servers map[string]layout.Server
	data, _ := os.ReadFile(filepath.Join(dir, layout.ServersFile))
	_ = json.Unmarshal(data, &servers) // most directories have none
	for _, s := range servers {
		names = append(names, s.Digest)
	}
	return names
}

// freed returns the size of the files that have no name outside dirs.
func freed(dirs []string) (size int64) {
	names := map[uint64]uint64{}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() {
				return nil
			}
			if info, err := d.Info(); err == nil {
				st := info.Sys().(*syscall.Stat_t)
				if names[st.Ino]++; names[st.Ino] == uint64(st.Nlink) { //nolint:unconvert // 16 bits on macOS
					size += st.Size
				}
			}
			return nil
		})
	}
	return size
}
