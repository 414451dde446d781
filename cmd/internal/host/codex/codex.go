// Package codex is Codex's machine side.
package codex

import (
	"path/filepath"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/codex"
)

// Host returns Codex.
func Host() *native.Host {
	return &native.Host{
		Keeps: keeps, Sees: sees, Check: check,

		Conversations: conversations(),

		Harness:  codex.Harness{},
		Finds:    finds,
		Loads:    loads,
		Prepare:  prepare,
		Headless: headless,
		Complete: complete,
	}
}

func configDir(p native.Place) string { return p.Dir("CODEX_HOME", ".codex") }

func finds(p native.Place) []native.Location {
	personal := native.Location{Kind: pack.Skill, Path: filepath.Join(p.Home, ".agents/skills"), Personal: true}
	return append(p.InRepo(pack.Skill, ".agents/skills", ".codex/skills"), personal)
}

func loads(p native.Place) []string {
	return append(p.Chain("AGENTS.md"), filepath.Join(configDir(p), "AGENTS.md"))
}
