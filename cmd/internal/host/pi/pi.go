// Package pi is pi's machine side.
package pi

import (
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/adapter"
	"agentpack/render/harness/pi"
)

// Host returns pi.
func Host() *native.Host {
	return &native.Host{
		Check: check,

		Conversations: conversations(),

		Harness:  pi.Harness{},
		Finds:    finds,
		Loads:    loads,
		Prepare:  prepare,
		Headless: headless,
	}
}

func configDir(p native.Place) string { return p.Dir("PI_CODING_AGENT_DIR", ".pi/agent") }

// finds follows pi 0.73, which looks for .pi only in the working directory.
func finds(p native.Place) []native.Location {
	here := native.Place{Cwd: p.Cwd, Root: p.Cwd, Home: p.Home}
	return slices.Concat(
		p.InRepo(pack.Skill, ".agents/skills"),
		here.InRepo(pack.Skill, ".pi/skills"),
		here.InRepo(pack.Command, ".pi/prompts"),
		p.InHome(pack.Skill, ".agents/skills", filepath.Join(configDir(p), "skills")),
	)
}

// loads follows pi 0.73, which reads one file in each directory up to the root of the disk.
func loads(p native.Place) (files []string) {
	for _, dir := range append(native.Place{Cwd: p.Cwd}.Chain("."), configDir(p)) {
		files = append(files, native.First(dir+"/AGENTS.md", dir+"/AGENTS.MD", dir+"/CLAUDE.md", dir+"/CLAUDE.MD")...)
	}
	return files
}

func prepare(l *native.Launch) error {
	var hidden []string
	for _, skill := range l.Hidden {
		hidden = append(hidden, skill.File)
	}
	adapter.Prepare(&l.Files, l.NewEvents, hidden)
	return nil
}

func headless(tools bool) []string {
	args := []string{"--no-tools"}
	if tools {
		args = []string{"--tools", "read,grep,find,ls"}
	}
	return append(args, "--no-session", "--no-skills", "--print")
}
