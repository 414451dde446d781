package hookexec

import (
	"cmp"
	"encoding/json"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/hook"
)

func (j job) answer(res hook.Reply) (o hook.Outcome) {
	if res.Status == 2 {
		return hook.Outcome{Decision: hook.Deny, Reason: strings.TrimSpace(res.Stderr)}
	} else if res.Status != 0 {
		return o
	}
	var a struct {
		Decision, Reason, SystemMessage string
		HookSpecificOutput              struct {
			PermissionDecision, PermissionDecisionReason, AdditionalContext string
			UpdatedInput                                                    map[string]any
		}
	}
	if json.Unmarshal([]byte(res.Stdout), &a) != nil {
		if j.Event == pack.SessionStart || j.Event == pack.UserPromptSubmit {
			o.Context = strings.TrimSpace(res.Stdout)
		}
		return o
	}
	s := a.HookSpecificOutput
	words := map[string]hook.Decision{"allow": hook.Allow, "ask": hook.Ask, "deny": hook.Deny, "block": hook.Deny}
	return hook.Outcome{
		Decision: max(words[a.Decision], words[s.PermissionDecision]), Reason: cmp.Or(s.PermissionDecisionReason, a.Reason),
		Input: s.UpdatedInput, Context: s.AdditionalContext, Message: a.SystemMessage,
	}
}

func merge(answers []hook.Outcome) (o hook.Outcome) {
	for _, a := range answers {
		if a.Decision > o.Decision {
			o.Decision, o.Reason = a.Decision, a.Reason
		}
		if a.Input != nil {
			o.Input = a.Input
		}
		o.Context, o.Message = join(o.Context, a.Context), join(o.Message, a.Message)
	}
	return o
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
