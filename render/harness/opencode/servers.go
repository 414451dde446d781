package opencode

import (
	"maps"
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/lock/vars"
	"agentpack/render/harness"
)

// A server is OpenCode's entry for an MCP server, and apart from it the values
// that the plugin fills in from the environment.
type server struct {
	Entry   map[string]any         `json:"entry"`
	Headers map[string][]vars.Part `json:"headers,omitempty"`
	OAuth   map[string][]vars.Part `json:"oauth,omitempty"`
}

func servers(b *harness.Build) map[string]server {
	table := map[string]server{}
	for it := range b.Each(pack.MCP) {
		s := it.Server
		it.Deliver(harness.Native)
		// OpenCode prints and stores a server's URL, so one with a secret is not given to it.
		if s.Remote() && len(vars.Refs(s.URL)) == 0 && !slices.ContainsFunc(s.Refs(), func(r vars.Ref) bool { return harness.Provided(r.Name) }) {
			table[it.Name] = remote(it)
			continue
		}
		if s.Remote() {
			it.Deliver(harness.Emulated, "relayed by agentpack, without OAuth sign-in")
		}
		p := b.Stdio(it)
		table[it.Name] = server{Entry: program(p, "environment", map[string]any{"type": "local"})}
	}
	return table
}

func remote(it *harness.Item) server {
	s := server{Entry: map[string]any{"type": "remote", "url": it.Server.URL}, Headers: map[string][]vars.Part{}}
	for name, value := range it.Server.Headers {
		s.Headers[name] = append([]vars.Part{}, vars.Split(value)...)
		if strings.EqualFold(name, "Authorization") {
			s.Entry["oauth"] = false // or a refused token starts a sign-in
		}
	}
	if o := it.Server.OAuth; o != nil {
		client := map[string]any{}
		if o.CallbackPort != 0 {
			client["callbackPort"] = o.CallbackPort
		}
		s.Entry["oauth"] = client
		s.OAuth = map[string][]vars.Part{"clientId": vars.Split(o.ClientID), "clientSecret": vars.Split(o.ClientSecret), "scope": vars.Split(strings.Join(o.Scopes, " "))}
		maps.DeleteFunc(s.OAuth, func(_ string, parts []vars.Part) bool { return parts == nil })
		if o.MetadataURL != "" {
			it.Note("without its OAuth metadata_url")
		}
	}
	return s
}

func languageServers(b *harness.Build) map[string]any {
	table := map[string]any{}
	for it := range b.Each(pack.LSP) {
		entry := program(b.Stdio(it), "env", map[string]any{"extensions": slices.Sorted(maps.Keys(it.LSP.Languages))})
		it.Deliver(harness.Native)
		for _, key := range slices.Sorted(maps.Keys(it.LSP.Extra)) {
			if key == "initializationOptions" {
				entry["initialization"] = it.LSP.Extra[key]
			} else {
				it.Lose(key)
			}
		}
		table[it.Name] = entry
	}
	return table
}

func program(p harness.Program, envKey string, entry map[string]any) map[string]any {
	entry["command"] = append([]string{p.Command}, p.Args...)
	if len(p.Env) > 0 {
		entry[envKey] = p.Env
	}
	return entry
}
