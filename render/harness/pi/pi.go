// Package pi renders for pi: the directory is a pi package, named by
// --extension. Its extension carries what pi lacks: hooks, MCP and subagents.
// It carries the preamble too, since --append-system-prompt would hide the
// user's APPEND_SYSTEM.md.
package pi

import (
	"embed"
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/harness/adapter"
	"agentpack/render/hook"
	"agentpack/render/launcher"
)

// Harness is pi.
type Harness struct{}

//go:embed *.js
var scripts embed.FS

// Info implements harness.Harness.
func (Harness) Info() harness.Info {
	return harness.Info{
		Name: "pi", Title: "pi", Program: "pi", Tested: "0.73.1",
		Install:         "run `npm install -g @mariozechner/pi-coding-agent`",
		HidesRepoSkills: true,
		Efforts:         map[string]string{"max": "xhigh"},
		Route:           adapter.Route(),
		UserHooks:       ".pi/hooks.json",
	}
}

// Render implements harness.Harness.
func (Harness) Render(b *harness.Build) {
	resources := map[string][]string{"extensions": {"./pi/extension.js"}, "skills": skills(b), "prompts": commands(b)}
	b.WriteJSON("package.json", map[string]any{"name": "agentpack", "type": "module", "pi": resources})
	b.DropEach(pack.LSP, "pi has no language servers")
	b.ShimEach(b.Info.Route)
	adapter.Write(b, "pi", scripts, agents(b), map[string]any{"servers": servers(b)})

	// pi never asks for permission, so --yolo has nothing to switch off.
	l := &b.Launch
	l.Bypass = []string{"install", "remove", "uninstall", "update", "list", "config"}
	l.Args("--extension", launcher.Dir(""))
	// pi 0.73 knows no --flag=value.
	l.ArgsIf(launcher.Set(launcher.Model), "--model", launcher.Model)
	l.ArgsIf(launcher.Set(launcher.Effort), "--thinking", launcher.Effort)
}

// skills names each file, so that pi searches nothing.
func skills(b *harness.Build) []string {
	for it := range b.Each(pack.Skill) {
		s := b.AddSkill(it, harness.SkillDir(it, it.Name))
		it.Deliver(harness.Native)
		const manual = "disable-model-invocation"
		if value, _ := it.Doc.Get(manual); s.Manual && value != true {
			// pi takes no other way of saying yes.
			fields := []pack.Field{{Key: "name", Value: s.Name}, {Key: "description", Value: s.Description}, {Key: manual, Value: true}}
			b.Write(s.Dir+"/"+harness.SkillFile, pack.Markdown(fields, b.Body(it, s.Dir)))
		}
	}
	b.RulesAsSkills()
	files := []string{}
	for _, s := range b.Skills {
		files = append(files, "./"+s.Dir+"/"+harness.SkillFile)
	}
	return files
}

func commands(b *harness.Build) []string {
	var names harness.Names
	const builtin = "changelog clone compact copy debug export fork hotkeys import login logout model name new quit reload resume " +
		"scoped-models session settings share tree"
	for name := range strings.FieldsSeq(builtin) {
		names.Take(name)
	}
	dirs := []string{}
	for it := range b.Each(pack.Command) {
		it.Deliver(harness.Native)
		names.Claim(it)
		body, whole, positional := adapter.Template(b.Body(it, ""))
		if !whole && !positional {
			body += "\n$ARGUMENTS" // or pi drops them
		}
		if len(it.Doc.Inline) > 0 {
			body = harness.InlineIntro + "\n\n" + body
			it.Deliver(harness.Converted, "the model runs its inline commands")
		}
		it.NoteCommand()
		fields := []pack.Field{{Key: "description", Value: it.Description}}
		if it.Doc.Hint != "" {
			fields = append(fields, pack.Field{Key: "argument-hint", Value: it.Doc.Hint})
		}
		b.Write("prompts/"+it.Name+".md", pack.Markdown(fields, body))
		dirs = []string{"./prompts"}
	}
	return dirs
}

func agents(b *harness.Build) map[string]adapter.Agent {
	table := map[string]adapter.Agent{}
	// A subagent starts no others.
	granted := slices.DeleteFunc(tools(), func(t hook.Tool) bool { return t.Claude == "Agent" })
	for it := range b.Each(pack.Agent) {
		it.Deliver(harness.Emulated)
		table[it.Name] = adapter.NewAgent(b, it, granted, func(server, tool string) string { return "mcp__" + server + "__" + tool })
	}
	return table
}

// servers returns those that `agentpack mcp-tools` is to connect to.
func servers(b *harness.Build) []string {
	names := []string{}
	for it := range b.Each(pack.MCP) {
		if it.Server.OAuth != nil {
			it.Drop("it needs an OAuth sign-in, which pi has no way to do")
			continue
		}
		if it.Deliver(harness.Emulated, "its tools only"); it.Server.Remote() {
			it.Note("without OAuth sign-in")
		}
		b.Serve(it)
		names = append(names, it.Name)
	}
	return names
}
