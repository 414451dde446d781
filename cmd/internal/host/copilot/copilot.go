// Package copilot is the GitHub Copilot CLI's machine side.
package copilot

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
	"agentpack/render/harness/copilot"
	"agentpack/render/hook"
)

// Host returns the GitHub Copilot CLI.
func Host() *native.Host {
	return &native.Host{
		Sees: sees, Check: check,

		Conversations: conversations(),

		Harness:  copilot.Harness{},
		Finds:    finds,
		Loads:    loads,
		Prepare:  prepare,
		Headless: headless,
		Complete: complete,
	}
}

func configDir(p native.Place) string { return p.Dir("COPILOT_HOME", ".copilot") }

// finds has no servers: one of ours takes the place of any with its name.
func finds(p native.Place) []native.Location {
	return slices.Concat(
		p.InRepo(pack.Skill, ".github/skills", ".agents/skills", ".claude/skills"),
		p.InHome(pack.Skill, configDir(p)+"/skills", ".agents/skills"),
		p.InRepo(pack.Command, ".claude/commands"),
		p.InRepo(pack.Agent, ".github/agents", ".claude/agents"),
		p.InHome(pack.Agent, configDir(p)+"/agents"),
	)
}

func loads(p native.Place) []string {
	return append(p.Chain("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"), filepath.Join(configDir(p), "copilot-instructions.md"))
}

func headless(tools bool) []string {
	available := "none" // which is no tool's name
	if tools {
		available = "view,grep,rg,glob"
	}
	return []string{"--silent", "--no-custom-instructions", "--disable-builtin-mcps", "--available-tools=" + available}
}

// complete gives a judge its model server back, and tells from the MCP servers'
// names where one ends in SERVER-TOOL.
func complete(e *hook.Event, dir string) {
	for _, name := range copilot.Provider() {
		if value := os.Getenv(copilot.KeptPrefix + name); value != "" {
			_ = os.Setenv(name, value) // it fails only on what no environment can hold
		}
	}
	if !strings.Contains(e.Native.Tool, "-") {
		return
	}
	config, _ := native.ReadConfig(dir) // what cannot be read names no server
	place := native.Place{Home: home.User()}
	for _, file := range []string{filepath.Join(configDir(place), "mcp-config.json"), filepath.Join(e.Cwd, ".mcp.json")} {
		data, _ := stamp.Read(file, stamp.MaxConfig)
		own, _, _ := pack.ReadServers(data)
		config.Servers = slices.AppendSeq(config.Servers, maps.Keys(own))
	}
	e.Calls[0].Tool = copilot.MCPName(e.Native.Tool, config.Servers)
}
