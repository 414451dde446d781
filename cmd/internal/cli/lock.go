package cli

import (
	"fmt"
	"slices"

	"agentpack/cmd/internal/project"
	"agentpack/lock"

	"github.com/spf13/pflag"
)

func lockCommand() command {
	return command{
		name: "lock", summary: "pin what the manifest asks for",
		about: "A pin moves only if its constraint has changed. A lock of the original agentpack is taken over\n" +
			"with its commits. With --locked it only checks.",
		example: "agentpack lock\nagentpack lock --locked",
		setup: func(flags *pflag.FlagSet) runFunc {
			update := flags.Bool("update", false, "move every pin, as the update command does")
			return func(a *app, _ []string) error {
				p, err := a.project()
				if err != nil {
					return err
				}
				return p.Change(func() error { return a.lock(p, *update) })
			}
		},
	}
}

func (a *app) lock(p *project.Project, update bool) error {
	data, old, notes, err := p.ReadAny()
	if err != nil {
		return err
	}
	takenOver := old != p.Lock
	p.AskAgain = !p.Locked
	in, err := p.Relock(a.ctx, data, old, func(string) bool { return update })
	if err != nil {
		return err
	}
	for _, note := range notes {
		a.note("%s", note)
	}
	if takenOver {
		kept := slices.DeleteFunc(slices.Clone(old.Packages), func(was lock.Package) bool {
			is := in.Lock.Find(was.Module)
			return is == nil || is.Commit != was.Commit
		})
		fmt.Fprintf(a.stdout, "took over %s, keeping %d of %d commits\n", lock.FileName, len(kept), len(old.Packages))
	}
	changes, err := p.Changes(a.ctx, old, in)
	if a.printChanges(changes...); err == nil && len(changes) == 0 && !takenOver {
		a.note("%s is up to date", lock.FileName)
	}
	return err
}
