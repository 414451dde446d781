// Package upkeep looks after agentpack's own directories: it frees what nothing
// needs, and finds and mends damage. It never touches a project.
package upkeep

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/project"
	"agentpack/cmd/internal/record"
	"agentpack/cmd/internal/stamp"
	"agentpack/lock"
	"agentpack/lock/git"
	"agentpack/lock/manifest"
	"agentpack/nix/store"
	"agentpack/render/layout"
)

// roots is what must stay, and the notes about it that are out of date.
type roots struct {
	// keep holds base names: they are hashes, and the same by whichever path the
	// store is reached.
	keep  map[string]bool
	stale []string
	// blind is set if some project's lock cannot be read, so any source may be needed.
	blind []string
	// unmarked is set if a running agent could not say what it uses, as on a full disk.
	unmarked bool
}

func (r *roots) add(paths ...string) {
	for _, path := range paths {
		r.keep[filepath.Base(path)] = true
	}
}

func findRoots() *roots {
	resumable, old := record.Roots()
	r := &roots{keep: map[string]bool{}, stale: old}
	r.add(resumable...)
	r.running()
	receipts := readReceipts()
	for _, note := range children(project.KnownDir()) {
		dir, _ := os.ReadFile(note)
		if !r.project(string(dir), receipts[string(dir)]) {
			r.stale = append(r.stale, note)
		}
		delete(receipts, string(dir))
	}
	for _, orphans := range receipts {
		for _, o := range orphans {
			r.stale = append(r.stale, o.file)
		}
	}
	return r
}

// running keeps what the agents that are still alive were started from.
func (r *roots) running() {
	for _, mark := range children(home.Data(layout.RunningDir)) {
		pid, _ := strconv.Atoi(filepath.Base(mark))
		if pid <= 0 || errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			r.stale = append(r.stale, mark)
			continue
		}
		dirs, _ := os.ReadFile(mark)
		r.unmarked = r.unmarked || len(dirs) == 0
		r.add(strings.Split(string(dirs), "\x00")...)
	}
}

// project keeps a project's locked sources, and what was last rendered from its
// present files. It reports whether the project is still there.
func (r *roots) project(dir string, receipts []receipt) bool {
	manifestData, err := stamp.Read(filepath.Join(dir, manifest.FileName), stamp.MaxConfig)
	_, dirErr := os.Stat(dir)
	lockData, lockErr := stamp.Read(filepath.Join(dir, lock.FileName), project.MaxLock)
	if err != nil {
		lockData = nil
	} else if l, err := lock.Parse(lock.FileName, lockData); lockErr == nil && err == nil {
		for _, p := range l.Packages {
			hash, _ := store.ParseHash(p.NARHash)
			r.add(hash.Entry(store.SourceName), git.DirName(p.Git))
		}
	} else if !errors.Is(lockErr, fs.ErrNotExist) {
		r.blind = append(r.blind, filepath.Join(dir, lock.FileName))
	}

	files, alive := project.FilesDigest(manifestData, lockData), err == nil
	for _, rc := range receipts {
		if dirErr != nil || rc.Files != files || rc.Inputs != receipts[0].Inputs && !rc.Fresh() {
			r.stale = append(r.stale, rc.file)
			continue
		}
		alive = true
		r.add(rc.Sources...)
		for _, built := range rc.Built {
			r.add(built.Dir)
		}
	}
	return alive
}

type receipt struct {
	*project.Receipt
	file    string
	written time.Time
}

// readReceipts returns each project's receipts, newest first. Those that cannot
// be read belong to the project "".
func readReceipts() map[string][]receipt {
	all := map[string][]receipt{}
	for _, file := range children(project.ReceiptDir()) {
		rc := receipt{Receipt: &project.Receipt{}, file: file}
		if r, err := project.ReadReceipt(file); err == nil {
			rc.Receipt, rc.written = r, modTime(file)
		}
		all[rc.Project] = append(all[rc.Project], rc)
	}
	for _, receipts := range all {
		slices.SortFunc(receipts, func(a, b receipt) int { return b.written.Compare(a.written) })
	}
	return all
}

// children returns the paths in a directory that need not exist.
func children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

func modTime(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
