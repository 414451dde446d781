package codex

import (
	"bytes"
	"strings"

	"agentpack/render/harness"
	"agentpack/render/launcher"

	"github.com/pelletier/go-toml/v2"
)

// Override returns the argument of -c that sets key.
func Override(key string, value any) string {
	var buf bytes.Buffer
	if err := toml.NewEncoder(&buf).SetTablesInline(true).Encode(map[string]any{"v": value}); err != nil {
		panic(err) // only a type that TOML cannot hold, which is a bug
	}
	return key + "=" + strings.TrimSuffix(strings.TrimPrefix(buf.String(), "v = "), "\n")
}

func set(b *harness.Build, cond launcher.Cond, key string, value any) {
	b.Launch.ArgsIf(cond, "-c", launcher.Text(Override(key, value)))
}
