// Package agy is the Antigravity CLI's machine side.
package agy

import (
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/agy"
)

// Host returns the Antigravity CLI.
func Host() *native.Host {
	return &native.Host{
		Conversations: conversations(),

		Harness: agy.Harness{},
		Finds:   finds,
		Loads:   loads,
		Prepare: prepare,
		// Plan mode reads and never writes; no mode has no tools. It reads standard input only without -p.
		Headless: func(bool) []string {
			return []string{"--add-dir", ".", "--mode", "plan"}
		},
	}
}

// finds leaves out .agents/rules, since Antigravity drops a rule that names no trigger.
func finds(p native.Place) []native.Location {
	return slices.Concat(
		p.InRepo(pack.Skill, ".agents/skills"), p.InHome(pack.Skill, ".gemini/config/skills"),
		p.InRepo(pack.Agent, ".agents/agents"), p.InHome(pack.Agent, ".gemini/config/agents"),
		p.InRepo(pack.MCP, ".agents/mcp_config.json"), p.InHome(pack.MCP, ".gemini/config/mcp_config.json"),
	)
}

func loads(p native.Place) []string {
	return append(p.Chain("AGENTS.md", "GEMINI.md"), filepath.Join(p.Home, ".gemini/AGENTS.md"), filepath.Join(p.Home, ".gemini/GEMINI.md"))
}

func prepare(l *native.Launch) error {
	l.WritePreamble(agy.Preamble)
	if len(l.NewEvents) > 0 {
		l.Files.Put(agy.UserDir+"/"+agy.HooksFile, agy.Dispatcher("agentpack-user", l.NewEvents))
	}
	return nil
}
