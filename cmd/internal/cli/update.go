package cli

import (
	"cmp"
	"slices"
	"strings"

	"agentpack/cmd/internal/project"
	"agentpack/lock"
	"agentpack/lock/manifest"
)

func updateCommand() command {
	return command{
		name: "update", elsewhere: []string{"upgrade"}, args: "[MODULE…]", summary: "move pins to the newest that their constraints allow",
		about: "It shows the items added (+), removed (-) and changed (~), and each change in what will run (!),\n" +
			"which the next launch asks about. MODULE is a package, a repository, or mcp:NAME; none means all.",
		example: "agentpack update\nagentpack update canvas-design mcp:playwright",
		setup: noFlags(func(a *app, names []string) error {
			return a.edit(func(p *project.Project) error { return a.update(p, names) })
		}),
	}
}

func (a *app) update(p *project.Project, names []string) error {
	deps := slices.Clone(p.Manifest.Dependencies)
	old := cmp.Or(p.Lock, &lock.Lock{})
	for _, pin := range old.Packages {
		if !pin.Direct {
			deps = append(deps, manifest.Dependency{Key: pin.Module, Module: pin.Module, Git: pin.Git, Dir: pin.Path})
		}
	}
	chosen := map[string]bool{}
	for _, name := range names {
		if strings.HasPrefix(name, "mcp:") {
			if err := a.needServer(p, strings.TrimPrefix(name, "mcp:")); err != nil {
				return err
			}
			chosen[name] = true
			continue
		}
		d, err := matchOne(p, deps, name)
		chosen[d.Module] = err == nil
		for _, d := range deps {
			if origin := manifest.Origin(d.Git, d.Dir) + "/"; strings.HasPrefix(origin, manifest.Canonical(name)+"/") ||
				strings.HasPrefix(origin, manifest.Canonical("github.com/"+name)+"/") && strings.Contains(name, "/") {
				chosen[d.Module], err = true, nil
			}
		}
		if err != nil {
			return err
		}
	}
	in, err := a.relock(p, p.ManifestData, p.Lock, func(module string) bool { return len(names) == 0 || chosen[module] })
	if err != nil {
		return err
	}
	changed, err := a.printChanges(p, old, in)
	if err == nil && !changed {
		a.note("nothing to update: `agentpack outdated` shows releases beyond the constraints")
	}
	return err
}
