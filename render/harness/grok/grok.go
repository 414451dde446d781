// Package grok renders for the Grok CLI as one agent profile. GROK_HOME stays the user's.
package grok

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/launcher"
)

// Harness is the Grok CLI.
type Harness struct{}

// ProfileFile is the argument of --agent.
const ProfileFile = "agent.md"

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "grok", Title: "Grok", Program: "grok", Tested: "1.0.41",
		Install: "run `npm install -g @xai-official/grok`",
	}
}

// Render implements harness.Harness.
func (Harness) Render(b *harness.Build) {
	for it := range b.Each(pack.Skill) {
		b.AddSkill(it, harness.SkillDir(it, it.Name))
		it.Deliver(harness.Emulated, "listed in the preamble")
	}
	for it := range b.Each(pack.Command) {
		it.Deliver(harness.Converted, "as the skill "+b.AddAsSkill(it).Name)
	}
	b.RulesAsSkills()
	b.Catalogue()
	for _, it := range b.Items {
		if it.Delivery == "" {
			it.Drop("not delivered to Grok")
		}
	}
	b.Launch.PrepareIf(launcher.Always)
	b.Launch.ArgsIf(launcher.Prepared(ProfileFile), "--agent="+launcher.State(ProfileFile))
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	return hook.DecodeStandard(event, payload)
}

// Encode implements hook.Protocol.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	return hook.JSONReply(hook.Standard(e.Name, o))
}
