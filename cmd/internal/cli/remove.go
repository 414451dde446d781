package cli

import (
	"cmp"
	"fmt"
	"slices"

	"agentpack/cmd/internal/change"
	"agentpack/cmd/internal/project"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
)

func removeCommand() command {
	return command{
		name: "remove", aliases: []string{"rm"}, elsewhere: []string{"uninstall", "delete"}, args: "SPEC…", summary: "remove a package from the manifest and the lock",
		about:   "SPEC is what it was added by, its key, or the last part of that. The selectors that name it go too.",
		example: "agentpack remove canvas-design",
		setup: noFlags(func(a *app, specs []string) error {
			return a.edit(func(p *project.Project) error { return a.remove(p, specs) })
		}),
	}
}

func (a *app) remove(p *project.Project, specs []string) error {
	var gone []manifest.Dependency
	data := p.ManifestData
	for _, spec := range specs {
		d, err := p.Match(p.Manifest.Dependencies, spec)
		if pin := p.Lock.Find(manifest.Canonical(spec)); err != nil && pin != nil && !pin.Direct {
			return fmt.Errorf("%s is here because another package needs it; turn it off with `agentpack mode disable MODE package:%[1]s`", pin.Module)
		} else if err != nil {
			return cmp.Or(a.notAPackage(p, spec), err)
		}
		if !slices.Contains(gone, d) {
			if data, err = manifest.RemoveDependency(data, d.Key); err != nil {
				return err
			}
			gone = append(gone, d)
		}
	}
	old := p.Lock
	in, err := p.Relock(a.ctx, data, old, nil)
	if err != nil {
		return err
	}
	for _, d := range gone {
		if old.Find(d.Module) == nil {
			a.printChanges(change.Entry{Title: "removed " + d.Module})
		} else if in.Lock.Find(d.Module) != nil {
			a.printChanges(change.Entry{Title: "removed " + d.Module, Lines: []string{"it stays in the lock, since another package needs it"}})
		}
		for _, other := range in.Manifest.Dependencies {
			if other.Plugin != "" && d.Plugin == "" && other.Git == d.Git && other.Dir == d.Dir {
				a.note("%s, from that marketplace, is a dependency of its own: `agentpack remove %[1]s` removes it", other.Key)
			}
		}
	}
	changes, err := p.Changes(a.ctx, old, in)
	a.printChanges(changes...)
	return err
}

// notAPackage says how to be rid of a server or an item that was taken for a
// dependency. It returns nil if name is neither.
func (a *app) notAPackage(p *project.Project, name string) error {
	if len(resolve.Match(p.Manifest.Dependencies, resolve.Query{Spec: name, Dir: p.Cwd, Root: p.Dir})) > 0 {
		return nil
	}
	if p.Manifest.Servers[name] != nil {
		return fmt.Errorf("%s is an MCP server: run `agentpack mcp remove %[1]s`", name)
	}
	in, _ := p.Resolve(a.ctx, p.Manifest, p.Lock, nil) // after an error it has the local packages
	for _, pkg := range in.Packages {
		if pkg != nil && slices.ContainsFunc(pkg.Items, func(it *pack.Item) bool { return it.Name == name }) {
			return fmt.Errorf("%s is a part of %s: turn it off with `agentpack mode disable %s %[1]s`", name, pkg.Module, a.modeName())
		}
	}
	return nil
}
