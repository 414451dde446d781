package manifest

import (
	"agentpack/lock/pack"
	"agentpack/lock/tomldoc"
	"agentpack/lock/vars"
)

func readServer(name string, v tomldoc.Value) *pack.Server {
	v.Only("command", "args", "env", "env_files", "cwd", "url", "type", "headers", "oauth", "disabled")
	s := &pack.Server{
		Command: v.Get("command").Text(), Args: v.Get("args").Texts(), Cwd: v.Get("cwd").Text(),
		Env: v.Get("env").TextTable(), EnvFiles: v.Get("env_files").TextTable(),
		URL: v.Get("url").Text(), Type: v.Get("type").Text(), Headers: v.Get("headers").TextTable(),
		Disabled: v.Get("disabled").Bool(),
	}
	if o := v.Get("oauth"); o.Exists() {
		o.Only("client_id", "client_secret", "callback_port", "scopes", "metadata_url")
		s.OAuth = &pack.OAuth{
			ClientID: o.Get("client_id").Text(), ClientSecret: o.Get("client_secret").Text(),
			CallbackPort: o.Get("callback_port").Int(), Scopes: o.Get("scopes").Texts(), MetadataURL: o.Get("metadata_url").Text(),
		}
	}
	if s.Type == "" {
		if s.Type = "stdio"; s.Remote() {
			s.Type = "http"
		}
	}
	return s
}

func readHarness(name string, v tomldoc.Value) Settings {
	for _, key := range []string{"enable", "disable"} {
		if v.Get(key).Exists() {
			v.Get(key).Fail("%s belongs to a mode; move it to [%s]", key, tomldoc.Key("modes", DefaultMode, "harness", name))
		}
	}
	v.Only("model", "effort", "flags", "env")
	return readSettings(v)
}

func readSettings(v tomldoc.Value) Settings {
	s := Settings{Model: v.Get("model").Text(), Effort: v.Get("effort").Text(), Flags: v.Get("flags").Texts(), Env: v.Get("env").TextTable()}
	for _, name := range v.Get("env").Keys() {
		if !vars.IsName(name) {
			v.Get("env").Get(name).Fail(`%q cannot name a variable; use letters, digits and "_"`, name)
		}
	}
	return s
}

func tokenLike(user string) bool { return len(user) >= 32 }
