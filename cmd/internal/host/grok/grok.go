// Package grok is the Grok CLI's machine side.
package grok

import (
	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness/grok"
)

// Host returns the Grok CLI.
func Host() *native.Host {
	return &native.Host{Conversations: conversations(), Harness: grok.Harness{}, Prepare: prepare, Sees: sees}
}

func prepare(l *native.Launch) error {
	fields := []pack.Field{{Key: "name", Value: "agentpack"}, {Key: "description", Value: "agentpack"}}
	l.Files.Put(grok.ProfileFile, store.Bytes(store.File, pack.Markdown(fields, l.Preamble)))
	return nil
}
