package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/project"
	"agentpack/cmd/internal/tui"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"

	"golang.org/x/term"
)

// hasScreen reports whether the editor could take keys and draw.
func hasScreen() bool { return term.IsTerminal(0) && term.IsTerminal(1) }

func (a *app) editModes(args []string) error {
	if !hasScreen() {
		return errors.New("the mode editor needs a terminal; in a script, use `agentpack mode enable` and `agentpack mode disable`")
	}
	p, err := a.project()
	if err != nil {
		return err
	}
	in, err := p.Load(a.ctx, a.modeArg(args))
	if err != nil {
		return err
	}
	items := tui.PackageItems(in)
	var names []string
	for _, skill := range p.RepoSkills() {
		// Those in `.agents` came as a package, and one name is one selector.
		if skill.Path == filepath.Join(p.Root, pack.DotAgents, "skills") || slices.Contains(names, skill.Name) {
			continue
		}
		names = append(names, skill.Name)
		item := tui.NewItem(skill.Item(), skill.Target(), project.RepoPackage)
		item.Name = skill.Name
		items = append(items, item)
	}
	return tui.Run(tui.Input{
		File: p.Shown(p.File(manifest.FileName)), Data: p.ManifestData, Mode: in.Mode, Items: items,
		Save: p.Rewrite,
	})
}
