package hookexec

import (
	"encoding/json"
	"maps"

	"agentpack/lock/pack"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

// A job is one run of one handler.
type job struct {
	*layout.Hook
	payload []byte
}

func (c *call) plan(hooks []layout.Hook) (jobs []job) {
	e := c.event
	calls := e.Calls
	if calls == nil {
		calls = []hook.Call{{}}
	}
	for i := range hooks {
		h := &hooks[i]
		for _, tool := range calls {
			subject := tool.Tool
			if e.Name == pack.SessionStart {
				subject, _ = e.Fields["source"].(string)
			}
			if h.Event != e.Name || h.Type != pack.CommandHandler || subject != "" && !h.Matches(subject) {
				continue
			}
			fields := map[string]any{"hook_event_name": e.Name, "session_id": e.SessionID, "transcript_path": e.Transcript, "cwd": e.Cwd}
			maps.Copy(fields, e.Fields)
			if tool.Tool != "" {
				fields["tool_name"], fields["tool_input"] = tool.Tool, tool.Input
			}
			payload, _ := json.Marshal(fields)
			jobs = append(jobs, job{h, payload})
		}
	}
	return jobs
}
