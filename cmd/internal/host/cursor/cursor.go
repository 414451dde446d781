// Package cursor is the Cursor CLI's machine side.
package cursor

import (
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/cursor"
)

// Host returns the Cursor CLI.
func Host() *native.Host {
	return &native.Host{
		Keeps: keeps, Sees: sees,

		Conversations: conversations(),

		Harness: cursor.Harness{},
		Finds:   finds,
		Loads:   func(p native.Place) []string { return p.Chain("AGENTS.md", "CLAUDE.md") },
		Prepare: func(l *native.Launch) error {
			l.WritePreamble(cursor.Preamble)
			return nil
		},
		// Ask mode reads and never writes; no mode has no tools.
		Headless: func(bool) []string {
			return []string{"--print", "--mode", "ask", "--output-format", "text"}
		},
	}
}

func finds(p native.Place) []native.Location {
	skills := []string{".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"}
	agents := []string{".cursor/agents", ".claude/agents", ".codex/agents"}
	return slices.Concat(
		p.InRepo(pack.Skill, skills...), p.InHome(pack.Skill, skills...),
		p.InRepo(pack.Agent, agents...), p.InHome(pack.Agent, agents...),
		p.InRepo(pack.Command, ".cursor/commands", ".claude/commands"), p.InHome(pack.Command, ".cursor/commands"),
		p.InRepo(pack.Rule, ".cursor/rules"),
		p.InRepo(pack.MCP, ".cursor/mcp.json"), p.InHome(pack.MCP, ".cursor/mcp.json"),
	)
}
