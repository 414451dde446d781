package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentpack/cmd/internal/change"
	"agentpack/cmd/internal/trust"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
	"agentpack/render"
)

// An Addition is what Add has done.
type Addition struct {
	Packages []change.Entry // those asked for, and those that they need
	Left     []string       // a marketplace's entries that were not taken, and why
	Problems []string       // what could not be read in the packages
	Actions  []trust.Action // what they can do, which is not yet approved
}

// Add puts packages into the manifest and the lock, inside Edit. One that is
// there already is updated. With plugins, only those entries of each spec's
// marketplace are taken.
func (p *Project) Add(ctx context.Context, specs, plugins []string) (*Addition, error) {
	d := draft{data: p.ManifestData, manifest: p.Manifest}
	if len(plugins) == 0 {
		plugins = []string{""}
	}
	for _, spec := range specs {
		for _, plugin := range plugins {
			if err := p.declare(ctx, &d, spec, plugin); err != nil {
				return nil, err
			}
		}
	}
	old := p.Lock
	p.Named = d.modules
	in, err := p.Relock(ctx, d.data, old, func(module string) bool { return slices.Contains(d.modules, module) })
	if failure := withoutLine(err, d.modules); failure != nil {
		return nil, failure
	} else if err != nil {
		return nil, err
	}

	added, locks := &Addition{Left: d.left}, p.locks(ctx, old, in.Lock)
	var items []*pack.Item
	for _, pkg := range resolve.Brings(in.Manifest, in.Packages, d.modules) {
		_, declared := p.Manifest.Dependency(pkg.Module) // as it was read
		entry, err := locks.Added(pkg, declared)
		if err != nil {
			return nil, err
		}
		added.Packages, items = append(added.Packages, entry), append(items, pkg.Items...)
		for _, problem := range pkg.Problems {
			added.Problems = append(added.Problems, fmt.Sprintf("%s: %s: %s", pkg.Module, problem.Path, problem.Reason))
		}
	}
	added.Actions, err = p.actionsOf(in, d.modules, items)
	return added, err
}

// A draft is the manifest while dependencies are added to it.
type draft struct {
	data     []byte
	manifest *manifest.Manifest
	modules  []string // those added
	left     []string
}

// declare adds the dependency that spec names and, if that is a marketplace, its
// entries in other repositories.
func (p *Project) declare(ctx context.Context, d *draft, spec, plugin string) error {
	found, err := p.Resolver().Find(ctx, resolve.Query{Spec: spec, Plugin: plugin, Dir: p.Cwd, Root: p.Dir, Manifest: d.manifest})
	if err != nil {
		return err
	}
	remote, left, err := p.Resolver().RemotePlugins(ctx, d.manifest, found)
	if err != nil {
		return err
	}
	d.left = append(d.left, left...)
	for _, dep := range append([]manifest.Dependency{found}, remote...) {
		if d.data, err = manifest.SetDependency(d.data, dep); err != nil {
			return err
		}
		d.modules = append(d.modules, dep.Module)
	}
	d.manifest, err = p.Parse(d.data)
	return err
}

// actionsOf returns what items can do, after the reading of those modules that lie outside the project.
func (p *Project) actionsOf(in render.Input, modules []string, items []*pack.Item) ([]trust.Action, error) {
	reads := slices.DeleteFunc(slices.Clone(p.outside), func(a trust.Action) bool { return !slices.Contains(modules, a.Package) })
	actions, err := p.Code().Items(items, in.Lock)
	return append(reads, actions...), err
}

// withoutLine rewords a failure to resolve one of modules, which are on no line
// of the saved manifest. For any other error it returns nil.
func withoutLine(err error, modules []string) error {
	if failure, ok := errors.AsType[*resolve.Error](err); ok && slices.Contains(modules, failure.Chain[0]) {
		return fmt.Errorf("%s: %w", strings.Join(failure.Chain, " → "), failure.Cause)
	}
	return nil
}
