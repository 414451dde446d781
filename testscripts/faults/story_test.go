package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A story is a project just before a command, and what that command makes of it
// when nothing goes wrong.
type story struct {
	*machine
	args          []string
	before, after pair
	rendered      string // what sync then prints
	names         []string
}

type pair struct{ manifest, lock string }

// stories are the commands that write the project's files.
var stories = map[string][]string{"add": {"add", "acme/extra"}, "update": {"update"}, "sync": {"sync"}}

func eachStory() []string { return slices.Sorted(maps.Keys(stories)) }

const storyManifest = `harnesses = ["claude", "codex"] # mine

[dependencies]
"github.com/acme/kit" = {}
house = { path = "house" }
`

func newStory(m *machine, command string) *story {
	s := &story{machine: m, args: stories[command]}
	for i := range 6 {
		name := fmt.Sprint("skill", i)
		m.write("kit/skills/"+name+"/SKILL.md", skill(name, "First."), "kit/skills/"+name+"/data.txt", strings.Repeat(name, 1000))
	}
	m.write("extra/skills/extra/SKILL.md", skill("extra", "Text."), "extra/.mcp.json", `{"mcpServers": {"db": {"command": "db"}}}`)
	m.write("project/agentpack.toml", storyManifest, "project/house/SKILL.md", skill("house", "Text."))
	m.publish("kit")
	m.publish("extra")
	if command != "sync" {
		m.ok("lock")
		m.write("kit/skills/skill0/SKILL.md", skill("skill0", "Second."))
		m.publish("kit")
	}
	s.before = s.saved()
	m.ok(s.args...)
	s.after, s.rendered, s.names = s.saved(), m.ok("sync"), m.files("project")
	if s.before.lock == s.after.lock {
		m.Fatalf("%s leaves the lock as it was", command)
	}
	return s
}

func (s *story) saved() pair {
	return pair{s.read("project/agentpack.toml"), s.read("project/pack.lock")}
}

// rewind puts the project back, and empties these of agentpack's directories.
func (s *story) rewind(forget ...string) {
	s.write("project/agentpack.toml", s.before.manifest, "project/pack.lock", s.before.lock)
	if s.before.lock == "" {
		s.remove("project/pack.lock")
	}
	s.remove(forget...)
}

// whole checks that each file is either as it was or as it should become.
func (s *story) whole() {
	s.Helper()
	if now := s.saved(); now != s.before && now != s.after && now != (pair{s.after.manifest, s.before.lock}) {
		s.Fatalf("the manifest and the lock are\n%s\n%s", now.manifest, now.lock)
	}
}

// tidy checks that the project holds the user's files and no others.
func (s *story) tidy() {
	s.Helper()
	if names := s.files("project"); !slices.Equal(names, s.names) {
		s.Fatalf("the project holds %q", names)
	}
}

// recovers runs the command again, and checks that all is as if it had never failed.
func (s *story) recovers() {
	s.Helper()
	s.ok(s.args...)
	s.tidy()
	if now := s.saved(); now != s.after {
		s.Fatalf("the manifest and the lock end as\n%s\n%s", now.manifest, now.lock)
	}
	if dirs := s.ok("sync"); dirs != s.rendered {
		s.Fatalf("sync gives\n%s\nnot\n%s", dirs, s.rendered)
	}
	s.ok("verify")
}
