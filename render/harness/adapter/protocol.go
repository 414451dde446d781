package adapter

import "agentpack/render/hook"

// Encode words an outcome as the Answer of shim.js. input is the rewritten
// arguments in the harness's names, or nil.
func Encode(o hook.Outcome, input map[string]any) hook.Reply {
	answer := map[string]any{}
	for key, text := range map[string]string{
		"decision": [...]string{hook.Ask: "ask", hook.Deny: "deny"}[o.Decision],
		"reason":   o.Reason, "context": o.Context, "message": o.Message,
	} {
		if text != "" {
			answer[key] = text
		}
	}
	if input != nil {
		answer["input"] = input
	}
	if o.Halt {
		answer["halt"] = true
	}
	return hook.JSONReply(answer)
}

// Respond gives a tool's result, which the scripts send as text, the shape that
// Claude Code has for that tool, as far as handlers read it.
func Respond(e *hook.Event) {
	text, ok := e.Fields["tool_response"].(string)
	if ok && len(e.Calls) > 0 && e.Calls[0].Tool == "Bash" {
		e.Ran("0", text)
	}
}
