package cli

import (
	"errors"

	"agentpack/cmd/internal/tui"
	"agentpack/lock/manifest"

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
	return tui.Run(tui.Input{
		File: p.Shown(p.File(manifest.FileName)), Data: p.ManifestData, Mode: in.Mode, Items: tui.Items(p, in),
		Save: p.Rewrite,
	})
}
