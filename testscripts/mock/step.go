package mock

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Step is one thing that the model does, said without reference to a harness.
type Step struct {
	Kind string
	Args []string
	Sub  bool   // taken by a subagent, not by the main conversation
	Try  bool   // passed over if the harness offers no tool for it
	Dir  string // what a relative path is relative to
}

func (s Step) String() string { return fmt.Sprintf("%s %q", s.Kind, s.Args) }

func (s Step) check() error {
	params, ok := map[string]string{
		"shell": "COMMAND", "read": "PATH", "write": "PATH TEXT", "edit": "PATH OLD NEW", "search": "PATTERN",
		"mcp": "SERVER TOOL", "skill": "NAME", "agent": "NAME PROMPT", "raw": "TOOL INPUT", "say": "TEXT", "when": "MARK TEXT",
	}[s.Kind]
	if !ok {
		return fmt.Errorf("unknown step %q", s.Kind)
	}
	if len(s.Args) != len(strings.Fields(params)) {
		return fmt.Errorf("usage: step %s %s", s.Kind, params)
	}
	return nil
}

// translate gives the harness's own call for a step, and any steps that must follow it.
func (s Step) translate(req *request) (r reply, then []Step, err error) {
	a, ok := s.Args, false
	path := a[0]
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	switch s.Kind {
	case "say":
		r, ok = reply{text: a[0]}, true
	case "raw":
		t, _ := req.tool(a[0])
		r, ok = reply{name: a[0], namespace: t.namespace}, true
		if json.Unmarshal([]byte(a[1]), &r.input) != nil {
			r.input = a[1]
		}
	case "shell":
		r, ok = req.shell(a[0])
	case "read":
		r, ok = req.read(path)
	case "write":
		if r, ok = req.call("Write write create", object{pathKeys: path, "content file_text": a[1] + "\n"}); !ok {
			r, ok = req.patch("*** Add File: " + path + "\n" + prefixLines("+", a[1]))
		}
	case "edit":
		if r, ok = req.call("Edit edit search_replace", object{
			pathKeys: path, "old_string oldString old_str": a[1], "new_string newString new_str": a[2],
			"edits": []any{object{"oldText": a[1], "newText": a[2]}},
		}); !ok {
			r, ok = req.patch("*** Update File: " + path + "\n@@\n" + prefixLines("-", a[1]) + prefixLines("+", a[2]))
		}
	case "search":
		if r, ok = req.call("Grep grep rg", object{"pattern": a[0]}); !ok {
			r, ok = req.shell("grep -rn " + quote(a[0]) + " .")
		}
	case "mcp":
		r, ok = req.mcp(a[0], a[1])
	case "skill":
		if r, ok = req.call("Skill skill", object{"skill name": req.qualified(a[0])}); !ok {
			if path = req.skillPath(a[0]); path == "" {
				return r, nil, fmt.Errorf("the request names no %s/SKILL.md that exists", a[0])
			}
			r, ok = req.read(path)
		}
	case "agent":
		r, ok = req.call("Agent task spawn_agent spawn_subagent subagent agent", object{
			"subagent_type agent_type agent": req.qualified(a[0]), "prompt message task": a[1],
			"fork_turns": "none", "run_in_background background": false,
		})
		// Grok 1.0 has no argument for the agent's name.
		if input, _ := r.input.(object); r.name == "spawn_subagent" {
			input["description"] = a[0]
		}
		// Codex 0.177 returns from spawn_agent at once.
		if _, waits := req.tool("wait_agent"); ok && waits {
			then = []Step{{Kind: "raw", Args: []string{"wait_agent", `{"timeout_ms":120000}`}, Sub: s.Sub}}
		}
	}
	if !ok {
		return r, nil, fmt.Errorf("no tool for it among %s", req.toolNames())
	}
	return r, then, nil
}

func prefixLines(prefix, text string) string {
	return prefix + strings.ReplaceAll(text, "\n", "\n"+prefix) + "\n"
}

func quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		panic(err)
	}
	return quoted
}

// qualified gives "plugin:name" if the request lists the item so.
func (r *request) qualified(name string) string {
	if m := regexp.MustCompile(`([\w.-]+:` + regexp.QuoteMeta(name) + `)[^\w-]`).FindStringSubmatch(r.text); m != nil {
		return m[1]
	}
	return name
}

// skillPath finds a skill as a model must where there is no skill tool: by a
// path in the request, which may be relative to a directory named elsewhere in it.
func (r *request) skillPath(name string) string {
	// Codex 0.177 shortens each root to a name such as r0.
	text := r.text
	for _, m := range regexp.MustCompile("`(r\\d+)` = `(.*)`").FindAllStringSubmatch(text, -1) {
		text = strings.ReplaceAll(text, " "+m[1]+"/", " "+m[2]+"/")
	}
	dirs := append([]string{""}, regexp.MustCompile(`/[\w./@+-]*[\w-]`).FindAllString(text, -1)...)
	files := regexp.MustCompile(`(?:[\w./@+-]*/)?\b`+regexp.QuoteMeta(name)+`/SKILL\.md`).FindAllString(text, -1)
	for _, dir := range dirs {
		for _, file := range files {
			path := filepath.Join(dir, file)
			if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return ""
}
