// Package copilot renders for the GitHub Copilot CLI: one --plugin-dir for each
// plugin, and directories of instructions. COPILOT_HOME stays the user's.
package copilot

import (
	"strings"

	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/launcher"
)

// Harness is the GitHub Copilot CLI.
type Harness struct{}

// UserPlugin, in a prepared directory, hands further events to hook-exec.
const UserPlugin = "user-hooks"

// EnvInstructions lists directories of instructions, with commas between them.
const EnvInstructions = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"

// ManifestFile names a plugin.
const ManifestFile = ".claude-plugin/plugin.json"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "copilot", Title: "Copilot", Program: "copilot", Tested: "1.0.102",
		Install:   "run `npm install -g @github/copilot`",
		Efforts:   map[string]string{"off": "none"},
		UserHooks: ".copilot/hooks.json",
	}
}

// Render implements harness.Harness.
func (Harness) Render(b *harness.Build) {
	for it := range b.Each(pack.Skill) {
		b.AddSkill(it, harness.SkillDir(it, it.Name))
		it.Deliver(harness.Native)
	}
	for it := range b.Each(pack.Command) {
		it.Deliver(harness.Converted, "as the skill "+b.AddAsSkill(it).Name)
	}
	for it := range b.Each(pack.Agent) {
		agent(b, it)
	}
	b.RulesAsSkills()
	languageServers(b)
	b.ShimEach(route)
	b.Out.Put(b.Loose().Dir+"/"+HooksFile, Dispatcher(b.Dispatch()))
	b.WritePreamble(Preamble)

	l := &b.Launch
	for _, p := range b.Plugins {
		b.WriteJSON(p.Dir+"/"+ManifestFile, map[string]string{"name": p.Name})
		l.Args("--plugin-dir=" + launcher.Dir(p.Dir))
	}
	servers(b)
	l.ArgsIf(launcher.Prepared(UserPlugin), "--plugin-dir="+launcher.State(UserPlugin))
	b.OnePreamble(func(cond launcher.Cond, dir launcher.Word) {
		l.ExportIf(cond, EnvInstructions, `"${`+EnvInstructions+`:+$`+EnvInstructions+`,}"`+dir)
	})
	l.ArgsIf(launcher.Set(launcher.Model), "--model="+launcher.Model)
	l.ArgsIf(launcher.Set(launcher.Effort), "--reasoning-effort="+launcher.Effort)
	l.ArgsIf(launcher.Yolo, "--allow-all")
}

// Preamble returns a directory of instructions that holds text.
func Preamble(text string) *store.Node {
	return store.NewDir(map[string]*store.Node{"preamble.instructions.md": store.Bytes(store.File, pack.Markdown(nil, text))})
}

// agent leaves out the model, which Copilot sends to the provider as it is written.
func agent(b *harness.Build, it *harness.Item) {
	grant := harness.GrantOf(it.Doc, tools())
	fields := harness.AgentHeader(it, grant.Lost)
	for _, tool := range grant.MCP {
		server, name, one := strings.Cut(tool, "__")
		if !one {
			name = "*"
		}
		grant.Tools = append(grant.Tools, server+"/"+name)
	}
	if grant.Limited {
		fields = append(fields, harness.List("tools", grant.Tools))
	}
	b.Write(it.Plugin.Dir+"/agents/"+it.Name+".md", pack.Markdown(fields, b.Body(it, "")))
	it.Deliver(harness.Converted)
}

// servers uses a flag, since a plugin's servers start in the plugin's directory.
func servers(b *harness.Build) {
	for it := range b.Each(pack.MCP) {
		entry, _ := b.ServerEntry(it, "url", true)
		if entry["url"] != nil {
			entry["type"] = it.Server.Type
		}
		file := "mcp/" + it.Name + ".json"
		b.WriteJSON(file, map[string]any{"mcpServers": map[string]any{it.Name: entry}})
		b.Launch.ArgsIf(launcher.HasServer(it.Name), "--additional-mcp-config=@"+launcher.Dir(file))
	}
}

func languageServers(b *harness.Build) {
	entries := map[string]any{}
	for it := range b.Each(pack.LSP) {
		entry := b.Stdio(it).Entry()
		entry["fileExtensions"] = it.LSP.Languages
		entries[it.Name] = entry
		it.Deliver(harness.Native)
	}
	if len(entries) > 0 {
		b.WriteJSON(b.Loose().Dir+"/.lsp.json", map[string]any{"lspServers": entries})
	}
}
