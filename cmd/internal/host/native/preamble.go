package native

import (
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/layout"
)

// WritePreamble prepares harness.PreambleDir in the given form, if this launch's
// preamble is not the rendered one.
func (l *Launch) WritePreamble(form func(text string) *store.Node) {
	if l.Files.Root().Get(layout.PreambleFile) != nil {
		l.Files.Put(harness.PreambleDir, form(l.Preamble))
	}
}
