// Package claude is Claude Code's machine side.
package claude

import (
	"errors"
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/claude"
)

// Host returns Claude Code.
func Host() *native.Host {
	return &native.Host{
		Keeps: keeps, Sees: sees, Check: check,

		Conversations: conversations(),

		Harness: claude.Harness{},
		Finds:   finds,
		Loads:   loads,
		Prepare: func(l *native.Launch) error {
			prepareHooks(l)
			return errors.Join(joinPreamble(l), hideSkills(l))
		},
		Headless: headless,
	}
}

func configDir(p native.Place) string { return p.Dir("CLAUDE_CONFIG_DIR", ".claude") }

func finds(p native.Place) []native.Location {
	return slices.Concat(
		p.InRepo(pack.Skill, ".claude/skills"),
		p.InRepo(pack.Command, ".claude/commands"),
		p.InRepo(pack.Agent, ".claude/agents"),
		p.InRepo(pack.Rule, ".claude/rules"),
		p.InRepo(pack.MCP, ".mcp.json"),
	)
}

func loads(p native.Place) []string {
	return append(p.Chain("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), filepath.Join(configDir(p), "CLAUDE.md"))
}
