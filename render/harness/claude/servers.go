package claude

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/launcher"
)

// servers uses --mcp-config, since a plugin's servers get longer names, and one
// file for each, so that the launcher can leave out one that lacks a secret.
func servers(b *harness.Build) {
	for it := range b.Each(pack.MCP) {
		var entry map[string]any
		if s := it.Server; s.Remote() {
			entry = map[string]any{"type": s.Type, "url": s.URL}
			if len(s.Headers) > 0 {
				entry["headers"] = s.Headers
			}
		} else {
			entry = stdio(b.Stdio(it))
		}
		file := "mcp/" + it.Name + ".json"
		b.WriteJSON(file, map[string]any{"mcpServers": map[string]any{it.Name: entry}})
		b.Launch.ArgsIf(launcher.HasServer(it.Name), "--mcp-config="+launcher.Dir(file))
		it.Deliver(harness.Native)
	}
}

func stdio(p harness.Program) map[string]any {
	entry := map[string]any{"command": p.Command, "args": append([]string{}, p.Args...)}
	if len(p.Env) > 0 {
		entry["env"] = p.Env
	}
	return entry
}
