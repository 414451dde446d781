package claude

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
)

// HooksFile is where a plugin has its hooks.
const HooksFile = "hooks/hooks.json"

func hooks(b *harness.Build) {
	for it := range b.Each(pack.HookDef) {
		b.Shim(it, it.Hook.Event)
		it.Deliver(harness.Emulated)
	}
	b.WriteJSON(b.Loose().Dir+"/"+HooksFile, Dispatcher(b.Dispatch()))
}

// Dispatcher returns the hooks file that hands events to hook-exec.
func Dispatcher(events []harness.Dispatch) map[string]any {
	groups := map[string]any{}
	for _, d := range events {
		groups[d.Event] = []any{map[string]any{"hooks": []any{map[string]any{"type": "command", "command": d.Command}}}}
	}
	return map[string]any{"hooks": groups}
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	return hook.DecodeStandard(event, payload)
}

// Encode implements hook.Protocol.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	return hook.JSONReply(hook.Standard(e.Name, o))
}
