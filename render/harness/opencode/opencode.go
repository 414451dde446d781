// Package opencode renders for OpenCode: one file named by OPENCODE_CONFIG.
package opencode

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/launcher"
	"agentpack/render/layout"
)

// Harness is OpenCode.
type Harness struct{}

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "opencode", Title: "OpenCode", Program: "opencode", Tested: "1.19.5",
		Install: "run `npm install -g opencode-ai`",
	}
}

// Render implements harness.Harness.
func (Harness) Render(b *harness.Build) {
	for it := range b.Each(pack.Skill) {
		b.AddSkill(it, harness.SkillDir(it, it.Name))
		it.Deliver(harness.Native)
	}
	b.RulesAsSkills()
	commands, agents := map[string]any{}, map[string]any{}
	for it := range b.Each(pack.Command) {
		commands[it.Name] = map[string]any{"description": it.Description, "template": b.Body(it, "")}
		it.Deliver(harness.Native)
	}
	for it := range b.Each(pack.Agent) {
		if it.Doc.Tools == nil && it.Doc.DeniedTools == nil {
			agents[it.Name] = map[string]any{"mode": "subagent", "description": it.Description, "prompt": b.Body(it, "")}
			it.Deliver(harness.Converted)
		}
	}
	for _, it := range b.Items {
		if it.Delivery == "" {
			it.Drop("not delivered to OpenCode")
		}
	}
	b.WriteJSON("opencode.json", map[string]any{
		"$schema": "https://opencode.ai/config.json", "command": commands, "agent": agents,
		"instructions": []string{"{env:" + layout.EnvPreamble + "}"},
		"skills":       map[string]any{"paths": []string{"{env:" + layout.EnvDir + "}/plugins"}},
	})
	b.Launch.Export("OPENCODE_CONFIG", launcher.Dir("opencode.json"))
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	return hook.DecodeStandard(event, payload)
}

// Encode implements hook.Protocol.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	return hook.JSONReply(hook.Standard(e.Name, o.WithoutAsk()))
}
