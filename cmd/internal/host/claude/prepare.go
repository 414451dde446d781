package claude

import (
	"fmt"
	"os"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/lock/vars"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/harness/claude"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

// joinPreamble appends the user's own prompt file to the preamble, which it would displace.
func joinPreamble(l *native.Launch) error {
	if l.Preamble == "" {
		return nil
	}
	files := l.Take(nil, claude.PreambleFlag)
	if len(files) == 0 {
		return nil
	}
	data, err := os.ReadFile(files[len(files)-1])
	l.Files.Put(layout.PreambleFile, store.Text(l.Preamble+"\n"+pack.Text(data)))
	return err
}

// hideSkills turns off the repository's skills in a settings file. Only the
// last --settings counts, so the user's own is merged into it.
func hideSkills(l *native.Launch) error {
	if len(l.Hidden) == 0 {
		return nil
	}
	settings := map[string]any{}
	if given := l.Take(nil, "--settings"); len(given) > 0 {
		var err error
		if settings, err = readSettings(given[len(given)-1]); err != nil {
			return err
		}
	}
	overrides, _ := settings["skillOverrides"].(map[string]any)
	if overrides == nil {
		overrides = map[string]any{}
	}
	for _, skill := range l.Hidden {
		// The setting goes by name, and a personal skill of that name has the upper hand anyway.
		if _, err := os.Stat(configDir(l.Place) + "/skills/" + skill.Name); err != nil && overrides[skill.Name] == nil {
			overrides[skill.Name] = "off"
		}
	}
	settings["skillOverrides"] = overrides
	l.Files.Put(claude.SettingsFile, store.Bytes(store.File, harness.JSON(settings, "")))
	return nil
}

// readSettings reads the value of --settings. Credentials under "env" go
// straight into the environment, so that no file of ours holds them.
func readSettings(value string) (settings map[string]any, err error) {
	data := []byte(value)
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		if data, err = os.ReadFile(value); err != nil {
			return nil, fmt.Errorf("--settings: %w", err)
		}
	}
	if settings, err = hook.Object([]byte(pack.Text(data))); err != nil || settings == nil {
		return nil, fmt.Errorf("--settings does not hold a JSON object")
	}
	env, _ := settings["env"].(map[string]any)
	for name, value := range env {
		if text, _ := value.(string); vars.Credential(name, text) {
			delete(env, name)
			if err := os.Setenv(name, text); err != nil {
				return nil, err
			}
		}
	}
	return settings, nil
}
