// Package pi renders for pi: one package, named by --extension.
package pi

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/launcher"
)

// Harness is pi.
type Harness struct{}

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "pi", Title: "pi", Program: "pi", Tested: "0.73.1",
		Install: "run `npm install -g @mariozechner/pi-coding-agent`",
		Efforts: map[string]string{"max": "xhigh"},
	}
}

// Render implements harness.Harness.
func (Harness) Render(b *harness.Build) {
	for it := range b.Each(pack.Skill) {
		b.AddSkill(it, harness.SkillDir(it, it.Name))
		it.Deliver(harness.Native)
	}
	b.RulesAsSkills()
	for it := range b.Each(pack.Command) {
		b.Write("prompts/"+it.Name+".md", pack.Markdown([]pack.Field{{Key: "description", Value: it.Description}}, b.Body(it, "")))
		it.Deliver(harness.Native)
	}
	for _, it := range b.Items {
		if it.Delivery == "" {
			it.Drop("not delivered to pi")
		}
	}
	b.WriteJSON("package.json", map[string]any{"pi": map[string]any{"skills": []string{"./plugins"}, "prompts": []string{"./prompts"}}})

	l := &b.Launch
	l.Bypass = []string{"install", "remove", "uninstall", "update", "list", "config"}
	l.Args("--extension", launcher.Dir(""))
	l.ArgsIf(launcher.Set(launcher.Preamble), "--append-system-prompt", launcher.Preamble)
	l.ArgsIf(launcher.Set(launcher.Model), "--model", launcher.Model)
	l.ArgsIf(launcher.Set(launcher.Effort), "--thinking", launcher.Effort)
}

// Decode implements hook.Protocol.
func (Harness) Decode(event string, payload []byte) (*hook.Event, error) {
	return hook.DecodeStandard(event, payload)
}

// Encode implements hook.Protocol.
func (Harness) Encode(e *hook.Event, o hook.Outcome) hook.Reply {
	return hook.JSONReply(hook.Standard(e.Name, o.WithoutAsk()))
}
