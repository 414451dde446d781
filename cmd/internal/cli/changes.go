package cli

import (
	"cmp"
	"fmt"
	"slices"

	"agentpack/cmd/internal/change"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/project"
	"agentpack/lock"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
	"agentpack/render"
)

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

func (a *app) printPackage(title string, lines []string) {
	fmt.Fprintln(a.stdout, plain.Line(title))
	for _, line := range lines {
		fmt.Fprintln(a.stdout, " ", plain.Line(line))
	}
}
