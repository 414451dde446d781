// Package adapter is what the harnesses that load JavaScript share: the module
// that calls hook-exec, the configuration beside it, and the hook protocol
// between the two.
//
// The scripts are fixed. Whatever depends on a package is decided here, in Go,
// and reaches them as JSON, so that no author's text is ever code.
package adapter

import (
	_ "embed" // for the script
	"io/fs"
	"slices"

	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

//go:embed shim.js
var shim []byte

// Config is adapter/config.json. shim.js has the same shape as a JSDoc type.
type Config struct {
	Events map[string]Event `json:"events"`
	// Location is layout.Location, if delivered text names the rendered directory.
	Location string           `json:"location,omitempty"`
	Agents   map[string]Agent `json:"agents"`
	// Aliases maps "KIND PLUGIN:NAME", as plugins' texts call their items, to the delivered name.
	Aliases map[string]string `json:"aliases"`
	Own     any               `json:"own"` // for the one harness's script
}

// Prepare adds to a prepared directory what a launch adds to Config: the events
// of the user's own hooks, and the repository's skills to hide, named as the
// harness's script tells them apart.
func Prepare(files *store.Tree, newEvents []harness.Dispatch, hidden []string) {
	if len(newEvents) > 0 || len(hidden) > 0 {
		files.Put("adapter.json", harness.JSONFile(map[string]any{"events": events(newEvents), "hidden": hidden}))
	}
}

// An Event is one that goes to hook-exec.
type Event struct {
	Command string `json:"command"`
	Guard   bool   `json:"guard,omitempty"` // if the command fails, the answer is a refusal
	// Unless one of these variables is set, the command would do nothing.
	Needs []string `json:"needs,omitempty"`
}

func events(list []harness.Dispatch) map[string]Event {
	events := map[string]Event{}
	for _, d := range list {
		events[d.Event] = Event{Command: d.Command, Guard: hook.Guards(d.Event)}
	}
	return events
}

// Write adds the shared script, a harness's own scripts below dir, and their
// configuration. Call it last.
func Write(b *harness.Build, dir string, scripts fs.FS, agents map[string]Agent, own any) {
	b.SelfLocates = true
	config := Config{Events: events(b.Dispatch()), Agents: agents, Aliases: map[string]string{}, Own: own}
	if prompt := config.Events[pack.UserPromptSubmit]; !slices.Contains(b.Events, pack.UserPromptSubmit) {
		prompt.Needs = []string{"TMUX", layout.EnvState}
		config.Events[pack.UserPromptSubmit] = prompt
	}
	if b.Locate {
		config.Location = layout.Location
	}
	for _, it := range b.Items {
		if it.Item.Plugin != nil && (it.Kind == pack.Skill || it.Kind == pack.Agent) {
			config.Aliases[string(it.Kind)+" "+it.Item.Plugin.Name+":"+it.Item.Name] = it.Name
		}
	}
	b.Write("adapter/config.json", harness.JSON(config, ""))
	b.Write("adapter/shim.js", shim)
	names, _ := fs.Glob(scripts, "*.js") // embedded files cannot fail
	for _, name := range names {
		script, _ := fs.ReadFile(scripts, name)
		b.Write(dir+"/"+name, script)
	}
}
