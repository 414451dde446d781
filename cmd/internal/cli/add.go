package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentpack/cmd/internal/change"
	"agentpack/cmd/internal/project"
	"agentpack/cmd/internal/trust"
	"agentpack/lock"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"

	"github.com/spf13/pflag"
)

func addCommand() command {
	return command{
		name: "add", elsewhere: []string{"install", "i", "get"}, args: "SPEC…", summary: "add a package to the manifest and the lock",
		about: "SPEC is a link to a repository or to anything in one, [HOST/]OWNER/REPO[/PATH][@REF], an SSH\n" +
			"address, a directory, or the name of a skill or plugin fetched before. Adding a package again\n" +
			"updates it. What it can do on this machine is printed, and counts as approved.",
		example: "agentpack add anthropics/skills/skills/canvas-design\n" +
			"agentpack add anthropics/claude-plugins-official --plugin hookify\n" +
			"agentpack add git@example.com:team/kit.git/review@^1.2",
		setup: func(flags *pflag.FlagSet) runFunc {
			plugins := flags.StringArray("plugin", nil, "take only the entry `NAME` of the marketplace at SPEC; repeatable")
			return func(a *app, specs []string) error {
				if len(*plugins) > 0 && (len(specs) > 1 || slices.Contains(*plugins, "")) {
					return usagef("--plugin takes a NAME and goes with one SPEC")
				}
				return a.edit(func(p *project.Project) error { return a.add(p, specs, *plugins) })
			}
		},
	}
}

func (a *app) add(p *project.Project, specs, plugins []string) error {
	data, m := p.ManifestData, p.Manifest
	var modules, left, problems []string
	if len(plugins) == 0 {
		plugins = []string{""}
	}
	for _, spec := range specs {
		for _, plugin := range plugins {
			d, err := p.Resolver().Find(a.ctx, resolve.Query{Spec: spec, Plugin: plugin, Dir: p.Cwd, Root: p.Dir, Manifest: m})
			if err != nil {
				return err
			}
			remote, notes, err := p.Resolver().RemotePlugins(a.ctx, m, d)
			if err != nil {
				return err
			}
			left = append(left, notes...)
			for _, d := range append([]manifest.Dependency{d}, remote...) {
				if data, err = manifest.SetDependency(data, d); err != nil {
					return err
				}
				modules = append(modules, d.Module)
			}
			if m, err = p.Parse(data); err != nil {
				return err
			}
		}
	}
	p.Named = modules
	old := p.Lock
	in, err := a.relock(p, data, old, func(module string) bool { return slices.Contains(modules, module) })
	if failure, ok := errors.AsType[*resolve.Error](err); ok && slices.Contains(modules, failure.Chain[0]) {
		return fmt.Errorf("%s: %w", strings.Join(failure.Chain, " → "), failure.Cause) // its line was never written
	} else if err != nil {
		return err
	}
	brought := resolve.Brings(in.Manifest, in.Packages, modules)
	var items []*pack.Item
	for _, pkg := range brought {
		if err := a.printAdded(p, pkg, old, in.Lock); err != nil {
			return err
		}
		items = append(items, pkg.Items...)
		for _, problem := range pkg.Problems {
			problems = append(problems, fmt.Sprintf("%s: %s: %s", pkg.Module, problem.Path, problem.Reason))
		}
	}
	for _, note := range left {
		a.note("%s", note)
	}
	a.someNotes(problems, "`agentpack list`")
	outside, err := p.Outside(in.Manifest)
	if err != nil {
		return err
	}
	outside = slices.DeleteFunc(outside, func(o trust.Action) bool { return !slices.Contains(modules, o.Package) })
	return a.approve(p, outside, items, in.Lock)
}

func (a *app) printAdded(p *project.Project, pkg *pack.Package, old, now *lock.Lock) error {
	was, is := old.Find(pkg.Module), now.Find(pkg.Module)
	_, had := p.Manifest.Dependency(pkg.Module) // as it was read
	line := "added " + pkg.Module
	switch {
	case was != nil && is != nil && was.Commit != is.Commit:
		return a.printMove(p, was, is, pkg)
	case had || was != nil && is != nil && was.Direct == is.Direct:
		line = "kept " + pkg.Module
	}
	if is != nil {
		line += " at " + resolve.Label(*is)
	}
	a.printPackage(line, change.Contents(pkg))
	return nil
}
