package project

import (
	"errors"
	"fmt"
	"slices"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/trust"
	"agentpack/lock/pack"
	"agentpack/render"
	"agentpack/render/harness"
	"agentpack/render/launcher"
)

// Code returns what finds the files behind this project's actions.
func (p *Project) Code() *trust.Code {
	p.codeOnce.Do(func() { p.code = &trust.Code{Dirs: slices.Compact([]string{p.Dir, p.Root, p.Cwd}), Watch: p.watch} })
	return p.code
}

// Actions returns all that the project can do to the machine, in any mode and harness.
func (p *Project) Actions(in render.Input) ([]trust.Action, error) {
	var items []*pack.Item
	for _, pkg := range in.Layers() {
		items = append(items, pkg.Items...)
	}
	actions, err := p.Code().Items(items, in.Lock)
	for _, mode := range in.Manifest.ModeNames() {
		for _, name := range host.Names() {
			for _, a := range p.Code().Settings(in.Manifest, mode, name) {
				if !slices.Contains(actions, a) {
					actions = append(actions, a)
				}
			}
		}
	}
	return slices.Concat(p.outside, actions), err
}

// ModeActions returns what one rendering can do.
func (p *Project) ModeActions(in render.Input, report *render.Report) ([]trust.Action, error) {
	var items []*pack.Item
	for _, e := range report.Items {
		// What the harness finds by itself is under its own review.
		if _, found := in.Found[e.Item]; e.Enabled && e.Item != nil && !found && e.Delivery != harness.Dropped {
			items = append(items, e.Item)
		}
	}
	actions, err := p.Code().Items(items, in.Lock)
	return append(actions, p.Code().Settings(in.Manifest, in.Mode, report.Harness)...), err
}

// consent makes sure that the user has approved needed. If it has to ask, it
// asks about all as well, so that a project is asked about once.
func (p *Project) consent(needed, all []trust.Action) error {
	pending, err := trust.Pending(p.Dir, needed)
	if err != nil || len(pending) == 0 {
		return err
	}
	if p.Ask == nil {
		first, more := pending[0], ""
		if len(pending) > 1 {
			more = fmt.Sprintf(" and %d more", len(pending)-1)
		}
		command := "agentpack trust"
		for _, spec := range p.With {
			command += " --with " + string(launcher.Text(spec))
		}
		return errors.New(plain.Line(fmt.Sprintf("not approved for %s: the %s %s of %s%s: review and approve with `%s`",
			p.Dir, first.Kind, first.Name, first.Package, more, command)))
	}
	if all != nil {
		if pending, err = trust.Pending(p.Dir, all); err != nil {
			return err
		}
	}
	if !p.Ask(p.Dir, pending) {
		return errors.New("not approved, so nothing was started")
	}
	return trust.Approve(p.Dir, pending)
}
