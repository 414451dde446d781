package project

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentpack/lock/manifest"
	"agentpack/lock/pack"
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
	var modules []string
	for _, spec := range p.With {
		d, err := p.Resolver().Find(ctx, resolve.Query{Spec: spec, Dir: p.Cwd, Root: p.Dir, Manifest: &m})
		if err != nil {
			return in, fmt.Errorf("--with: %w", err)
		}
		others := slices.DeleteFunc(slices.Clone(m.Dependencies), func(o manifest.Dependency) bool { return o.Module == d.Module })
		m.Dependencies, modules = append(others, d), append(modules, d.Module)
	}
	slices.SortFunc(m.Dependencies, func(a, b manifest.Dependency) int { return strings.Compare(a.Module, b.Module) })

	p.Named = append(p.Named, modules...)
	p.Locked = false // the saved lock has been checked, and this one is never saved
	with, err := p.Resolve(ctx, &m, in.Lock, nil)
	if failure := withoutLine(err, modules); failure != nil {
		return in, fmt.Errorf("--with: %w", failure)
	} else if err != nil {
		return in, err
	}
	for _, pkg := range resolve.Brings(&m, with.Packages, modules) {
		mode = turnOn(mode, pkg)
	}
	m.Modes = map[string]manifest.Mode{}
	maps.Copy(m.Modes, in.Manifest.Modes)
	m.Modes[in.Mode], with.Mode = mode, in.Mode
	return with, nil
}

// turnOn enables a package for every harness. Selectors for parts of it stay.
func turnOn(mode manifest.Mode, pkg *pack.Package) manifest.Mode {
	others := func(selectors []string) []string {
		return slices.DeleteFunc(slices.Clone(selectors), func(text string) bool {
			s, _ := manifest.ParseSelector(text)
			return s.Kind == manifest.SelectPackage && (s.Module == pkg.Module || s.Module == pkg.Origin)
		})
	}
	mode.Enable, mode.Disable = append(slices.Clone(mode.Enable), "package:"+pkg.Module), others(mode.Disable)
	mode.Harness = maps.Clone(mode.Harness)
	for name, settings := range mode.Harness {
		settings.Disable = others(settings.Disable)
		mode.Harness[name] = settings
	}
	return mode
}

// Peek is Load for a project that has been read, but leaves the lock as it is.
// drifted says that Load would have changed it.
func (p *Project) Peek(ctx context.Context, modeName string) (in render.Input, drifted bool, err error) {
	if _, err = p.Manifest.Mode(modeName); err == nil {
		in, err = p.Resolve(ctx, p.Manifest, p.Lock, nil)
	}
	if err != nil {
		return in, false, err
	}
	if in.Mode, drifted = modeName, pinsDiffer(p.Lock, in.Lock); len(p.With) > 0 {
		in, err = p.addWith(ctx, in)
	}
	return in, drifted, err
}
