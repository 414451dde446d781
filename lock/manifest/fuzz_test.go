package manifest

import (
	"reflect"
	"strings"
	"testing"

	"agentpack/lock/pack"
)

// A manifest is refused in one line, or else every edit works on it.
func FuzzParseAndEdit(f *testing.F) {
	f.Add(full)
	f.Add("modes = {\n  a = { enable = [ # c\n], }, # d\n}\ndependencies.x.path = 'x'")
	for text := range badManifests() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data := []byte(text)
		m, err := Parse(FileName, data)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\r\x1b") {
				t.Fatalf("not one line: %q", err)
			}
			return
		}
		edited := func(out []byte, err error) *Manifest {
			if err != nil {
				t.Fatal(err)
			}
			return parse(t, string(out))
		}
		mode := Mode{Base: "none", Skills: "native", Enable: []string{"mcp:x"}}
		for _, name := range m.ModeNames() {
			if got := edited(SetMode(data, name, mode)).Modes[name]; got.Base != "none" || len(got.Enable) == 0 || len(got.Disable) > 0 {
				t.Fatalf("mode %s is %+v", name, got)
			}
			if got, ok := edited(DeleteMode(data, name)).Modes[name]; ok {
				t.Fatalf("mode %s is still %+v", name, got)
			}
		}
		for _, d := range m.Dependencies {
			if got := edited(RemoveDependency(data, d.Key)); len(got.Dependencies) != len(m.Dependencies)-1 {
				t.Fatalf("removing %s leaves %v", d.Key, got.Dependencies)
			}
		}
		server := &pack.Server{Type: "stdio", Command: "run"}
		if got := edited(SetServer(data, "figma", server)); got.Servers["figma"].Remote() || !reflect.DeepEqual(got.Dependencies, m.Dependencies) {
			t.Fatalf("got %+v", got)
		}
	})
}

func FuzzSelector(f *testing.F) {
	for text := range selectorSpellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := ParseSelector(text); err == nil {
			if again, err := ParseSelector(s.String()); again != s {
				t.Fatalf("%#v reads back as %#v, %v", s, again, err)
			}
		}
	})
}

// A module id gives a URL that is safe to clone, and a name that selectors reach.
func FuzzModule(f *testing.F) {
	f.Add("GitHub.com/Acme/Kit.git/@scope/x@feature/y")
	f.Add("example.com:8443/a/b/kit.git/x")
	f.Fuzz(func(t *testing.T, key string) {
		if d, err := ParseModule(key); err == nil {
			if err := CheckURL(d.Git); err != nil || Canonical(key[:RefStart(key)]) != d.Module {
				t.Fatalf("%#v, but selectors say %q: %v", d, Canonical(key), err)
			}
		}
	})
}
