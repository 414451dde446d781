package render_test

import (
	"strings"
	"testing"

	"agentpack/render/harness/claude"
	"agentpack/render/harness/codex"
	"agentpack/render/layout"
)

func TestPluginLoadsNothingUnderAnySpelling(t *testing.T) {
	in := input(t, "", "default", map[string]files{"kit": {
		".claude-plugin/plugin.json": `{"name": "tools"}`, "skills/on/SKILL.md": skill("on", ""), "lib/settings.json": "",
		"Hooks/Hooks.json": "", ".MCP.json": "", "ſettings.json": "", "Commands/c.md": "", "agents/README.MD": "",
		"skills/odd/sKILL.md": "", ".github/mcp.json": "", ".github/lsp.json": "", "Output-Styles/loud.md": "",
	}})
	wantFiles(t, rendered(t, in, claude.Harness{}), "plugins/tools", ".claude-plugin/plugin.json", "lib/settings.json", "skills/on/SKILL.md")
}

func TestReferenceBringsBackNothingThatLoads(t *testing.T) {
	const body = "See ../../agents/ and ../../output-styles/loud.md and ../../bin/gh and ../../hooks/guide.md"
	in := input(t, "[modes.default]\ndisable = ['package-path:kit:agents']", "default", map[string]files{"kit": {
		"skills/a/SKILL.md": skill("a", body), "skills/odd/sKILL.md": "",
		"agents/off.md": "Off.", "output-styles/loud.md": "", "bin/gh": "", "hooks/guide.md": "",
	}})
	wantFiles(t, rendered(t, in, codex.Harness{}), "plugins/pack", "hooks/guide.md", "skills/a/SKILL.md")
}

func TestEntriesOfOneDirectoryKeepTheirOwnHooks(t *testing.T) {
	entry := func(name string) string {
		return `{"name": "` + name + `", "source": "./", "strict": false, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + name + `"}]}]}}`
	}
	in := input(t, "", "default", map[string]files{"github.com/ann/kit": {
		".claude-plugin/marketplace.json": `{"name": "m", "plugins": [` + entry("one") + "," + entry("two") + `]}`,
	}})
	if items := rendered(t, in, claude.Harness{}).Report.Items; len(items) != 2 {
		t.Errorf("got %d hooks, want 2", len(items))
	}
}

func TestPackageSelectorHidesTheRepositorysAgents(t *testing.T) {
	in := input(t, "[modes.default]\ndisable = ['package:.agents']", "default", map[string]files{".agents": {"skills/a/SKILL.md": skill("a", "")}})
	if data, _ := rendered(t, in, codex.Harness{}).Tree.Get(layout.LaunchFile).Read(); !strings.Contains(string(data), "package:.agents") {
		t.Errorf("Codex would find the skill by itself:\n%s", data)
	}
}

func TestClaudeGetsOnlyModelsThatItKnows(t *testing.T) {
	for written, want := range map[string]string{
		"opus": "opus", "sonnet[1m]": "sonnet[1m]", "claude-haiku-4-5": "claude-haiku-4-5", "us.anthropic.claude-opus-4-1": "us.anthropic.claude-opus-4-1",
		"Claude Sonnet 4": "sonnet", "anthropic/claude-opus-4": "opus", "claude-4.5-haiku": "haiku", "GPT-4.1": "", "fast": "",
	} {
		in := input(t, "", "default", map[string]files{"kit": {"commands/c.md": "---\nname: c\ndescription: C.\nmodel: " + written + "\n---\n"}})
		data, _ := rendered(t, in, claude.Harness{}).Tree.Get("plugins/pack/commands/c.md").Read()
		_, got, _ := strings.Cut(string(data), "model: ")
		if got, _, _ = strings.Cut(got, "\n"); got != want {
			t.Errorf("%q became %q, want %q", written, got, want)
		}
	}
}
