package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/project"
	"agentpack/lock"
	"agentpack/lock/manifest"

	"github.com/spf13/pflag"
)

func initCommand() command {
	return command{
		name: "init", summary: "start a manifest and a lock in this directory",
		about:   "The manifest serves this directory and all below it. To keep it out of a team's repository,\nrun init in the directory above.",
		example: "agentpack init\nagentpack add github.com/anthropics/skills/skills/canvas-design",
		setup: func(flags *pflag.FlagSet) runFunc {
			name := flags.String("name", "", "call the project `NAME` (default: the directory's name)")
			return func(a *app, _ []string) error { return a.initProject(*name) }
		},
	}
}

func (a *app) initProject(name string) error {
	place, err := native.At(".")
	if err != nil {
		return err
	}
	p := &project.Project{Place: place, Dir: place.Cwd, HasManifest: true}
	exists := func(file string) bool {
		_, err := os.Lstat(p.File(file))
		return err == nil
	}
	data := manifest.New(cmp.Or(name, filepath.Base(p.Dir)))
	m, err := p.Parse(data)
	if err != nil {
		return err
	}
	above, notFound := project.Find(".", project.Options{})
	err = p.Change(func() error {
		switch {
		case exists(manifest.FileName):
			return fmt.Errorf("%s is already here; add a package with `agentpack add`", manifest.FileName)
		case exists(lock.FileName):
			return p.Save(data, nil)
		}
		return p.Save(data, &lock.Lock{Meta: lock.Meta{Name: m.Name, Version: m.Version}})
	})
	if err != nil {
		return err
	}
	if notFound == nil && above.HasManifest {
		a.note("from here down, this takes the place of %s", above.Shown(above.File(manifest.FileName)))
	}
	a.note("wrote %s; next, `agentpack add` a package", manifest.FileName)
	return nil
}
