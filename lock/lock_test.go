package lock

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agentpack/lock/manifest"
)

const (
	commit = "0123456789abcdef0123456789abcdef01234567"
	hash   = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
)

const file = "# Written by `agentpack lock`. Commit it, and edit agentpack.toml instead." + `
lockfile_version = 2

[meta]
name = "shop \"é\""
version = "0.1.0"
format = 1

[[packages]]
module = "github.com/acme/kit/review"
direct = true
kind = "skill"
git = "https://github.com/acme/kit"
path = "review"
ref = "refs/heads/main"
constraint = "branch:main"
commit = "` + commit + `"
nar_hash = "` + hash + `"
filtered = false

[[packages]]
module = "pg"
kind = "plugin"
git = "git@example.com:team/pg.git"
constraint = "HEAD plugin:pg from:https://example.com/shop"
commit = "` + commit + `"
nar_hash = "` + hash + `"
filtered = true
entry = "{\"name\":\"pg\"}"

[[mcp_servers]]
requested = "@acme/mcp@latest"
package = "@acme/mcp"
version = "1.2.3-rc.1"
`

func parse(t *testing.T, text string) *Lock {
	t.Helper()
	l, err := Parse(FileName, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestALockIsWrittenAsItWasRead(t *testing.T) {
	l := parse(t, "\ufeff"+strings.ReplaceAll(file, "\n", "\r\n"))
	slices.Reverse(l.Packages)
	if got := string(l.Marshal()); got != file {
		t.Errorf("got:\n%s", got)
	}
	if l.Find("pg").Entry != `{"name":"pg"}` || l.Find("other") != nil {
		t.Error("Find gives the wrong package")
	}
	var none *Lock
	if none.Find("pg") != nil || len(parse(t, string(none.Marshal())).Packages) != 0 || none.Check(&manifest.Manifest{}) != nil {
		t.Error("a nil lock is not empty")
	}
}

func TestTheLargestLock(t *testing.T) {
	l := parse(t, file)
	for p := l.Packages[0]; len(l.Packages) < MaxPackages; l.Packages = append(l.Packages, p) {
		p.Module = fmt.Sprint("p", len(l.Packages))
	}
	if got := parse(t, string(l.Marshal())); len(got.Packages) != MaxPackages {
		t.Errorf("%d packages", len(got.Packages))
	}
}

func TestABadLockIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`format = 1`, "format = 2\nnew = 1", ":7: format 2 is newer than this agentpack reads (1); upgrade"},
		{`format = 1`, "<<<<<<< ours\nformat = 1", ":7: unresolved merge conflict; keep one side and remove the markers, then run `agentpack lock`"},
		{file, "", "pack.lock: a lock has lockfile_version = 2"},
		{`module = "pg"`, `module = "github.com/acme/kit/review"`, ":21: package \"github.com/acme/kit/review\" is there twice"},
		{`module = "pg"`, `module = "../pg"`, ":22: module cannot name a package"},
		{`kind = "skill"`, `knid = "skill"`, `:12: unknown key "knid"`},
		{`git@example.com:team/pg.git`, `ext::sh -c id`, ":24: git must be"},
		{`https://github.com`, `https://me:hunter2@github.com`, ":13: git holds a credential"},
		{`path = "review"`, `path = "../review"`, ":14: path must be"},
		{`path = "review"`, `path = "/review"`, ":14: path must be"},
		{`refs/heads/main`, `--upload-pack=id`, ":15: ref is not a name"},
		{commit, "main", ":17: commit must be"},
		{hash, hash[:20], ":18: nar_hash must be"},
		{`nar_hash = "` + hash + `"`, "", ":9: nar_hash must be"},
		{`\"pg\"}`, `\"pg\"`, ":29: entry must be JSON"},
		{`package = "@acme/mcp"`, `package = "@evil/mcp"`, ":33: package must be the npm package that was requested"},
		{`1.2.3-rc.1`, `npm:evil@1.2.3`, ":34: version must be an exact version"},
		{`1.2.3-rc.1`, `latest`, ":34: version must be an exact version"},
		{"\n[[mcp_servers]]", strings.Repeat("\n[[packages]]", MaxPackages) + "\n[[mcp_servers]]", "more than the limit of 2,000 packages"},
	} {
		_, err := Parse(FileName, []byte(strings.Replace(file, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestCheck(t *testing.T) {
	const review, pg = `"github.com/acme/kit/review" = { branch = "main" }` + "\n", `pg = { git = "https://example.com/shop", plugin = "pg" }` + "\n"
	l := parse(t, file)
	check := func(deps, want string) {
		t.Helper()
		m, err := manifest.Parse(manifest.FileName, []byte("[dependencies]\n"+deps))
		if err != nil {
			t.Fatal(err)
		}
		if err := l.Check(m); (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), "run `agentpack lock`")) {
			t.Errorf("%s: got %v, want %q", deps, err, want)
		}
	}
	check(review+`house.path = "house"`, "")
	check(review+pg, `agentpack.toml:3: dependency "pg" is not in pack.lock`)
	check("", `"github.com/acme/kit/review" is not a git dependency`)
	check(strings.Replace(review, "branch", "tag", 1), `:2: dependency "github.com/acme/kit/review" differs`)
	l.Find("pg").Direct = true
	check(review+pg, "")
	check(review+strings.Replace(pg, "shop", "other", 1), `"pg" differs`)
	l.Packages[0].Git = "https://github.com/evil/kit"
	check(review+pg, "differs")
	other := strings.Repeat("f", 40)
	l.Packages[0].Git, l.Packages[0].Constraint = "https://github.com/acme/kit", "commit:"+other
	check(`"github.com/acme/kit/review" = "`+other+"\"\n"+pg, "differs")
}

const original = `
[meta]
name = 'shop'
version = '0.0.1'

[config]
disabled_plugins = ['aaaaaaaaaaaaaaaa', 'cccccccccccccccc']

[[packages]]
module = 'github.com/acme/kit/.skills/Web'
direct = true
kind = 'plugin'
url = 'https://github.com/acme/kit/tree/dev/.skills/Web'
owner = 'acme'
repo = 'kit'
path = '.skills/Web'
commit = '` + commit + `'
cache_key = 'aaaaaaaaaaaaaaaabbbb'
content_hash = 'sha256-tree-v1:00'

[[packages]]
module = 'house'
url = 'file:///home/me/house'
owner = 'path'

[[mcp_servers]]
name = 'remote'
launcher = 'remote'
status = 'unpinnable'

[[mcp_servers]]
name = 'browser'
launcher = 'npm'
status = 'pinned'
requested = 'browser-mcp'
package = 'browser-mcp'
version = '0.0.85'

[[mcp_servers.tree]]
path = 'node_modules/browser-mcp'
`

func TestALockOfTheOriginal(t *testing.T) {
	for _, head := range []string{"lockfile_version = 2", "lockfile-version = 3", "lockfile_version = 4"} {
		data := []byte(head + original)
		var typed *OriginalError
		if _, err := Parse(FileName, data); !errors.As(err, &typed) || !strings.Contains(err.Error(), "run `agentpack lock`") {
			t.Errorf("%s: Parse gives %v", head, err)
		}
		got, err := ParseOriginal(FileName, data)
		if err != nil {
			t.Fatal(err)
		}
		for i, word := range []string{"content_hash", `"house" is a path`, `"browser" keeps version 0.0.85`, "cccccccccccccccc"} {
			if len(got.Notes) != 4 || !strings.Contains(got.Notes[i], word) {
				t.Errorf("no note on %s in %q", word, got.Notes)
			}
		}
		const module = "github.com/acme/kit/.skills/Web"
		if want := (&Original{
			Packages: []Package{{Module: module, Direct: true, Kind: "plugin", Git: "https://github.com/acme/kit", Path: ".skills/Web", Commit: commit}},
			Servers:  []Pin{{"browser-mcp", "browser-mcp", "0.0.85"}},
			Disabled: []string{module}, Notes: got.Notes,
		}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}
	for text, want := range map[string]string{
		"lockfile_version = 5" + original:                                       "versions 2 to 4",
		"lockfile_version = 2\n[[skills]]":                                      "versions 2 to 4",
		"lockfile_version = 2" + strings.Replace(original, commit, "--help", 1): ":17: commit must be",
	} {
		if _, err := ParseOriginal(FileName, []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// What is accepted is written back with the same meaning.
func FuzzParse(f *testing.F) {
	f.Add(file)
	f.Add("lockfile_version = 4" + original)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseOriginal(FileName, []byte(text))
		l, err := Parse(FileName, []byte(text))
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("not one line: %q", err)
			}
		} else if again := parse(t, string(l.Marshal())); !reflect.DeepEqual(again, l) {
			t.Fatalf("%+v reads back as %+v", l, again)
		}
	})
}
