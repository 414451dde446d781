package hook

import (
	"agentpack/lock/pack"
	"agentpack/render/layout"
)

// Observed returns the events that agentpack itself follows in every launch:
// a conversation's start, for resume, and its prompts, for window titles.
func Observed() []string { return []string{pack.SessionStart, pack.UserPromptSubmit} }

// Command returns the sh command by which a harness hands an event to
// hook-exec. handled says whether the rendered directory has a handler for it.
//
// hook-exec exits 0 or 2. Any other status means that it is missing or broken,
// and then a guard must block rather than vanish.
func Command(harness, event string, handled bool) string {
	call := `"$` + layout.EnvBin + `" hook-exec ` + harness + " " + event
	switch {
	case !handled && event == pack.UserPromptSubmit:
		// Nothing to do outside tmux, unless the user's own hooks were prepared.
		return `[ -z "$TMUX$` + layout.EnvState + `" ] || ` + optional(call)
	case !handled:
		return optional(call)
	case event == pack.PreToolUse || event == pack.PermissionRequest || event == pack.UserPromptSubmit:
		return call + ` || { [ $? = 2 ] || echo "agentpack hook-exec failed, so the hooks that guard this could not run" >&2; exit 2; }`
	}
	return call
}

// optional never fails: Go's status for a crash is 2, which would block a prompt.
// So on the observed events a Protocol must block by what it prints.
func optional(call string) string { return call + ` 2>/dev/null || :` }
