package pack

import (
	"encoding/json"
	"maps"
	"slices"

	"agentpack/lock/vars"
)

// A Server is an MCP server: a program (Command) or a remote (URL). Every
// string may hold ${VAR} references. A manifest's [mcp.servers.NAME] has this shape.
type Server struct {
	Command string            `json:"command,omitempty" toml:"command,omitempty"`
	Args    []string          `json:"args,omitempty"    toml:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"     toml:"env,omitempty"`
	// EnvFiles maps a variable to a file that holds its value, read at launch.
	EnvFiles map[string]string `json:"env_files,omitempty" toml:"env_files,omitempty"`
	Cwd      string            `json:"cwd,omitempty"       toml:"cwd,omitempty"`

	URL     string            `json:"url,omitempty"     toml:"url,omitempty"`
	Type    string            `json:"type,omitempty"    toml:"type,omitempty"` // "stdio", "http" or "sse"; always set once read
	Headers map[string]string `json:"headers,omitempty" toml:"headers,omitempty"`
	OAuth   *OAuth            `json:"oauth,omitempty"   toml:"oauth,omitempty"`

	Disabled bool `json:"disabled,omitempty" toml:"disabled,omitempty"`
	// Ignored names the keys of a package's declaration that have no meaning here.
	Ignored []string `json:"-" toml:"-"`
}

// OAuth is a remote server's registered client.
type OAuth struct {
	ClientID     string   `json:"client_id,omitempty"     toml:"client_id,omitempty"`
	ClientSecret string   `json:"client_secret,omitempty" toml:"client_secret,omitempty"`
	CallbackPort int      `json:"callback_port,omitempty" toml:"callback_port,omitempty"`
	Scopes       []string `json:"scopes,omitempty"        toml:"scopes,omitempty"`
	MetadataURL  string   `json:"metadata_url,omitempty"  toml:"metadata_url,omitempty"`
}

// Remote reports whether the server is reached by URL.
func (s *Server) Remote() bool { return s.URL != "" }

// Refs returns the variables that the server's definition names.
func (s *Server) Refs() []vars.Ref {
	texts := append([]string{s.Command, s.Cwd, s.URL}, s.Args...)
	for _, table := range []map[string]string{s.Env, s.EnvFiles, s.Headers} {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			texts = append(texts, table[key])
		}
	}
	return vars.Refs(texts...)
}

// A LanguageServer is a program that speaks LSP.
type LanguageServer struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Languages maps a file extension, with its dot, to a language id.
	Languages map[string]string `json:"extensionToLanguage"`
	// Extra holds Claude Code's other fields (initializationOptions, settings, …).
	Extra map[string]json.RawMessage `json:"-"`
}
