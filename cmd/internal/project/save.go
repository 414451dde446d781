package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentpack/lock"
	"agentpack/lock/manifest"
)

// Save writes the manifest and the lock, both or neither, inside Change. A nil
// lock is left alone.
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
	files := []staged{p.staged(manifest.FileName, p.ManifestData, manifestData), p.staged(lock.FileName, p.LockData, lockData)}
	for _, f := range files {
		if err := f.stage(); err != nil {
			return fmt.Errorf("cannot write %s: %w", p.Shown(f.path), err)
		}
	}
	for _, f := range files {
		if !bytes.Equal(f.before, f.after) {
			if err := os.Rename(f.temp, f.path); err != nil {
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
	path, temp    string
	before, after []byte
}

// staged puts temp beside the file, or beside its target if it is a link. The
// name is fixed, so that the next run finds what a killed one left.
func (p *Project) staged(name string, before, after []byte) staged {
	path := p.File(name)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return staged{path, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".new"), before, after}
}

func (f staged) stage() error {
	if bytes.Equal(f.before, f.after) {
		return nil
	}
	if now, err := os.ReadFile(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if !bytes.Equal(now, f.before) {
		return errors.New("it changed meanwhile; run the command again")
	}
	out, err := os.OpenFile(f.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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
