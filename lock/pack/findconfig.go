package pack

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// take reports whether a file's hooks or servers are yet to be read.
func (r *reader) take(kind Kind, name string) bool {
	_, taken := r.claimed[claim{kind, name}]
	r.claimed[claim{kind, name}] = nil
	return !taken
}

// addConfigFile adds the hooks or servers of a file, once.
func (r *reader) addConfigFile(kind Kind, name string, plugin *Plugin) {
	if !r.take(kind, name) {
		return
	}
	raw, err := readJSON(r.Tree.Get(name))
	if err != nil {
		r.Problems = append(r.Problems, Problem{name, kind, Slug(path.Base(name)), err.Error()})
		return
	}
	r.addConfig(kind, name, raw, plugin)
}

// addConfig adds the hooks or servers that are declared in file.
func (r *reader) addConfig(kind Kind, file string, raw json.RawMessage, plugin *Plugin) {
	add := func(it Item) *Item {
		it.Kind, it.Path, it.Package, it.Plugin = kind, file, r.Package, plugin
		// A plugin may declare a server in several places, and the first wins.
		if key := (nameKey{plugin, kind, it.Name}); kind == HookDef || !r.servers[key] {
			r.Items, r.servers[key] = append(r.Items, &it), true
		}
		return &it
	}
	var problems []Problem
	switch kind {
	case HookDef:
		var hooks []*Hook
		hooks, problems = readHooks(raw)
		for _, hook := range hooks {
			r.anchorHook(add(Item{Name: hook.Event, Hook: hook}))
		}
	case MCP:
		var servers map[string]*Server
		servers, problems = readNamed(raw, kind, readServer)
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			r.anchorServer(add(Item{Name: name, Server: servers[name]}))
		}
	default:
		var servers map[string]*LanguageServer
		servers, problems = readNamed(raw, kind, readLanguageServer)
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			s := servers[name]
			add(Item{Name: name, LSP: s, Description: summary(s.Command + " for " + strings.Join(slices.Sorted(maps.Keys(s.Languages)), " "))})
		}
	}
	for _, problem := range problems {
		problem.Path = file
		r.Problems = append(r.Problems, problem)
	}
}

// describe says what the server is, leaving out what may be secret.
func (s *Server) describe() string {
	if s.Literal() != nil {
		return s.Type + " server"
	}
	return summary(cmp.Or(s.URL, s.Command+" "+strings.Join(s.Args, " ")))
}

const rootVar = "${CLAUDE_PLUGIN_ROOT}"

// anchorHook makes a hook find its script from any working directory. Hooks
// of Cursor, and those in a Codex plugin's own hooks.json, name it from the
// plugin's root; one of Copilot expects to be copied to .github/hooks/NAME.
func (r *reader) anchorHook(it *Item) {
	h := it.Hook
	if h.Dialect == "" && it.Path != join(it.Root(), "hooks.json") || h.Type != CommandHandler || h.Args != nil {
		return
	}
	words := strings.Split(h.Command, " ")
	// The script is the first word, or follows its interpreter ("bun run x.ts").
	for i, word := range words[:min(len(words), 3)] {
		if word = unquote(word); !strings.Contains(word, "/") || strings.ContainsAny(word, "$`\\\"'") {
			continue
		}
		candidates := []string{word}
		if h.Dialect == CopilotDialect && strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(word, "./"), ".github/"), "hooks/") {
			beside := strings.TrimPrefix(path.Dir(it.Path)+"/", it.Root()+"/")
			candidates = append(candidates, strings.Replace(word, ".github/", "", 1), "./"+beside+path.Base(word))
		}
		for _, candidate := range candidates {
			if rel, inside := below("", candidate); inside && r.Tree.Get(join(it.Root(), rel)).IsFile() {
				words[i] = `"` + rootVar + "/" + rel + `"`
				h.Command = strings.Join(words, " ")
				return
			}
		}
	}
}

// anchorServer does the same for a server: Codex and Copilot start a plugin's
// servers in the plugin. In a `.agents`, "./" means the project.
func (r *reader) anchorServer(it *Item) {
	if r.Module == DotAgents {
		return
	}
	s := it.Server
	if rel, inside := below("", s.Cwd); s.Cwd != "" && inside && r.Tree.Get(join(it.Root(), rel)).IsDir() {
		s.Cwd = join(rootVar, rel)
	}
	anchor := func(word string) string {
		if rel, inside := below("", word); inside && strings.Contains(word, "/") && r.Tree.Get(join(it.Root(), rel)).IsFile() {
			return join(rootVar, rel)
		}
		return word
	}
	s.Command = anchor(s.Command)
	for i, arg := range s.Args {
		s.Args[i] = anchor(arg)
	}
}

// applyOptions turns a server's ${user_config.KEY}, which Claude Code asks for
// when it installs a plugin, into the variable by which hooks get that option.
func applyOptions(items []*Item, manifests []manifest) {
	var pairs []string
	for _, m := range manifests {
		for _, option := range members(m.object["userConfig"]) {
			details, ref := asObject(option.value), "CLAUDE_PLUGIN_OPTION_"+varName(option.key)
			if value, ok := asText(details["default"]); (ok || !isTrue(details.text("required"))) && !strings.Contains(value, "}") {
				ref += ":-" + value
			}
			pairs = append(pairs, "${user_config."+option.key+"}", "${"+ref+"}")
		}
	}
	replace := strings.NewReplacer(pairs...).Replace
	for _, it := range items {
		if s := it.Server; s != nil {
			s.Command, s.URL, s.Cwd = replace(s.Command), replace(s.URL), replace(s.Cwd)
			for i, arg := range s.Args {
				s.Args[i] = replace(arg)
			}
			for _, table := range []map[string]string{s.Env, s.Headers} {
				for key, value := range table {
					table[key] = replace(value)
				}
			}
		}
	}
}
