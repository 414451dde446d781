// Package grok is the Grok CLI's machine side.
package grok

import (
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"

	"github.com/pelletier/go-toml/v2"
)

// Host returns the Grok CLI.
func Host() *native.Host {
	return &native.Host{
		Conversations: conversations(),

		Harness:  relay{},
		Finds:    finds,
		Trusts:   trusts,
		Loads:    loads,
		Prepare:  prepare,
		Headless: headless,
		Sees:     sees, Check: check,
	}
}

func configDir(p native.Place) string { return p.Dir("GROK_HOME", ".grok") }

func trusts(p native.Place) bool {
	var store struct {
		Folders map[string]struct{ Trusted bool }
	}
	data, _ := p.Watch.ReadFile(configDir(p) + "/trusted_folders.toml")
	_ = toml.Unmarshal(data, &store) // what Grok cannot read trusts nothing
	// Grok 1.0.41 does not ask about the home directory itself.
	return p.Watch.Getenv("GROK_FOLDER_TRUST") == "0" || p.Cwd == p.Home ||
		store.Folders[p.Cwd].Trusted || store.Folders[p.Root].Trusted || store.Folders[p.MainCheckout()].Trusted
}

// finds has no agents, which Grok never shows the model, and no servers: the
// profile's take the place of any with their names.
func finds(p native.Place) []native.Location {
	own := configDir(p)
	return slices.Concat(
		p.InRepo(pack.Skill, ".grok/skills", ".agents/skills", ".claude/skills", ".cursor/skills"),
		p.InHome(pack.Skill, own+"/skills", ".agents/skills", ".claude/skills", ".cursor/skills"),
		p.InRepo(pack.Command, ".grok/commands", ".agents/commands", ".claude/commands"),
		p.InHome(pack.Command, own+"/commands", ".agents/commands", ".claude/commands"),
		p.InRepo(pack.Rule, ".grok/rules", ".claude/rules"),
	)
}

func loads(p native.Place) []string {
	return append(
		p.Chain("AGENTS.md", "AGENT.md", "Agents.md", "CLAUDE.md", "Claude.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/CLAUDE.local.md"),
		filepath.Join(configDir(p), "AGENTS.md"), filepath.Join(p.Home, ".claude/CLAUDE.md"))
}

func headless(tools bool) []string {
	allowed := "todo_write" // an empty list means every tool
	if tools {
		allowed = "read_file,grep,list_dir"
	}
	return []string{"--tools=" + allowed, "--disallowed-tools=search_tool,use_tool", "--verbatim", "--prompt-file=/dev/stdin"}
}
