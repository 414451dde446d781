package mock

import (
	"regexp"
	"strings"
)

const pathKeys = "file_path filePath path target_file"

// tool finds the first of the space-separated names that is offered.
func (r *request) tool(names string) (tool, bool) {
	for name := range strings.FieldsSeq(names) {
		for _, t := range r.tools {
			if t.name == name {
				return t, true
			}
		}
	}
	return tool{}, false
}

func (r *request) toolNames() []string {
	var names []string
	for _, t := range r.tools {
		names = append(names, t.name)
	}
	return names
}

// call fills in the first of the named tools that is offered. Each key of args
// lists the names that harnesses give one argument; the tool's schema picks.
func (r *request) call(names string, args object) (reply, bool) {
	t, ok := r.tool(names)
	input := object{}
	for keys, value := range args {
		for key := range strings.FieldsSeq(keys) {
			if at[any](t.schema, "properties", key) != nil {
				input[key] = value
				break
			}
		}
	}
	for _, key := range at[[]any](t.schema, "required") {
		if key := key.(string); input[key] == nil && at[string](t.schema, "properties", key, "type") == "string" {
			input[key] = "mock"
		}
	}
	return reply{name: t.name, namespace: t.namespace, input: input}, ok
}

// code calls a tool from Codex's code mode, where the model writes JavaScript.
func (r *request) code(name string, input any) (reply, bool) {
	t, ok := r.tool("exec")
	script := "const r = await tools." + name + "(" + encode(input) + "); text(r?.output ?? r)"
	return reply{name: t.name, namespace: t.namespace, input: `// @exec: {"yield_time_ms": 120000}` + "\n" + script}, ok
}

func (r *request) shell(command string) (reply, bool) {
	if call, ok := r.call("Bash bash run_terminal_command exec_command", object{"command cmd": command}); ok {
		return call, true
	}
	return r.code("exec_command", object{"cmd": command, "yield_time_ms": 30000})
}

func (r *request) read(path string) (reply, bool) {
	if call, ok := r.call("Read read view read_file", object{pathKeys: path}); ok {
		return call, true
	}
	return r.shell("cat " + quote(path))
}

func (r *request) patch(body string) (reply, bool) {
	text := "*** Begin Patch\n" + body + "*** End Patch"
	t, ok := r.tool("apply_patch")
	switch {
	case !ok:
		return r.code("apply_patch", text)
	case t.schema == nil:
		return reply{name: t.name, namespace: t.namespace, input: text}, true
	}
	return r.call(t.name, object{"patchText input": text})
}

func (r *request) mcp(server, name string) (reply, bool) {
	spelling := regexp.MustCompile(`(^|_)` + regexp.QuoteMeta(server) + `(__|_|-)` + regexp.QuoteMeta(name) + `$`)
	for _, t := range r.tools {
		if spelling.MatchString(t.name) {
			return r.call(t.name, nil)
		}
	}
	// Grok 1.0, Codex 0.177 and Claude Code 2.1 do not list MCP tools until the model searches for them.
	if call, ok := r.call("use_tool", object{"tool_name": server + "__" + name, "tool_input": object{}}); ok {
		return call, true
	}
	full := "mcp__" + server + "__" + name
	if call, ok := r.code(strings.ReplaceAll(full, "-", "_"), object{}); ok {
		return call, true
	}
	_, deferred := r.tool("ToolSearch")
	return reply{name: full, input: object{}}, deferred
}
