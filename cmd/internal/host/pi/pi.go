// Package pi is pi's machine side.
package pi

import (
	"agentpack/cmd/internal/host/native"
	"agentpack/render/harness/pi"
)

// Host returns pi.
func Host() *native.Host {
	return &native.Host{
		Conversations: conversations(),

		Harness: pi.Harness{},
	}
}
