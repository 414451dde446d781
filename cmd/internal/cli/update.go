package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentpack/cmd/internal/change"
	"agentpack/cmd/internal/project"
	"agentpack/lock"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
	"agentpack/render"
)

func updateCommand() command {
	return command{
		name: "update", args: "[MODULE…]", summary: "move pins to the newest that their constraints allow",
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

// printChanges says how a new lock differs from the old, and reports whether it does.
func (a *app) printChanges(p *project.Project, old *lock.Lock, in render.Input) (changed bool, err error) {
	old = cmp.Or(old, &lock.Lock{})
	for _, was := range old.Packages {
		if in.Lock.Find(was.Module) == nil {
			changed = true
			a.printPackage("removed "+was.Module, nil)
		}
	}
	for _, pkg := range in.Packages {
		switch was, is := old.Find(pkg.Module), in.Lock.Find(pkg.Module); {
		case is == nil || pkg.Origin == "":
		case was == nil:
			changed = true
			a.printPackage("added "+is.Module+" at "+resolve.Label(*is), append(change.Contents(pkg), change.Runs(pkg)...))
		case was.Commit != is.Commit || was.NARHash != "" && (was.NARHash != is.NARHash || was.Entry != is.Entry):
			changed = true
			if err := a.printMove(p, was, is, pkg); err != nil {
				return changed, err
			}
		}
	}
	for _, is := range in.Lock.Servers {
		line := fmt.Sprintf("pinned %s at %s", is.Requested, is.Version)
		if i := slices.IndexFunc(old.Servers, func(was lock.Pin) bool { return was.Requested == is.Requested }); i >= 0 && old.Servers[i].Version != "" {
			line = fmt.Sprintf("updated %s: %s → %s", is.Requested, old.Servers[i].Version, is.Version)
		}
		if is.Version != "" && !slices.Contains(old.Servers, is) {
			changed = true
			a.printPackage(line, nil)
		}
	}
	return changed, nil
}

func (a *app) printMove(p *project.Project, was, is *lock.Package, now *pack.Package) (err error) {
	lines := []string{"its files are the same"}
	if was.NARHash != is.NARHash || was.Entry != is.Entry {
		if before := p.Resolver().Restore(a.ctx, *was); before == nil {
			lines = slices.Concat([]string{"its old commit cannot be fetched for comparison; it now holds"}, change.Contents(now), change.Runs(now))
		} else if lines, err = change.Diff(before, now); len(lines) == 0 {
			lines = []string{"its items are the same"}
		}
	}
	a.printPackage(fmt.Sprintf("updated %s: %s → %s", is.Module, resolve.Label(*was), resolve.LabelAfter(*was, *is)), lines)
	return err
}
