package codex

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/lock/tomldoc"
	"agentpack/render/harness"
)

func keeps() []native.Source {
	// Codex reads no project's prompts, but people keep them there.
	return append(settings(), skills(), native.Source{Path: ".codex/prompts", Kind: pack.Command})
}

func skills() native.Source { return native.Source{Path: ".codex/skills", Kind: pack.Skill} }

func settings() []native.Source {
	return []native.Source{
		{Path: ".codex/config.toml", Read: readConfig},
		{Path: ".codex/agents/*.toml", Read: readAgent},
		{Path: ".codex/hooks.json", Read: native.ReadHookFile},
	}
}

// sees follows Codex 0.177: a project's settings count once the user trusts it,
// and a file's hooks once the user has reviewed them.
func sees(p native.Place) []native.Source {
	data, _ := p.Watch.ReadFile(filepath.Join(configDir(p), "config.toml"))
	user, _ := decode(data)
	level := func(dir string) any { return native.Table(native.Table(user["projects"])[dir])["trust_level"] }
	reviewed := native.Rest(native.Table(native.Table(user["hooks"])["state"]))

	sources := native.In(p.Chain("."), skills())
	for _, s := range native.In(p.Chain("."), settings()...) {
		if !slices.ContainsFunc(reviewed, func(key string) bool { return strings.HasPrefix(key, s.Path+":") }) {
			s.Without = pack.HookDef
		}
		if cmp.Or(level(s.Dir), level(p.Root), level(p.MainCheckout())) == "trusted" {
			sources = append(sources, s)
		}
	}
	return sources
}

func decode(data []byte) (map[string]any, error) {
	doc, err := tomldoc.Parse("line", []byte(pack.Text(data)))
	if err != nil {
		return nil, errors.New(strings.NewReplacer("line: ", "", "line:", "line ").Replace(err.Error()))
	}
	return native.Table(doc.Root().Raw()), nil
}

func readConfig(r *native.Reader, data []byte) error {
	config, err := decode(data)
	if err != nil {
		return err
	}
	servers := native.Table(config["mcp_servers"])
	for _, name := range native.Rest(servers) {
		if err := server(r, name, native.Table(servers[name])); err != nil {
			return err
		}
	}
	hooks := native.Table(config["hooks"])
	delete(hooks, "state")
	if len(hooks) > 0 {
		r.Hooks(hooks)
	}
	agents := native.Table(config["agents"])
	for _, name := range native.Rest(agents) {
		role := native.Table(agents[name])
		file, _ := role["config_file"].(string)
		if file == "" {
			r.Leave("agents.%s: it has no config_file, so it is a setting", name)
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(r.File), file)
		}
		data, err := r.Open(file)
		if err == nil {
			err = agent(r, data, name, role["description"])
		}
		if err != nil {
			r.Leave("the agent %s: its config_file: %v", name, err)
		}
	}
	r.LeaveRest(config, "mcp_servers", "hooks", "agents")
	return nil
}

func server(r *native.Reader, name string, table map[string]any) error {
	if passed := native.List(table["env_vars"]); len(passed) > 0 {
		env := map[string]any{}
		for _, variable := range passed {
			variable = cmp.Or(native.Table(variable)["name"], variable)
			env[fmt.Sprint(variable)] = fmt.Sprintf("${%s:-}", variable)
		}
		for key, value := range native.Table(table["env"]) {
			env[key] = value
		}
		table["env"] = env
	}
	delete(table, "env_vars")
	// A time-out can be inf, which JSON cannot hold.
	for key, value := range table {
		if number, ok := value.(float64); ok {
			table[key] = fmt.Sprint(number)
		}
	}
	first := len(r.Originals)
	err := r.Servers(harness.JSON(map[string]any{"mcpServers": map[string]any{name: table}}, ""))
	for _, o := range r.Originals[first:] {
		if table["enabled_tools"] != nil || len(native.List(table["disabled_tools"])) > 0 {
			o.Server.Disabled = true
			o.Notes = append(o.Notes, "off until a mode enables it, as its tools cannot be limited elsewhere")
		}
	}
	return err
}

func readAgent(r *native.Reader, data []byte) error {
	// A file with no name is a role's, which config.toml names.
	if role, err := decode(data); err != nil || role["name"] == nil {
		return err
	}
	return agent(r, data, "", nil)
}

func agent(r *native.Reader, data []byte, name string, description any) error {
	role, err := decode(data)
	if err != nil {
		return err
	}
	name = pack.Slug(cmp.Or(name, fmt.Sprint(role["name"])))
	fields := []pack.Field{{Key: "name", Value: name}, {Key: "description", Value: fmt.Sprint(cmp.Or[any](description, role["description"], name))}}
	taken := []string{"name", "description", "developer_instructions"}
	if role["sandbox_mode"] == "read-only" {
		fields, taken = append(fields, pack.Field{Key: "tools", Value: "Read, Grep, Glob"}), append(taken, "sandbox_mode")
	}
	body, _ := role["developer_instructions"].(string)
	o := r.Add(pack.Agent, name)
	o.Lose(native.Rest(role, taken...))
	return o.Rewrite(fields, body)
}
