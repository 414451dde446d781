package prepare

import (
	"os"
	"strings"

	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/layout"
)

// handOver ends the preamble with the record of an earlier conversation, if this
// launch was given one. No other route takes so much text to every harness.
func (res *Result) handOver() error {
	file := os.Getenv(layout.EnvHandover)
	if file == "" {
		return nil
	}
	unsetenv(layout.EnvHandover) // an agent that this one starts does not get it
	data, err := os.ReadFile(file)
	res.Files.Put(layout.HandoverFile, store.Bytes(store.File, data))
	res.Parts = append(res.Parts, harness.Part{Source: layout.HandoverFile, Text: strings.TrimSpace(string(data))})
	return err
}
