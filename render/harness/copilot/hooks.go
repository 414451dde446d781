package copilot

import (
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/hook"
)

// HooksFile is where a plugin has its hooks.
const HooksFile = "hooks/hooks.json"

func tools() hook.Tools {
	return hook.Tools{
		{Native: "Bash", Claude: "Bash"},
		{Native: "Read", Claude: "Read", Args: map[string]string{"path": "file_path"}},
		{Native: "Write", Claude: "Write", Args: map[string]string{"path": "file_path", "file_text": "content"}},
		{Native: "Edit", Claude: "Edit", Args: map[string]string{"path": "file_path", "old_str": "old_string", "new_str": "new_string"}},
		{Native: "Grep", Claude: "Grep", Args: map[string]string{"paths": "path"}},
	}
}

func route(h *pack.Hook) (event, lost string) {
	switch h.Event {
	case pack.SessionStart, pack.SessionEnd, pack.UserPromptSubmit, pack.PreToolUse, pack.PermissionRequest, pack.PostToolUse,
		pack.PostToolUseFailure, pack.Stop, pack.SubagentStart, pack.SubagentStop, pack.PreCompact, pack.Notification:
		return h.Event, ""
	}
	return "", ""
}

// Dispatcher returns the hooks file that hands events to hook-exec.
func Dispatcher(events []harness.Dispatch) *store.Node {
	return harness.JSONFile(map[string]any{"hooks": harness.HookGroups(events, func(d harness.Dispatch) string { return d.Command })})
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	e, err := hook.DecodeStandard(event, payload)
	if err == nil && e.Calls != nil {
		e.Calls[0] = tools().ToClaude(e.Native)
	}
	return e, err
}

// Encode implements hook.Protocol.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	if o.Input != nil {
		o.Input = tools().FromClaude(e.Native.Tool, o.Input)
	}
	out := hook.Standard(e.Name, o)
	if o.Context != "" {
		out["additionalContext"] = o.Context
	}
	return hook.JSONReply(out)
}
