// Package copilot is the GitHub Copilot CLI's machine side.
package copilot

import (
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/harness/copilot"
)

// Host returns the GitHub Copilot CLI.
func Host() *native.Host {
	return &native.Host{
		Sees: sees,

		Conversations: conversations(),

		Harness: copilot.Harness{},
		Finds:   finds,
		Loads:   loads,
		Prepare: prepare,
	}
}

func configDir(p native.Place) string { return p.Dir("COPILOT_HOME", ".copilot") }

func finds(p native.Place) []native.Location {
	return slices.Concat(
		p.InRepo(pack.Skill, ".github/skills", ".agents/skills", ".claude/skills"),
		p.InHome(pack.Skill, filepath.Join(configDir(p), "skills"), ".agents/skills"),
	)
}

func loads(p native.Place) []string {
	return append(p.Chain("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"), filepath.Join(configDir(p), "copilot-instructions.md"))
}

func prepare(l *native.Launch) error {
	l.WritePreamble(copilot.Preamble)
	if len(l.NewEvents) > 0 {
		l.Files.Put(copilot.UserPlugin+"/"+copilot.ManifestFile, harness.JSONFile(map[string]string{"name": "agentpack-user"}))
		l.Files.Put(copilot.UserPlugin+"/"+copilot.HooksFile, copilot.Dispatcher(l.NewEvents))
	}
	return nil
}
