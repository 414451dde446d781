package project

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"agentpack/lock"
	"agentpack/lock/manifest"
)

// Change runs edit while no other agentpack changes this project. edit starts
// with Read, so that two commands at once both land, and ends with Save.
func (p *Project) Change(edit func() error) error {
	if err := p.NeedManifest(); err != nil {
		return err
	}
	return p.alone(0, edit)
}

// alone runs work under the project's lock, with nothing staged before or after.
// The lock is on the directory, which is all that two writers are sure to share.
func (p *Project) alone(flags int, work func() error) error {
	dir, err := os.Open(p.Dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|flags); err != nil {
		return fmt.Errorf("cannot lock %s: %w", p.Dir, err)
	}
	unstage := func() {
		for _, temp := range p.temps() {
			os.Remove(temp)
		}
	}
	unstage()
	defer unstage()
	return work()
}

// temps returns where Save stages the project's files.
func (p *Project) temps() []string {
	return []string{p.staged(manifest.FileName, nil, nil).temp, p.staged(lock.FileName, nil, nil).temp}
}

// sweep removes what a killed Save left in the project. A receipt goes stale
// when that appears, so that a warm launch comes here too.
func (p *Project) sweep() {
	temps := p.temps()
	if slices.ContainsFunc(temps, func(temp string) bool { _, err := os.Lstat(temp); return err == nil }) {
		_ = p.alone(syscall.LOCK_NB, func() error { return nil }) // whoever has the lock clears up
	}
	for _, temp := range temps {
		p.watch.Watch(temp)
	}
}
