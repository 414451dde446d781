package local

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/lock/vars"
	"agentpack/nix/store"
)

func refuseCredentials(dir string, tree *store.Node) error {
	for _, kind := range []pack.Kind{pack.MCP, pack.HookDef} {
		for _, name := range pack.DefaultPaths(kind) {
			if !tree.Get(name).IsFile() {
				continue
			}
			data, err := tree.Get(name).Read()
			if err != nil {
				return err
			}
			if err := literal(kind, data); err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
			}
		}
	}
	return nil
}

func literal(kind pack.Kind, data []byte) error {
	if kind == pack.HookDef {
		hooks, _, _ := pack.ReadHooks(data) // a broken file is reported when the package is read
		for _, h := range hooks {
			// Not its command: one that guards against secrets has to spell them.
			if err := (&pack.Server{URL: h.URL, Headers: h.Headers, Env: h.Env}).Literal(); err != nil {
				return fmt.Errorf("%s hook: %w", h.Event, err)
			}
		}
		return nil
	}
	servers, problems, err := pack.ReadServers(data)
	for _, key := range slices.Sorted(maps.Keys(servers)) {
		if err := servers[key].Literal(); err != nil {
			return fmt.Errorf("server %q: %w", key, err)
		}
	}
	if err == nil && problems == nil {
		return nil
	}
	// What cannot be read as a server would be copied all the same.
	for n, line := range strings.Split(pack.Text(data), "\n") {
		parts := strings.Split(line, `"`)
		for i, part := range parts {
			key := ""
			if i >= 2 && strings.TrimSpace(parts[i-1]) == ":" {
				key = parts[i-2]
			}
			if vars.Credential(key, part) {
				return fmt.Errorf("line %d holds a literal credential; keep it in the environment and write ${TOKEN} in its place", n+1)
			}
		}
	}
	return nil
}
