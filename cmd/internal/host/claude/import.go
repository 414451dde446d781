package claude

import (
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
)

func keeps() []native.Source { return append(everywhere(), native.ClaudeSettings()) }

// everywhere returns what Claude Code 2.1.358 loads from each directory up to the repository's root.
func everywhere() []native.Source {
	return []native.Source{
		{Path: ".claude/skills", Kind: pack.Skill, Flat: true},
		{Path: ".claude/commands", Kind: pack.Command, Ext: ".md"},
		{Path: ".claude/agents", Kind: pack.Agent, Ext: ".md"},
		{Path: ".claude/rules", Kind: pack.Rule, Ext: ".md", Translate: rule},
		native.ServerFile(".mcp.json"),
	}
}

// sees has the settings of the working directory alone.
func sees(p native.Place) []native.Source {
	return append(native.In(p.Chain("."), everywhere()...), native.In([]string{p.Cwd}, native.ClaudeSettings())...)
}

// rule says outright that a rule without paths is always on. A .mdc file is Cursor's.
func rule(o *native.Original) error {
	if paths, _ := o.Doc.Get("paths"); len(native.List(paths)) > 0 && len(o.Doc.Globs) > 0 || strings.HasSuffix(o.File, ".mdc") {
		return nil
	}
	return o.Set("alwaysApply", true, "paths", "globs")
}
