package harness

import (
	"bytes"
	"encoding/json"

	"agentpack/nix/store"
)

// JSON encodes a value of our own making, with map keys sorted and <, > and &
// left as they are. With no indent it is compact.
func JSON(value any, indent string) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(value); err != nil {
		panic(err) // only a type that JSON cannot hold, which is a bug
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

// JSONFile returns a JSON file.
func JSONFile(value any) *store.Node { return store.Bytes(store.File, append(JSON(value, "  "), '\n')) }
