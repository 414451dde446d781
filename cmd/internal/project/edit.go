package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"agentpack/cmd/internal/change"
	"agentpack/lock"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/render"
)

// Edit is Change with the project read, as it stands when its turn has come.
func (p *Project) Edit(edit func() error) error {
	return p.Change(func() error {
		if err := p.Read(); err != nil {
			return err
		}
		return edit()
	})
}

// EditOrCreate is Edit for a project whose manifest edit may have to make.
func (p *Project) EditOrCreate(edit func() error) error {
	return p.alone(0, func() error {
		// Another command may have made the manifest while this one waited.
		_, err := os.Lstat(p.File(manifest.FileName))
		p.HasManifest = err == nil
		if _, err := os.Lstat(p.File(lock.FileName)); err == nil && !p.HasManifest {
			return fmt.Errorf("%s has no manifest beside it: run `agentpack init` there first", p.Shown(p.File(lock.FileName)))
		}
		if err := p.Read(); err != nil {
			return err
		}
		return edit()
	})
}

// ReadManifest is Read for a command that has no use for the lock.
func (p *Project) ReadManifest() error {
	var original *lock.OriginalError
	if err := p.Read(); !errors.As(err, &original) {
		return err
	}
	return nil
}

// Rewrite replaces the manifest by what edit makes of its present text, and
// leaves the lock alone.
func (p *Project) Rewrite(edit func(current []byte) ([]byte, error)) error {
	return p.Change(func() error {
		if err := p.ReadManifest(); err != nil {
			return err
		}
		data, err := edit(p.ManifestData)
		if err != nil {
			return err
		}
		return p.Save(data, nil)
	})
}

// Relock locks an edited manifest as Resolve does, and saves both files, inside Change.
func (p *Project) Relock(ctx context.Context, data []byte, old *lock.Lock, update func(module string) bool) (render.Input, error) {
	m, err := p.Parse(data)
	if err != nil {
		return render.Input{}, err
	}
	if p.Locked && old.Check(m) != nil && old.Check(p.Manifest) == nil {
		return render.Input{}, fmt.Errorf("this would change %s; run it without --locked", lock.FileName)
	}
	p.HasManifest = true // if it is new, it is locked as it will be read
	in, err := p.Resolve(ctx, m, old, update)
	if err != nil {
		return in, err
	}
	return in, p.Save(data, in.Lock)
}

// Changes says how the lock of in differs from old, which may be nil.
func (p *Project) Changes(ctx context.Context, old *lock.Lock, in render.Input) ([]change.Entry, error) {
	return p.locks(ctx, old, in.Lock).All(in.Packages)
}

func (p *Project) locks(ctx context.Context, old, now *lock.Lock) change.Locks {
	restore := func(pin lock.Package) *pack.Package { return p.Resolver().Restore(ctx, pin) }
	return change.Locks{Old: cmp.Or(old, &lock.Lock{}), New: now, Restore: restore}
}
