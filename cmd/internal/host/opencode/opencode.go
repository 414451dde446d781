// Package opencode is OpenCode's machine side.
package opencode

import (
	"agentpack/cmd/internal/host/native"
	"agentpack/render/harness/opencode"
)

// Host returns OpenCode.
func Host() *native.Host {
	return &native.Host{
		Conversations: conversations(),

		Harness: opencode.Harness{},
	}
}
