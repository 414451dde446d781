package codex

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/launcher"
	"agentpack/render/layout"
)

type group struct{ matcher, script string }

// hooks registers the dispatcher and the hook that prints the preamble. Unlike
// developer_instructions, a hook leaves the user's text alone and has no size limit.
func hooks(b *harness.Build) {
	preamble := `[ -z "$` + layout.EnvPreamble + `" ] || cat "$` + layout.EnvPreamble + `"`
	if b.SelfLocates = true; b.Locate {
		preamble += `; [ "$` + layout.EnvPreamble + `" != "$` + layout.EnvDir + "/" + layout.PreambleFile + `" ] || printf "` +
			strings.ReplaceAll(layout.Location, "\n", `\n`) + `" "$` + layout.EnvDir + `"`
	}
	// A resumed thread has the text already.
	events := map[string][]group{pack.SessionStart: {{"startup|clear|compact", preamble}}}
	for _, d := range b.Dispatch() {
		events[d.Event] = append(events[d.Event], group{"", d.Command})
	}

	// Codex skips a hook that it has not been told to trust. hooks.state trusts
	// exactly these, and writes nothing. Its keys and hash are an internal format.
	state := map[string]any{}
	for _, event := range slices.Sorted(maps.Keys(events)) {
		var groups []any
		for i, g := range events[event] {
			handler := map[string]any{"type": "command", "command": "sh -c " + string(launcher.Text(g.script)), "async": false, "timeout": 600}
			if event == pack.SessionStart {
				handler["additionalContextLimit"] = 0 // else cut to about 10 KB
			}
			entry := map[string]any{"hooks": []any{handler}}
			if g.matcher != "" {
				entry["matcher"] = g.matcher
			}
			groups = append(groups, maps.Clone(entry))
			entry["event_name"] = snake(event)
			state[fmt.Sprintf("/<session-flags>/config.toml:%s:%d:0", snake(event), i)] = map[string]any{
				"trusted_hash": fmt.Sprintf("sha256:%x", sha256.Sum256(harness.JSON(entry, ""))),
			}
		}
		set(b, launcher.Always, "hooks."+event, groups)
	}
	set(b, launcher.Always, "hooks.state", state)
}

func snake(event string) string {
	var b strings.Builder
	for i, r := range event {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	e, err := hook.DecodeStandard(event, payload)
	if err == nil && e.Native.Tool == "apply_patch" {
		patch, _ := e.Native.Input["command"].(string)
		e.Calls = hook.Patch(patch)
	}
	return e, err
}

// Encode implements hook.Protocol. Codex 0.177 runs a call that a hook answers with "ask".
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	return hook.JSONReply(hook.Standard(e.Name, o.WithoutAsk()))
}
