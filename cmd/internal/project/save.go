package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentpack/cmd/internal/home"
	"agentpack/lock"
	"agentpack/lock/manifest"
)

// Change runs edit while no other agentpack changes this project. edit starts
// with Read, so that two commands at once both land, and ends with Save.
func (p *Project) Change(edit func() error) error {
	if err := p.NeedManifest(); err != nil {
		return err
	}
	release, err := home.Lock(home.Data("locks", home.Key(p.Dir)), true)
	if err != nil {
		return err
	}
	defer release()
	return edit()
}

// Save writes the manifest and the lock, both or neither. A nil lock is left alone.
func (p *Project) Save(manifestData []byte, l *lock.Lock) error {
	lockData := p.LockData
	if l != nil {
		if lockData = l.Marshal(); p.Locked && pinsDiffer(p.Lock, l) {
			return fmt.Errorf("%s is out of date: run `agentpack lock`", p.Shown(p.File(lock.FileName)))
		}
		// A checkout may have given the file other line ends.
		if p.Locked || p.Lock != nil && bytes.Equal(p.Lock.Marshal(), lockData) {
			lockData = p.LockData
		}
	}
	// The manifest goes first: if the process dies in between, the next run locks
	// what the user asked for, and no other pin moves.
	files := []staged{
		{path: p.File(manifest.FileName), before: p.ManifestData, after: manifestData},
		{path: p.File(lock.FileName), before: p.LockData, after: lockData},
	}
	for i := range files {
		err := files[i].stage()
		defer os.Remove(files[i].temp())
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", p.Shown(files[i].path), err)
		}
	}
	for _, f := range files {
		if !bytes.Equal(f.before, f.after) {
			if err := os.Rename(f.temp(), f.path); err != nil {
				return err
			}
		}
	}
	if l != nil {
		p.Lock = l
	}
	p.ManifestData, p.LockData = manifestData, lockData
	return nil
}

type staged struct {
	path          string
	before, after []byte
}

// temp has a fixed name, so that the next change clears what a killed one left.
func (f *staged) temp() string {
	return filepath.Join(filepath.Dir(f.path), "."+filepath.Base(f.path)+".new")
}

// stage writes the new content beside the file, or beside its target if it is a link.
func (f *staged) stage() error {
	if bytes.Equal(f.before, f.after) {
		return nil
	}
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = target
	}
	if now, err := os.ReadFile(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if !bytes.Equal(now, f.before) {
		return errors.New("it changed meanwhile; run the command again")
	}
	os.Remove(f.temp())
	out, err := os.OpenFile(f.temp(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer out.Close()
	if info, err := os.Stat(f.path); err == nil {
		if err := out.Chmod(info.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := out.Write(f.after); err != nil {
		return err
	}
	return out.Sync()
}
