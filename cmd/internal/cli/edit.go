package cli

import (
	"errors"
	"fmt"

	"agentpack/cmd/internal/project"
	"agentpack/cmd/internal/trust"
	"agentpack/lock"
	"agentpack/lock/pack"
	"agentpack/render"
)

// edit runs a command that changes the project's files, in its turn and from what they hold then.
func (a *app) edit(run func(*project.Project) error) error {
	if len(a.opts.With) > 0 {
		return usagef("--with is for one run, and this command changes the project: use `agentpack add`")
	}
	p, err := a.project()
	if err != nil {
		return err
	}
	return p.Change(func() error {
		if err := p.Read(); err != nil {
			return err
		}
		return run(p)
	})
}

// relock locks an edited manifest and saves both files.
func (a *app) relock(p *project.Project, data []byte, old *lock.Lock, update func(module string) bool) (render.Input, error) {
	m, err := p.Parse(data)
	if err != nil {
		return render.Input{}, err
	}
	if p.Locked && old.Check(m) != nil && old.Check(p.Manifest) == nil {
		return render.Input{}, fmt.Errorf("this would change %s; run it without --locked", lock.FileName)
	}
	in, err := p.Resolve(a.ctx, m, old, update)
	if err != nil {
		return in, err
	}
	return in, p.Save(data, in.Lock)
}

// approve prints what the user has just asked for can do, and records consent for that alone.
func (a *app) approve(p *project.Project, actions []trust.Action, items []*pack.Item, l *lock.Lock) error {
	more, err := trust.Items(items, l)
	if actions = append(actions, more...); err != nil || len(actions) == 0 {
		return err
	}
	if err := trust.Approve(p.Dir, actions); err != nil {
		return err
	}
	fmt.Fprint(a.stdout, "\nThis can act on your machine, and is now approved:\n")
	trust.Print(a.stdout, actions)
	return nil
}

// readManifest is Read for a command that has no use for the lock.
func readManifest(p *project.Project) error {
	var original *lock.OriginalError
	if err := p.Read(); !errors.As(err, &original) {
		return err
	}
	return nil
}

// rewrite replaces the manifest by what edit makes of its present text.
func rewrite(p *project.Project, edit func(current []byte) ([]byte, error)) error {
	return p.Change(func() error {
		if err := readManifest(p); err != nil {
			return err
		}
		data, err := edit(p.ManifestData)
		if err != nil {
			return err
		}
		return p.Save(data, nil)
	})
}
