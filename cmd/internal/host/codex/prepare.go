package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness/codex"

	"github.com/pelletier/go-toml/v2"
)

// config is what we need to know of Codex's own.
type config struct {
	Servers map[string]struct{} `toml:"mcp_servers"`
	Skills  struct{ Config []map[string]any }
}

// originals returns the skills that Codex finds by itself and that the catalogue has too.
func originals(l *native.Launch) []native.Own {
	var copies map[string]string
	if native.ReadJSON(l.Dir, codex.CopiesFile, &copies) != nil {
		return nil
	}
	return slices.DeleteFunc(Host().Own(l.Place, nil), func(o native.Own) bool {
		file := copies[pack.Slug(o.Name)]
		if file == "" {
			return true
		}
		doc, err := native.Own{File: filepath.Join(l.Dir, file)}.Doc()
		return err != nil || !o.SameText(doc)
	})
}

func prepare(l *native.Launch) error {
	l.Hidden = append(l.Hidden, originals(l)...)
	if len(l.Hidden) == 0 && len(l.Config.Servers) == 0 {
		return nil
	}
	// What does not parse is left for Codex to report.
	var own config
	data, _ := os.ReadFile(filepath.Join(configDir(l.Place), "config.toml"))
	_ = toml.Unmarshal(data, &own)
	for _, name := range l.Config.Servers {
		if _, defined := own.Servers[name]; defined {
			l.Files.Put(codex.ShadowedDir+name, store.Text(""))
			l.Note("MCP server %q: your own in Codex's config.toml is used, not the project's", name)
		}
	}
	if len(l.Hidden) == 0 {
		return nil
	}
	var rules []map[string]any
	for _, skill := range l.Hidden {
		rules = append(rules, map[string]any{"path": skill.File, "enabled": false})
	}
	// A later override of the list would replace ours.
	l.Take(func(value string) bool {
		var given config
		if !strings.HasPrefix(value, "skills.config") || toml.Unmarshal([]byte(value), &given) != nil {
			return false
		}
		rules = append(rules, given.Skills.Config...)
		return true
	}, "-c", "--config")
	l.Files.Put(codex.SkillsFile, store.Text(codex.Override("skills.config", rules)))
	return nil
}
