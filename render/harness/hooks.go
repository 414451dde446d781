package harness

import (
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/hook"
	"agentpack/render/layout"
	"agentpack/render/shell"
)

// EventFor returns the event on which the harness reports a hook, or "".
func (info Info) EventFor(h *pack.Hook) string {
	if info.Route == nil {
		return h.Event
	}
	event, _ := info.Route(h)
	return event
}

// Shim makes hook-exec run a hook when the harness reports event, which is the
// hook's own or the nearest that the harness has. The harness registers Dispatch.
func (b *Build) Shim(it *Item, event string) {
	h := layout.Hook{Name: it.Name, Home: layout.Home{Package: it.Package.Module}, Hook: *it.Hook, Plugin: it.Plugin.Name}
	if h.Type == pack.CommandHandler {
		h.Root, h.Command = b.Root(it.Item), HookCommand(it.Hook)
	}
	if event != h.Event {
		h.On = event
	}
	if h.Skill != nil {
		b.ownedBySkill(it, &h)
	}
	if hook.Extra[bool](it.Hook, "asyncRewake") {
		it.Note("what it finds waits for the next prompt or tool call, and does not wake the agent")
	}
	if h.Extra["model"] != nil {
		it.Note("without its model")
	}
	b.Hooks = append(b.Hooks, h)
	b.Handle(event)
	if hook.InBackground(&h.Hook) {
		b.Handle(pack.UserPromptSubmit) // which collects its answer
	}
}

func (b *Build) ownedBySkill(it *Item, h *layout.Hook) {
	h.SkillDir = b.Intact(it.Item, *h.Skill)
	for _, owner := range b.Items {
		if owner.Doc == nil || owner.Package != it.Package || owner.Path != *h.Skill {
			continue
		}
		h.SkillName = owner.Name
		if i := slices.IndexFunc(b.Skills, func(s Skill) bool { return s.Item == owner }); i >= 0 {
			h.SkillName = b.Skills[i].Name
		}
		if owner.Path == "" {
			// A skill taken alone out of a plugin still names its place in there.
			h.Command = strings.NewReplacer("}/skills/"+owner.Item.Name+"/", "}/", `}"/skills/`+owner.Item.Name+"/", `}"/`).Replace(h.Command)
		}
	}
	if h.WhileActive {
		// These show when the skill is used.
		b.Handle(pack.PreToolUse)
		b.Handle(pack.UserPromptSubmit)
	}
}

// HookCommand returns a handler's command in a form that works whatever the
// path of its package holds. Otherwise a space in it would switch a guard off.
func HookCommand(h *pack.Hook) string {
	if h.Args != nil {
		return h.Command
	}
	return shell.QuoteVars(h.Command, slices.Concat(pack.RootVars(), pack.DataVars(), []string{"CLAUDE_PROJECT_DIR", "CLAUDE_SKILL_DIR"})...)
}

// Handle says that hook-exec has work to do on an event.
func (b *Build) Handle(event string) {
	b.Launch.NeedsTool = true
	b.Offer(event)
}

// Offer is Handle for an observed event and work that a launch can do without.
func (b *Build) Offer(event string) {
	if !slices.Contains(b.Events, event) {
		b.Events = append(b.Events, event)
	}
}

// A Dispatch is an event that the harness must hand to hook-exec, for every
// tool, and the sh command that does so.
type Dispatch struct{ Event, Command string }

// Dispatch returns the events to register. Call it after every Shim and Handle.
func (b *Build) Dispatch() (list []Dispatch) {
	events := slices.Concat(b.Events, hook.Observed())
	slices.Sort(events)
	for _, event := range slices.Compact(events) {
		handled := slices.Contains(b.Events, event)
		command := hook.Command(b.Info.Name, event, handled)
		if handled && slices.Contains(hook.Observed(), event) && !slices.ContainsFunc(b.Hooks, func(h layout.Hook) bool { return h.Event == event }) {
			command = hook.Optional(b.Info.Name, event)
		}
		list = append(list, Dispatch{event, command})
	}
	return list
}
