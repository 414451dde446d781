// Package opencode is OpenCode's machine side.
package opencode

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/harness/adapter"
	"agentpack/render/harness/opencode"
	"agentpack/render/hook"
	"agentpack/render/launcher"

	"github.com/tidwall/pretty"
)

// Host returns OpenCode.
func Host() *native.Host {
	return &native.Host{
		Keeps: keeps, Sees: sees, Check: check,

		Conversations: conversations(),

		Harness: opencode.Harness{},
		Finds:   finds,
		Loads:   loads,
		Prepare: prepare,

		Headless: func(bool) []string {
			return []string{"run", "--agent", judge, "--title", "agentpack hook"}
		},
		HeadlessEnv: defineJudge,
	}
}

func configDir(p native.Place) string {
	return filepath.Join(p.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
}

// on reports whether one of OpenCode's switches is on.
func on(p native.Place, variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool {
		return p.Watch.Getenv(name) == "1" || strings.EqualFold(p.Watch.Getenv(name), "true")
	})
}

func finds(p native.Place) []native.Location {
	var shared []string
	if !on(p, "OPENCODE_DISABLE_EXTERNAL_SKILLS") {
		if shared = []string{".agents/skills"}; !on(p, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS") {
			shared = append(shared, ".claude/skills")
		}
	}
	locations := slices.Concat(p.InRepo(pack.Skill, shared...), p.InHome(pack.Skill, append(shared, configDir(p)+"/skills", configDir(p)+"/skill")...))
	if on(p, "OPENCODE_DISABLE_PROJECT_CONFIG") {
		return locations
	}
	for _, kind := range []pack.Kind{pack.Skill, pack.Command, pack.Agent} {
		locations = append(locations, p.InRepo(kind, ".opencode/"+string(kind)+"s", ".opencode/"+string(kind))...)
	}
	return locations
}

// loads follows OpenCode 1.19, which reads the first of the user's files that
// exists, and in the project every file of the first name that it finds.
func loads(p native.Place) []string {
	personal, names := []string{filepath.Join(configDir(p), "AGENTS.md")}, []string{"AGENTS.md", "CONTEXT.md"}
	if !on(p, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT") {
		personal, names = append(personal, filepath.Join(p.Home, ".claude/CLAUDE.md")), slices.Insert(names, 1, "CLAUDE.md")
	}
	files := native.First(personal...)
	for _, name := range names {
		if chain := p.Chain(name); native.First(chain...) != nil && !on(p, "OPENCODE_DISABLE_PROJECT_CONFIG") {
			return append(files, chain...)
		}
	}
	return files
}

func prepare(l *native.Launch) error {
	args := l.Args
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	flags := strings.Fields(os.Getenv(launcher.Variable(l.Config.Harness, "FLAGS")))
	if on(l.Place, opencode.EnvPure) || slices.Contains(append(flags, args...), opencode.PureFlag) {
		return opencode.ErrPure
	}
	if strings.ContainsAny(l.Dir, `?\`) {
		return fmt.Errorf("OpenCode cannot load a plugin from %s, which has a ? or \\ in it: set AGENTPACK_HOME to another directory", l.Dir)
	}
	adapter.Prepare(&l.Files, l.NewEvents, hiddenNames(l))
	if os.Getenv(opencode.EnvConfig) == "" {
		return nil
	}

	// The user's file keeps its variable, and the plugin goes into the other one.
	content, err := withContent(func(config map[string]any) {
		opencode.AddPlugin(config, (&url.URL{Scheme: "file", Path: filepath.Join(l.Dir, opencode.PluginFile)}).String())
	})
	l.Setenv(opencode.EnvContent, content)
	return err
}

// judge is the agent that answers for a hook. Each of OpenCode's own can run commands.
const judge = "agentpack-hook"

func defineJudge(tools bool) ([]string, error) {
	// The last rule that matches wins, and "*" sorts first.
	permission := map[string]any{"*": "deny"}
	if tools {
		permission["glob"], permission["grep"] = "allow", "allow"
		permission["read"] = map[string]string{"*": "allow", "*.env": "deny", "*.env.*": "deny"}
	}
	content, err := withContent(func(config map[string]any) {
		agents, _ := config["agent"].(map[string]any)
		if agents == nil {
			agents = map[string]any{}
		}
		agents[judge], config["agent"] = map[string]any{"mode": "primary", "permission": permission}, agents
	})
	return []string{opencode.EnvContent + "=" + content}, err
}

// withContent returns the user's inline configuration with a change. It may hold secrets.
func withContent(change func(config map[string]any)) (string, error) {
	config := map[string]any{}
	if text := os.Getenv(opencode.EnvContent); text != "" {
		var err error
		if config, err = hook.Object(pretty.Spec([]byte(text))); err != nil || config == nil {
			return "", errors.New(opencode.EnvContent + " does not hold a JSON object: mend or unset it")
		}
	}
	change(config)
	return string(harness.JSON(config, "")), nil
}

// hiddenNames returns the names to deny. OpenCode goes by a skill's frontmatter,
// and cannot tell apart two of one name, so one that is also wanted stays.
func hiddenNames(l *native.Launch) (names []string) {
	if len(l.Hidden) == 0 {
		return nil
	}
	var wanted []string
	for _, o := range Host().Own(l.Place) {
		if o.Kind != pack.Skill {
			continue
		}
		doc, err := o.Doc()
		if err != nil || doc.Title == "" {
			continue
		}
		if slices.Contains(l.Hidden, o) {
			names = append(names, doc.Title)
		} else {
			wanted = append(wanted, doc.Title)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
}
