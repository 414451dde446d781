// Package host holds the one list of harnesses.
package host

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"agentpack/cmd/internal/host/agy"
	"agentpack/cmd/internal/host/claude"
	"agentpack/cmd/internal/host/codex"
	"agentpack/cmd/internal/host/copilot"
	"agentpack/cmd/internal/host/cursor"
	"agentpack/cmd/internal/host/grok"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/host/opencode"
	"agentpack/cmd/internal/host/pi"
	"agentpack/lock/suggest"
	"agentpack/render/launcher"
)

// All returns every harness.
func All() []*native.Host {
	return []*native.Host{
		claude.Host(),
		codex.Host(),
		opencode.Host(),
		cursor.Host(),
		pi.Host(),
		copilot.Host(),
		grok.Host(),
		agy.Host(),
	}
}

// Names returns the name of every harness.
func Names() (names []string) {
	for _, h := range All() {
		names = append(names, h.Info().Name)
	}
	return names
}

// Lookup returns the harness with this name or alias, or nil.
func Lookup(name string) *native.Host {
	for _, h := range All() {
		if info := h.Info(); info.Name == name || slices.Contains(info.Aliases, name) {
			return h
		}
	}
	return nil
}

// Find is Lookup with an error that suggests a name.
func Find(name string) (*native.Host, error) {
	if h := Lookup(name); h != nil {
		return h, nil
	}
	return nil, fmt.Errorf("no harness %q%s", name, suggest.Hint(name, Names()))
}

// Program returns the path of the program that a launcher would start.
func Program(h *native.Host) (string, error) {
	info := h.Info()
	if program := os.Getenv(launcher.Variable(info.Name, "BIN")); program != "" {
		return exec.LookPath(program)
	}
	return exec.LookPath(info.Program)
}

// Installed returns the harnesses whose programs are there.
func Installed() []*native.Host {
	return slices.DeleteFunc(All(), func(h *native.Host) bool {
		_, err := Program(h)
		return err != nil
	})
}
