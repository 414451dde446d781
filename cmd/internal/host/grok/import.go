package grok

import (
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
)

// sees follows Grok 1.0.41, which loads Claude Code's and Cursor's files in a
// folder that the user trusts, and none elsewhere. It shows the model no
// subagent, and passes over hooks in Cursor's flat form.
func sees(p native.Place) []native.Source {
	if !trusts(p) {
		return nil
	}
	sources := []native.Source{native.ServerFile(".mcp.json")}
	for _, dir := range []string{".claude", ".cursor"} {
		sources = append(sources,
			native.Source{Path: dir + "/skills", Kind: pack.Skill},
			native.Source{Path: dir + "/commands", Kind: pack.Command, Ext: ".md", Flat: true},
			native.Source{Path: dir + "/rules", Kind: pack.Rule, Ext: ".md", Flat: true},
		)
	}
	return slices.Concat(
		native.In(p.Chain("."), sources...),
		native.In([]string{p.Root}, native.ClaudeSettings()),
		native.In([]string{p.Cwd}, native.ServerFile(".cursor/mcp.json")),
	)
}
