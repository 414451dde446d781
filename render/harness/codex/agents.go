package codex

import (
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/render/harness"
	"agentpack/render/launcher"

	"github.com/pelletier/go-toml/v2"
)

// role is an agent's config file. Any other key of the author's would be fatal.
type role struct {
	Instructions string `toml:"developer_instructions"`
	Sandbox      string `toml:"sandbox_mode,omitempty"`
}

func agents(b *harness.Build) {
	// The table also holds Codex's own settings.
	var names harness.Names
	for _, setting := range []string{"enabled", "max_threads", "max_depth", "job_max_runtime_seconds", "interrupt_message"} {
		names.Take(setting)
	}
	for it := range b.Each(pack.Agent) {
		it.Name = names.Take(it.Name, it.Name+"-agent")
		r := role{Instructions: b.Body(it, "")}
		if strings.TrimSpace(r.Instructions) == "" {
			r.Instructions = it.Description
		}
		it.Deliver(harness.Converted)
		if it.Doc.Tools != nil || len(it.Doc.DeniedTools) > 0 {
			if !slices.ContainsFunc([]string{"Edit", "Write"}, func(tool string) bool { return slices.Contains(it.Doc.Tools, tool) }) {
				r.Sandbox = "read-only"
			}
		}
		if it.Doc.Model != "" {
			it.Note("without its model " + it.Doc.Model)
		}
		data, err := toml.Marshal(r)
		if err != nil {
			it.Drop(err.Error())
			continue
		}
		file := "agents/" + it.Name + ".toml"
		b.Write(file, data)
		set(b, launcher.Always, "agents."+it.Name+".description", it.Description)
		// A value that is not TOML is taken as text, so any path is safe unquoted.
		b.Launch.Args("-c", launcher.Text("agents."+it.Name+".config_file=")+launcher.Dir(file))
	}
}
