package project

import (
	"context"
	"maps"
	"slices"
	"strings"

	"agentpack/lock/manifest"
	"agentpack/lock/resolve"
	"agentpack/render"
)

// addWith returns in with the packages of --with added and turned on, in memory only.
func (p *Project) addWith(ctx context.Context, in render.Input) (render.Input, error) {
	m := *in.Manifest
	mode, err := m.Mode(in.Mode)
	if err != nil {
		return in, err
	}
	for _, spec := range p.With {
		d, err := p.Resolver().Find(ctx, resolve.Query{Spec: spec, Dir: p.Cwd, Root: p.Dir, Manifest: &m})
		if err != nil {
			return in, err
		}
		others := slices.DeleteFunc(slices.Clone(m.Dependencies), func(o manifest.Dependency) bool { return o.Module == d.Module })
		m.Dependencies = append(others, d)
		selector := "package:" + d.Module
		mode.Enable = append(slices.Clone(mode.Enable), selector)
		mode.Disable = slices.DeleteFunc(slices.Clone(mode.Disable), func(s string) bool { return s == selector })
		p.Named = append(p.Named, d.Module)
	}
	slices.SortFunc(m.Dependencies, func(a, b manifest.Dependency) int { return strings.Compare(a.Module, b.Module) })
	m.Modes = map[string]manifest.Mode{}
	maps.Copy(m.Modes, in.Manifest.Modes)
	m.Modes[in.Mode] = mode

	p.Locked = false // the saved lock has been checked, and this one is never saved
	with, err := p.Resolve(ctx, &m, in.Lock, nil)
	with.Mode = in.Mode
	return with, err
}
