package grok

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness/grok"

	"github.com/pelletier/go-toml/v2"
)

// A profile is an agent's definition.
type profile struct {
	fields  map[string]any
	body    string // a template, as its author wrote it
	builtIn string // or only the name of one that has no file
}

func (p profile) markdown(preamble string) []byte {
	var fields []pack.Field
	for _, key := range slices.Sorted(maps.Keys(p.fields)) {
		fields = append(fields, pack.Field{Key: key, Value: p.fields[key]})
	}
	return pack.Markdown(fields, strings.TrimSpace(p.body+"\n"+grok.Literal(preamble))+"\n")
}

// chosen returns the agent that Grok would use by itself. If that can be added
// to, it takes --agent out of the arguments.
func chosen(l *native.Launch) (profile, error) {
	var config struct {
		Agent struct{ Name, Definition string }
	}
	if data, err := os.ReadFile(filepath.Join(configDir(l.Place), "config.toml")); err == nil {
		_ = toml.Unmarshal(data, &config) // Grok reports its own file's faults
	}
	args := l.Args
	name := cmp.Or(append(l.Take(nil, "--agent"), config.Agent.Definition, config.Agent.Name, os.Getenv("GROK_AGENT"))...)
	if slices.Contains([]string{"", "grok-build", "grok-build-plan"}, name) {
		return profile{fields: map[string]any{"name": "agentpack", "description": "Grok with an agentpack mode"}}, nil
	}

	places := l.InRepo(pack.Agent, ".claude/agents", ".grok/agents")
	slices.Reverse(places) // the nearest first
	places = append(places, l.InHome(pack.Agent, configDir(l.Place)+"/agents", ".claude/agents", configDir(l.Place)+"/bundled/agents",
		filepath.Join(l.Dir, grok.AgentsDir))...)
	var candidates []native.Own
	// A bare name is no path, or a repository could answer to it with a file that counts as the user's.
	if strings.Contains(name, "/") || filepath.Ext(name) == ".md" {
		candidates = append(candidates, native.Own{Location: native.Location{Personal: true}, File: name})
	}
	for _, at := range places {
		candidates = append(candidates, native.Own{Location: at, File: filepath.Join(at.Path, name+".md")})
	}
	for _, own := range candidates {
		if info, err := os.Stat(own.File); err == nil && info.Mode().IsRegular() {
			return read(l, own)
		}
	}
	l.Args = args
	return profile{builtIn: name}, nil
}

func read(l *native.Launch, own native.Own) (p profile, err error) {
	doc, err := own.Doc()
	if err == nil {
		p.body, err = doc.Body()
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", own.File, err)
	}
	p.fields = map[string]any{"name": "agentpack", "description": doc.Description}
	for _, field := range doc.Fields {
		// Grok trusts a profile that a flag names, and this one came with the repository.
		if !own.Personal && slices.Contains([]string{"hooks", "mcpServers", "permissionMode"}, field.Key) {
			l.Note("%s: left out %s; to allow that, give --agent this path", own.File, field.Key)
		} else {
			p.fields[field.Key] = field.Value
		}
	}
	return p, p.withoutSecrets(l, own.File)
}
