package harness

import (
	"slices"

	"agentpack/lock/pack"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

// Shim makes hook-exec run a hook when the harness reports event, which is the
// hook's own or the nearest that the harness has. The harness registers Dispatch.
func (b *Build) Shim(it *Item, event string) {
	h := layout.Hook{Name: it.Name, Home: layout.Home{Package: it.Package.Module, Root: b.Root(it.Item)}, Hook: *it.Hook}
	if h.Skill != nil {
		h.SkillDir = b.Intact(it.Item, *h.Skill)
		for skill := range b.Each(pack.Skill) {
			if skill.Package == it.Package && skill.Path == *h.Skill {
				h.SkillName = skill.Name
			}
		}
	}
	b.Hooks = append(b.Hooks, h)
	b.Handle(event)
}

// Handle says that hook-exec has work to do on an event.
func (b *Build) Handle(event string) {
	b.Launch.NeedsTool = true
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
		list = append(list, Dispatch{event, hook.Command(b.Info.Name, event, slices.Contains(b.Events, event))})
	}
	return list
}
