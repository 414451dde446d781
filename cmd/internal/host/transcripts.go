package host

import (
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/transcript"
)

// Transcripts returns where some harnesses keep their conversations.
func Transcripts(p native.Place, hosts ...*native.Host) transcript.Sources {
	sources := transcript.Sources{}
	for _, h := range hosts {
		sources[h.Info().Name] = h.Conversations.Source(p)
	}
	return sources
}
