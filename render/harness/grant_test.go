package harness

import (
	"slices"
	"strings"
	"testing"

	"agentpack/lock/pack"
	"agentpack/render/hook"
	_ "agentpack/testscripts/seeded"

	"pgregory.net/rapid"
)

func TestGrantNeverWidens(t *testing.T) {
	table := hook.Tools{{Native: "sh", Claude: "Bash"}, {Native: "view", Claude: "Read"}, {Native: "edit", Claude: "Edit"}, {Native: "edit", Claude: "Write"}}
	lists := rapid.SliceOf(rapid.SampledFrom([]string{"Bash", "Bash(git *)", "Read", "Edit", "Write", "Other", "mcp__a", "mcp__a__x", "mcp__ab"}))
	rapid.Check(t, func(t *rapid.T) {
		doc := &pack.Doc{Tools: append([]string{}, lists.Draw(t, "allowed")...), DeniedTools: lists.Draw(t, "denied")}
		g := GrantOf(doc, table)
		for _, row := range table {
			denied := slices.ContainsFunc(doc.DeniedTools, func(tool string) bool { return strings.HasPrefix(tool, row.Claude) })
			if denied && slices.Contains(g.Tools, row.Native) {
				t.Fatalf("%s is denied, yet the grant is %v", row.Claude, g.Tools)
			}
		}
		for native, claude := range map[string]string{"sh": "Bash", "view": "Read"} {
			allowed := slices.Contains(doc.Tools, claude)
			if has := slices.Contains(g.Tools, native); has && !allowed || !has && allowed && len(doc.DeniedTools) == 0 {
				t.Fatalf("%s allowed: %v, yet the grant is %v", claude, allowed, g.Tools)
			}
		}
		if slices.Contains(g.MCP, "a") && slices.Contains(doc.DeniedTools, "mcp__a__x") || slices.Contains(g.MCP, "a__x") && slices.Contains(doc.DeniedTools, "mcp__a") {
			t.Fatalf("the grant %v holds a denied tool", g.MCP)
		}
	})
}

func FuzzPlainGlobs(f *testing.F) {
	for _, seed := range []string{"**/*.{ts,tsx}", "{a,{b,c}}/{d,e}", "a,b\n}{", strings.Repeat("{a,b}", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, glob string) {
		globs := PlainGlobs(&pack.Doc{Globs: []string{glob}})
		if len(globs) == 0 || strings.ContainsAny(strings.Join(globs, ""), ",\r\n") {
			t.Fatalf("%q gives %q", glob, globs)
		}
	})
}
