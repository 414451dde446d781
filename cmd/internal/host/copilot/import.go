package copilot

import (
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
)

// sees follows Copilot 1.0.102, which loads Claude Code's files, and those that
// run programs only in a folder that the user trusts.
func sees(p native.Place) []native.Source {
	sources := native.In(p.Chain("."),
		native.Source{Path: ".claude/skills", Kind: pack.Skill},
		native.Source{Path: ".claude/commands", Kind: pack.Command, Ext: ".md", Flat: true},
		native.Source{Path: ".claude/agents", Kind: pack.Agent, Ext: ".md"},
		native.Source{Path: ".claude/rules", Kind: pack.Rule, Ext: ".md"},
	)
	var config struct{ TrustedFolders []string }
	data, _ := p.Watch.ReadFile(configDir(p) + "/config.json")
	_ = pack.DecodeJSON(data, &config) // what Copilot cannot read trusts nothing
	if slices.ContainsFunc(config.TrustedFolders, p.Within) || p.Watch.Getenv("COPILOT_ALLOW_ALL") == "true" {
		sources = slices.Concat(sources, native.In(p.Chain("."), native.ServerFile(".mcp.json")), native.In([]string{p.Root}, native.ClaudeSettings()))
	}
	return sources
}
