package pack

import (
	"regexp"
	"slices"
	"strings"
)

// claudeEvent returns Claude Code's name for an event of any dialect. tools is
// the matcher that a narrower event stands for.
func claudeEvent(name string) (event, tools string, known bool) {
	switch name {
	case "beforeShellExecution":
		return PreToolUse, "Bash", true
	case "afterShellExecution":
		return PostToolUse, "Bash", true
	case "beforeMCPExecution":
		return PreToolUse, "^mcp__", true
	case "afterMCPExecution":
		return PostToolUse, "^mcp__", true
	case "beforeReadFile":
		return PreToolUse, "Read", true
	case "afterFileEdit":
		return PostToolUse, "Edit|Write", true
	case "beforeSubmitPrompt", "userPromptSubmitted":
		return UserPromptSubmit, "", true
	case "agentStop", "afterAgentResponse":
		return Stop, "", true
	case "errorOccurred":
		return "StopFailure", "", true
	}
	// The events of Claude Code 2.1.358. The other dialects write them in lower camel case.
	for _, event := range []string{
		SessionStart, SessionEnd, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure,
		Stop, SubagentStart, SubagentStop, PreCompact, PostCompact, Notification,
		"Setup", "UserPromptExpansion", "PermissionDenied", "PostToolBatch", "MessageDisplay", "TaskCreated",
		"TaskCompleted", "StopFailure", "TeammateIdle", "InstructionsLoaded", "ConfigChange", "CwdChanged",
		"DirectoryAdded", "FileChanged", "WorktreeCreate", "WorktreeRemove", "PreModelSwitch", "PostModelSwitch",
		"Elicitation", "ElicitationResult",
	} {
		if strings.EqualFold(name, event) {
			return event, "", true
		}
	}
	return "", "", false
}

// dialectOf tells whose the flat, lower-camel entries of a file are. Both
// dialects say "version": 1, and they share several events.
func dialectOf(all []declaration) Dialect {
	for _, d := range all {
		if d.handler.has("bash", "powershell", "timeoutSec") ||
			slices.Contains([]string{"userPromptSubmitted", "agentStop", "errorOccurred", "permissionRequest", "notification"}, d.event) {
			return CopilotDialect
		}
	}
	return CursorDialect
}

// translateMatcher puts a Cursor or Copilot matcher into Claude Code's terms.
func (h *Hook) translateMatcher(tools string) {
	switch {
	case tools == "Bash":
		h.Matcher, h.CommandMatcher = tools, h.Matcher
	case tools == "^mcp__" && h.Matcher != "":
		h.Matcher = "^mcp__.*(?:" + strings.ReplaceAll(strings.TrimPrefix(h.Matcher, "^"), "MCP:", "") + ")"
	case tools != "":
		h.Matcher = tools
	case h.Event == Stop || h.Event == UserPromptSubmit:
		h.Matcher = "" // Cursor matches these on a constant.
	case h.Event == SubagentStart || h.Event == SubagentStop:
		h.Matcher = strings.NewReplacer("generalPurpose", "general-purpose", "explore", "Explore").Replace(h.Matcher)
	case h.Matcher != "" && slices.Contains([]string{PreToolUse, PostToolUse, PostToolUseFailure, PermissionRequest}, h.Event):
		h.Matcher = toolMatcher(h.Matcher, h.Dialect)
	}
}

// toolMatcher renames the tools in a regular expression.
func toolMatcher(matcher string, dialect Dialect) string {
	list := !strings.ContainsAny(matcher, `.*+?()[]{}^$\:`)
	matcher = regexp.MustCompile(`\\.|\[[^\]]*\]|MCP:|\w+`).ReplaceAllStringFunc(matcher, func(word string) string {
		var tools []string
		switch {
		case word == "MCP:":
			return "mcp__.*__"
		case word == "Write" && dialect == CursorDialect: // it edits too
			tools = []string{"Edit", "Write"}
		case word == "Task":
			tools = []string{"Agent"}
		case word == "edit":
			tools = []string{"Edit"}
		default:
			tools = claudeTools(word)
		}
		if list || len(tools) == 1 {
			return strings.Join(tools, "|")
		}
		return "(?:" + strings.Join(tools, "|") + ")"
	})
	if dialect == CopilotDialect && !list { // Copilot matches the whole name.
		return "^(?:" + matcher + ")$"
	}
	return matcher
}
