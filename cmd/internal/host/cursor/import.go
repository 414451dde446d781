package cursor

import (
	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness"
)

func keeps() []native.Source {
	return []native.Source{
		{Path: ".cursor/skills", Kind: pack.Skill},
		{Path: ".cursor/commands", Kind: pack.Command, Ext: ".md"},
		{Path: ".cursor/agents", Kind: pack.Agent, Ext: ".md", Flat: true, Translate: agent},
		{Path: ".cursor/rules", Kind: pack.Rule, Ext: ".mdc", Translate: rule},
		{Path: ".cursor/hooks.json", Read: native.ReadHookFile},
		native.ServerFile(".cursor/mcp.json"),
	}
}

// sees follows Cursor's documentation, by which it also loads other harnesses' files.
func sees(p native.Place) []native.Source {
	return native.In(p.Chain("."), append(keeps(),
		native.Source{Path: ".claude/skills", Kind: pack.Skill},
		native.Source{Path: ".codex/skills", Kind: pack.Skill},
		native.Source{Path: ".claude/commands", Kind: pack.Command, Ext: ".md"},
		native.Source{Path: ".claude/agents", Kind: pack.Agent, Ext: ".md", Flat: true},
		native.ClaudeSettings(),
	)...)
}

// agent takes out Cursor's name for a model, which another harness would fail
// on, and spells out readonly, which Claude Code would pass over.
func agent(o *native.Original) error {
	if o.Doc.Model != "" {
		o.Lose([]string{"model"})
		if err := o.Refield(harness.Fields(o.Doc, "model")); err != nil {
			return err
		}
	}
	if _, set := o.Doc.Get("readonly"); set && o.Doc.Tools != nil {
		return o.Set("tools", o.Doc.Tools)
	}
	return nil
}

// rule keeps a rule with no trigger for the user to bring in, as in Cursor.
func rule(o *native.Original) error {
	if description, _ := o.Doc.Get("description"); o.Doc.Always || len(o.Doc.Globs) > 0 || description != nil && description != "" {
		return nil
	}
	return o.Set("disable-model-invocation", true)
}
