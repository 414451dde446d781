package opencode

import (
	"path"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/harness/adapter"
	"agentpack/render/hook"
)

func route(h *pack.Hook) (event, lost string) {
	switch event, _ = adapter.Route(pack.Notification)(h); event {
	case pack.Notification:
		lost = "only for permission prompts"
	case pack.Stop, pack.SubagentStop:
		lost = "with no transcript to read"
	case pack.PreCompact:
		lost = "cannot block"
	}
	return event, lost
}

func tools() hook.Tools {
	file := map[string]string{"filePath": "file_path", "oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"}
	return hook.Tools{
		{Native: "bash", Claude: "Bash"},
		{Native: "read", Claude: "Read", Args: file},
		{Native: "write", Claude: "Write", Args: file},
		{Native: "edit", Claude: "Edit", Args: file},
		{Native: "grep", Claude: "Grep", Args: map[string]string{"include": "glob"}},
		{Native: "glob", Claude: "Glob"},
		{Native: "webfetch", Claude: "WebFetch"},
		{Native: "websearch", Claude: "WebSearch"},
		{Native: "task", Claude: "Agent"},
		{Native: "skill", Claude: "Skill", Args: map[string]string{"name": "skill"}},
		{Native: "todowrite", Claude: "TodoWrite"},
		{Native: "question", Claude: "AskUserQuestion"},
		{Native: "lsp", Claude: "LSP"},
	}
}

// patchTool replaces edit and write for some models.
const patchTool = "apply_patch"

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	e, err := hook.DecodeStandard(event, payload)
	if err != nil || e.Calls == nil {
		return e, err
	}
	servers, _ := e.Fields["servers"].([]any)
	delete(e.Fields, "servers")
	if e.Native.Tool == patchTool {
		e.Calls = hook.Patch(e.Native.Text("patchText"))
	} else if e.Calls[0] = tools().ToClaude(e.Native); e.Calls[0].Tool == e.Native.Tool {
		e.Calls[0].Tool = mcpName(e.Native.Tool, servers)
	}
	if dir := e.Native.Text("workdir"); e.Native.Tool == "bash" && path.IsAbs(dir) {
		e.Cwd = dir
	} else if e.Native.Tool == "bash" {
		e.Cwd = path.Join(e.Cwd, dir)
	}
	adapter.Respond(e)
	return e, nil
}

// mcpName turns SERVER_TOOL into Claude Code's spelling. The longest name that fits wins.
func mcpName(tool string, servers []any) string {
	name, longest := tool, 0
	for _, server := range servers {
		server, _ := server.(string)
		if rest, ok := strings.CutPrefix(tool, server+"_"); ok && len(server) > longest {
			name, longest = "mcp__"+server+"__"+rest, len(server)
		}
	}
	return name
}

// Encode implements hook.Protocol. A plugin has no way to ask the user.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	if e.Native.Tool == patchTool && o.Input != nil {
		if patch, ok := hook.Repatch(e.Native.Text("patchText"), o.Input); ok {
			o.Input = map[string]any{"patchText": patch}
		} else {
			o = o.WithoutRewrite()
		}
	}
	return adapter.Encode(o.WithoutAsk(), tools().FromClaude(e.Native.Tool, o.Input))
}
