package adapter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
)

// An Agent is a subagent. Its tools are in the harness's names, with * for any text.
type Agent struct {
	Description string   `json:"description"`
	Prompt      string   `json:"prompt"`
	Model       string   `json:"model,omitempty"` // an id or an alias, looked up when it starts
	Color       string   `json:"color,omitempty"`
	Allow       []string `json:"allow,omitzero"` // nil for every tool
	Deny        []string `json:"deny,omitempty"`
}

// NewAgent translates a subagent and notes what it loses. mcp spells a server's
// tool, and keeps names the further fields that the harness takes.
func NewAgent(b *harness.Build, it *harness.Item, tools hook.Tools, mcp func(server, tool string) string, keeps ...string) Agent {
	a := Agent{Description: it.Description, Prompt: b.Body(it, ""), Model: it.Doc.Model}
	spell := func(name string) string {
		server, tool, one := strings.Cut(name, "__")
		if !one {
			tool = "*"
		}
		return mcp(server, tool)
	}
	grant := harness.GrantOf(it.Doc, tools)
	if it.Doc.Tools != nil {
		a.Allow = append([]string{}, grant.Tools...)
		for _, name := range grant.MCP {
			a.Allow = append(a.Allow, spell(name))
		}
	} else if grant.Limited {
		// These harnesses can take tools away, so the unnamed ones stay.
		for _, t := range tools {
			if !slices.Contains(grant.Tools, t.Native) && !slices.Contains(a.Deny, t.Native) {
				a.Deny = append(a.Deny, t.Native)
			}
		}
		for _, tool := range it.Doc.DeniedTools {
			if name, ok := strings.CutPrefix(tool, "mcp__"); ok {
				a.Deny = append(a.Deny, spell(name))
			}
		}
		grant.Lost = grant.Lost[1:] // the first is "MCP tools"
	}
	// One of the harness's tools can stand for both of these.
	for _, tool := range []string{"Edit", "Write"} {
		native := tools.Natives(tool)[0]
		if slices.Contains(a.Allow, native) && !slices.Contains(it.Doc.Tools, tool) {
			it.Note("can also use " + tool)
		} else if slices.Contains(a.Deny, native) && !slices.Contains(it.Doc.DeniedTools, tool) && !slices.Contains(grant.Lost, tool) {
			grant.Lost = append(grant.Lost, tool)
		}
	}
	harness.AgentHeader(it, grant.Lost, append(keeps, "model")...)
	if a.Model != "" {
		it.Note("on the conversation's model if its provider has no " + a.Model)
	}
	return a
}

// literal follows a "$" that the harness must not expand. shim.js takes it out again.
const literal = "\u2060"

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("!`[^`]*`" + `|\$ARGUMENTS(\[\d{1,2}\])?|\$(@|\d+([.,]\d)?)`)
})

// Template returns a command's text for a harness that expands $ARGUMENTS and
// every $N, and whether it takes arguments whole or by position. Prices, "$0"
// and "$@" stay text, where the harness would put nothing.
func Template(body string) (text string, whole, positional bool) {
	if !strings.Contains(body, "$") {
		return body, false, false
	}
	return placeholder().ReplaceAllStringFunc(body, func(found string) string {
		index, indexed := strings.CutPrefix(found, "$ARGUMENTS[")
		switch {
		case found[0] == '!' || found == "$ARGUMENTS":
			whole = whole || strings.Contains(found, "$ARGUMENTS")
			return found
		case indexed:
			n, _ := strconv.Atoi(strings.TrimSuffix(index, "]"))
			found = "$" + strconv.Itoa(n+1)
		case len(found) > 2 || found == "$0" || found == "$@":
			return "$" + literal + found[1:]
		}
		positional = true
		return found
	}), whole, positional
}

// Route returns a route for Build.ShimEach, given the events that a harness has
// beyond those that both have. Neither asks before most calls, so a guard on
// the question must see every call.
func Route(more ...string) func(*pack.Hook) (event, lost string) {
	events := append(more, pack.SessionStart, pack.SessionEnd, pack.UserPromptSubmit, pack.PreToolUse, pack.PostToolUse,
		pack.PostToolUseFailure, pack.Stop, pack.SubagentStart, pack.SubagentStop, pack.PreCompact, pack.PostCompact)
	return func(h *pack.Hook) (event, lost string) {
		if h.Event == pack.PermissionRequest {
			return pack.PreToolUse, ""
		}
		if slices.Contains(events, h.Event) {
			return h.Event, ""
		}
		return "", ""
	}
}
