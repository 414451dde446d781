// Package codex renders for Codex, through -c overrides alone. CODEX_HOME stays
// the user's: their hooks are trusted by its path and would silently stop.
// No flag adds a directory of skills, so they are a catalogue in the preamble.
package codex

import (
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/launcher"
)

// Harness is Codex.
type Harness struct{}

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "codex", Title: "Codex", Program: "codex", Tested: "0.177.4",
		Install:         "run `npm install -g @openai/codex`",
		HidesRepoSkills: true,
		Efforts:         map[string]string{"off": "none"},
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
			it.Drop("not delivered to Codex")
		}
	}
	hooks(b)

	// Never -m, which is an error when the user gives it too.
	l := &b.Launch
	l.ArgsIf(launcher.Set(launcher.Model), "-c", launcher.Text(`model="`)+launcher.Model+launcher.Text(`"`))
	l.ArgsIf(launcher.Set(launcher.Effort), "-c", "model_reasoning_effort="+launcher.Effort)
	l.ArgsIf(launcher.Yolo, "-c", "approval_policy=never", "-c", "sandbox_mode=danger-full-access")
}
