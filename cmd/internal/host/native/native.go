// Package native describes a harness's machine side: where it keeps and finds
// things by itself, and what must be made for it at launch. Each package under
// host fills in one Host. A harness's own files are only ever read.
package native

import (
	"cmp"
	"os"
	"os/exec"

	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/launcher"
)

// A Host is one harness. Every function but those of Harness may be nil.
type Host struct {
	harness.Harness
	Conversations Conversations

	// Finds returns where the harness looks for items by itself.
	Finds func(Place) []Location
	// Keeps returns where a repository keeps things in this harness's own format,
	// for import.
	Keeps func() []Source
	// Sees returns those sources, of any harness, that it would load if started now.
	Sees func(Place) []Source
	// Check asks its real program what it has of a rendered directory, for doctor.
	Check func(*Probe) error
	// Loads returns the instruction files that it reads by itself, whether or not
	// they exist.
	Loads func(Place) []string
	// Trusts reports whether it reads the repository's part of Finds and Loads at
	// all. Reach applies it.
	Trusts func(Place) bool
	// Prepare adds what only this harness needs to a launch.
	Prepare func(*Launch) error
	// Headless returns the arguments that make its bare program answer the prompt on
	// its standard input. With tools, it may read files; it may never change any.
	Headless func(tools bool) []string
	// HeadlessEnv returns the NAME=VALUE entries that those arguments rely on.
	HeadlessEnv func(tools bool) ([]string, error)
	// Complete adds to a hook event what the harness's payload leaves out. It is
	// called only if there are handlers.
	Complete func(e *hook.Event, dir string)
}

// Reach returns as much of a place as the harness reads by itself: in a folder
// that it does not trust, the home directory alone.
func (h *Host) Reach(p Place) Place {
	if h.Trusts != nil && !h.Trusts(p) {
		return Place{Home: p.Home, Watch: p.Watch}
	}
	return p
}

// Program returns the path of the program that a harness's launcher would start.
func Program(info harness.Info) (string, error) {
	return exec.LookPath(cmp.Or(os.Getenv(launcher.Variable(info.Name, "BIN")), info.Program))
}
