package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"agentpack/testscripts/rig"
)

// odd is text that some format or shell would act on. Names can hold it too.
const odd = "a b'c\"d $(touch CANARY) `touch CANARY`, e: f\n- g #h \\t é日本;z"

// oddPlain has nothing that makes a server start through mcp-exec.
const oddPlain = "a b'c\"d `touch CANARY`, e: f\n- g #h \\t é日本;z"

// recorder writes its arguments, working directory and $VALUE into the file $OUT/$1.
const recorder = "#!/bin/sh\nprintf '%s\\0' \"$@\" \"$PWD\" \"${VALUE-}\" >\"$OUT/$1\"\n"

// A sessionStart is understood by every harness's protocol.
const sessionStart = `{"session_id": "s", "sessionId": "s", "conversationId": "s", "source": "startup"}`

func (m *machine) executable(name, text string) {
	m.write(name, text)
	m.check(os.Chmod(m.path(name), 0o755))
}

// deliveries returns how a harness gets each kind of item that it gets at all.
func (m *machine) deliveries(harness string) map[string]string {
	var list struct {
		Items []struct{ Kind, Delivery string }
	}
	m.check(json.Unmarshal([]byte(m.ok("list", "--json", "--harness", harness)), &list))
	how := map[string]string{}
	for _, it := range list.Items {
		if it.Delivery != "dropped" && it.Delivery != "" {
			how[it.Kind] = it.Delivery
		}
	}
	return how
}

// throughHookExec reports whether hooks with this delivery are ours to run.
func throughHookExec(delivery string) bool { return delivery != "" && delivery != "native" }

// oddMachine has odd text in every place that a user or an author can put it.
func oddMachine(t *testing.T) *machine {
	m := newMachine(t)
	m.cwd = "project " + odd
	data := "data " + strings.ReplaceAll(odd, `\`, "") // from which OpenCode could load nothing, as its launch says
	m = m.with("HOME="+m.path("home "+odd), "AGENTPACK_HOME="+m.path(data), "OUT="+m.path("out"), "GIVEN="+odd)
	q, plain := strconv.Quote(odd), strconv.Quote(oddPlain) // as JSON, TOML and YAML all read it
	doc := func(kind string) string {
		return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nText.\n", strconv.Quote(kind+odd), strconv.Quote(kind+" "+odd))
	}
	m.write(
		"kit/skills/skill"+odd+"/SKILL.md", doc("skill"), "kit/skills/skill"+odd+"/"+odd, "A side file.",
		"kit/commands/command"+odd+".md", doc("command"), "kit/agents/agent"+odd+".md", doc("agent"), "kit/rules/rule"+odd+".mdc", doc("rule"),
		"kit/.claude-plugin/plugin.json", `{"name": `+q+`, "description": `+q+`}`,
		"kit/hooks/hooks.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/record hook"}]}]}}`,
		"kit/.mcp.json", `{"mcpServers": {"shimmed": {"command": "${CLAUDE_PLUGIN_ROOT}/record", "args": ["server", `+q+`], "env": {"VALUE": "${GIVEN}"}},`+
			q+`: {"command": "server", "args": [`+plain+`], "env": {"VALUE": `+plain+`}}}}`,
		"home "+odd+"/.agent/AGENTS.md", odd,
		m.cwd+"/.agents/skills/own"+odd+"/SKILL.md", doc("own"), m.cwd+"/.claude/skills/own"+odd+"/SKILL.md", doc("own"),
		m.cwd+"/house "+odd+"/SKILL.md", doc("house"),
	)
	m.executable("kit/record", recorder)
	m.publish("kit")
	manifest := "[modes.default]\ndisable = ['repo:*']\n"
	for _, h := range harnesses {
		manifest += fmt.Sprintf("[harness.%s]\nflags = [%s]\nenv = { VALUE = %s }\n", h, strconv.Quote("--flag="+odd), q)
	}
	m.write(m.cwd+"/agentpack.toml", manifest)
	m.ok("add", "acme/kit", "./house "+odd)
	m.ok("mcp", "add", "own", "--", "server", odd)
	m.ok("trust")
	return m
}

func (m *machine) noCanary() {
	for _, name := range m.files(".") {
		if filepath.Base(name) == "CANARY" {
			m.Errorf("some text was run: %q exists", name)
		}
	}
}

func TestTextStaysTextInALaunch(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"dash", "bash", "busybox"} {
		t.Run(shell, func(t *testing.T) {
			m := oddMachine(t)
			// The shell is /bin/sh, so that it runs hooks and the launcher's second start too.
			under := m.under("unshare", "--mount", "/bin/sh", "-c", `mount --bind "$0" /bin/sh && exec "$@"`, rig.Need(t, shell))
			for _, h := range harnesses {
				script := `printf '%s\0' "$@" >"$OUT/args"; printf '%s\0' "$PWD" "$VALUE" >"$OUT/harness"; printf %s "$AGENTPACK_DIR"`
				how := m.deliveries(h)
				want := map[string][]string{"harness": {m.path(m.cwd), odd}}
				if how["mcp"] != "" {
					script += ` && "$AGENTPACK_BIN" mcp-exec shimmed`
					want["server"] = []string{"server", odd, m.path(m.cwd), odd}
				}
				if throughHookExec(how["hook"]) {
					script += ` && echo '` + sessionStart + `' | "$AGENTPACK_BIN" hook-exec ` + h + ` SessionStart >/dev/null`
					want["hook"] = []string{"hook", m.path(m.cwd), odd}
				}
				start := h
				for range 2 {
					m.remove("out")
					m.write("out/args", "")
					dir := under.with("STUB_RUN="+script).ok(start, "--", odd, "")
					for name, fields := range want {
						if got := m.read("out/" + name); got != strings.Join(fields, "\x00")+"\x00" {
							m.Errorf("%s: the %s got %q, want %q", h, name, got, fields)
						}
					}
					m.checkArguments(h, strings.Split(m.read("out/args"), "\x00"))
					start = dir + "/bin/" + h + "-default"
				}
			}
			m.noCanary()
		})
	}
}

// checkArguments looks for the user's, and for paths and overrides that are whole.
func (m *machine) checkArguments(harness string, args []string) {
	if !slices.Equal(args[max(len(args)-3, 0):], []string{odd, "", ""}) || !slices.Contains(args, "--flag="+odd) {
		m.Errorf("%s got %q", harness, args)
	}
	for i, arg := range args {
		words := []string{arg}
		if i > 0 && args[i-1] == "-c" {
			words = m.override(arg)
		}
		for _, word := range words {
			if at := strings.Index(word, m.root); at >= 0 {
				pattern, isRule := strings.CutSuffix(word[at:], "/**)")
				matches, _ := filepath.Glob(pattern)
				if _, err := os.Stat(pattern); err != nil && (!isRule || len(matches) != 1) {
					m.Errorf("%s got %q: %v", harness, arg, err)
				}
			}
		}
	}
}

// override returns the strings in a KEY=VALUE of Codex's, where VALUE is TOML or a bare path.
func (m *machine) override(arg string) []string {
	key, value, _ := strings.Cut(arg, "=")
	if filepath.IsAbs(value) {
		return []string{value}
	}
	return m.texts(key, "v = "+value, toml.Unmarshal)
}

// texts returns the strings in a document, which must parse.
func (m *machine) texts(name, text string, unmarshal func([]byte, any) error) (all []string) {
	var walk func(value any)
	walk = func(value any) {
		switch value := value.(type) {
		case string:
			all = append(all, value)
		case []any:
			for _, v := range value {
				walk(v)
			}
		case map[string]any:
			for _, v := range value {
				walk(v)
			}
		}
	}
	var doc any
	if err := unmarshal([]byte(text), &doc); err != nil {
		m.Errorf("%q: %v in\n%s", name, err, text)
	}
	walk(doc)
	return all
}

func TestTextStaysTextInFiles(t *testing.T) {
	m := oddMachine(t)
	for _, h := range harnesses {
		dirs := m.with(`STUB_RUN=printf '%s\0' "$AGENTPACK_DIR" "$AGENTPACK_STATE" "$@"`).ok(h)
		fields, prose := strings.Split(dirs, "\x00"), ""
		how, texts := m.deliveries(h), []string(nil)
		for i, arg := range fields[2:] {
			if fields[i+1] == "-c" {
				texts = append(texts, m.override(arg)...)
			}
		}
		for _, dir := range fields[:2] {
			for _, name := range m.files(dir) {
				// The report and a package's intact copy would hold the text whatever the harness is given.
				text, found := m.read(dir+"/"+name), []string(nil)
				switch front, fenced := strings.CutPrefix(text, "---\n"); {
				case filepath.Ext(name) == ".json":
					found = m.texts(h+" "+name, text, json.Unmarshal)
				case filepath.Ext(name) == ".toml":
					found = m.texts(h+" "+name, text, toml.Unmarshal)
				case fenced:
					front, _, _ = strings.Cut(front, "\n---\n")
					found = m.texts(h+" "+name, front, yaml.Unmarshal)
				}
				if name != "report.json" && !strings.HasPrefix(name, "packages/") {
					texts, prose = append(texts, found...), prose+text
				}
			}
		}
		// A description may be put on one line.
		all := strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
		for _, kind := range []string{"skill", "command", "agent", "rule"} {
			if how[kind] != "" && !strings.Contains(all, strings.Join(strings.Fields(kind+" "+odd), " ")) {
				m.Errorf("%s: no file holds the %s's description", h, kind)
			}
		}
		if how["mcp"] != "" && (!slices.Contains(texts, odd) || !slices.Contains(texts, oddPlain)) {
			m.Errorf("%s: the servers' arguments are not among %q", h, texts)
		}
		if !strings.Contains(prose, odd) {
			m.Errorf("%s: no file holds the preamble", h)
		}
	}
	for _, args := range [][]string{{"verify"}, {"gc"}, {"lock", "--locked"}} {
		m.ok(args...)
	}
	m.noCanary()
}
