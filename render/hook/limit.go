package hook

import (
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/shell"
)

// A Limit is a subagent's tool lists, for hook-exec to enforce where the harness has none.
type Limit struct {
	Tools  []string `json:"tools"` // nil allows every tool
	Denied []string `json:"denied,omitempty"`
}

// Allows reports whether the agent may make a call, whose paths are absolute.
func (l Limit) Allows(call Call, dirs Dirs) bool {
	matches := func(rule string) bool {
		if call.Tool == "Edit" {
			rule = strings.TrimPrefix(rule, "Multi")
		}
		return Takes(&pack.Hook{If: rule}, call.Tool) && Holds(rule, call, dirs)
	}
	denied := slices.ContainsFunc(l.Denied, matches)
	if call.Tool != "Bash" {
		return !denied && (l.Tools == nil || slices.ContainsFunc(l.Tools, matches))
	}
	if !denied && (l.Tools == nil || slices.Contains(l.Tools, "Bash") || slices.Contains(l.Tools, "Bash(*)")) {
		return true
	}
	// The shell is the only way to read there is, so an agent that may read gets that much of it.
	reads := !slices.Contains(l.Denied, "Read") && (l.Tools == nil || slices.Contains(l.Tools, "Read") || slices.Contains(l.Tools, "Grep"))
	commands, ok := shell.Plain(call.Text("command"))
	return ok && !slices.ContainsFunc(commands, func(words []string) bool {
		granted := !denied && slices.ContainsFunc(l.Tools, func(rule string) bool {
			spec, bounded := strings.CutPrefix(rule, "Bash(")
			return bounded && prefixed(strings.TrimSuffix(spec, ")"), strings.Join(words, " "))
		})
		return !granted && (!reads || !shell.OnlyReads(words))
	})
}
