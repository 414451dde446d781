// Package claude is Claude Code's machine side.
package claude

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
	"agentpack/nix/store"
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

// loads follows Claude Code 2.1.358, which reads AGENTS.md in a project that has no
// CLAUDE.md, and whatever file one of these imports as @PATH.
func loads(p native.Place) []string {
	files := p.Chain("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
	if !slices.ContainsFunc(files, func(file string) bool { _, err := os.Stat(file); return err == nil }) {
		files = p.Chain("AGENTS.md")
	}
	files = append(files, filepath.Join(configDir(p), "CLAUDE.md"))
	for _, file := range files {
		data, _ := stamp.Read(file, store.MaxRead)
		for word := range strings.FieldsSeq(pack.Text(data)) {
			if path, ok := strings.CutPrefix(word, "@~/"); ok {
				files = append(files, filepath.Join(p.Home, path))
			} else if path, ok := strings.CutPrefix(word, "@"); ok {
				files = append(files, filepath.Join(filepath.Dir(file), path))
			}
		}
	}
	return files
}
