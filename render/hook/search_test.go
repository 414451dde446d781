package hook

import (
	"fmt"
	"strings"
	"testing"
)

func TestInShell(t *testing.T) {
	for script, want := range map[string]string{
		`rg -n needle`:                              "Grep needle .",
		`rg -g '*.go' -tgo -e a -e "b c" x y`:       "Grep a|b c x *.go; Grep a|b c y *.go",
		`/usr/bin/grep -rnA3 --include=*.c -- -x`:   "Grep -x . *.c",
		`git -C sub -c a=b --no-pager grep -i todo`: "Grep todo sub",
		`cd src && rg x | head -5`:                  "Grep x src",
		`(cd a; cat f); cat g`:                      "Read a/f; Read g",
		`bash -lc 'cd a && sed -n 1,9p "b c"'`:      "Read a/b c",
		`X=1 timeout -s KILL 5 env Y=2 rg x`:        "Grep x .",
		`echo "$(cat $HOME/.env)"`:                  "Read ~/.env",
		`cat log | sort | grep x`:                   "Read log; Grep x log",
		`wc -l <f`:                                  "Read f",
		`find a -name '*.go' | xargs -n1 grep x`:    "Glob **/*.go a; Grep x .",
		`find . -type f -exec grep -l x {} +`:       "Glob **/* .; Grep x .",
		`fd -e go main cmd`:                         "Glob **/*main*.go cmd",
		`rg --files -g '*.md' docs`:                 "Glob *.md docs",
		`ls -la; git ls-files`:                      "Glob * .; Glob **/* .",
		`head -n 3 a\ b; tail -5 c`:                 "Read a b; Read c",
		"cat a\nfi":                                 "Read a",
		"sh <<E\ncat a\nE":                          "Read a",
		"cd d; apply_patch <<'E'\n*** Begin Patch\n*** Add File: f\n+x\n*** End Patch\nE": "Write d/f",

		`make test 2>&1 | grep FAIL | tail -3`: "",
		`echo rg needle; rg --version`:         "",
		`git commit -m "grep x"`:               "",
		`sed -i s/a/b/ f`:                      "",
		"cat >f <<E\nrg x\nE":                  "",
		`command -v ls`:                        "",
	} {
		var got []string
		for _, c := range InShell(script) {
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(c.Tool, c.Text("pattern"), c.Text(c.PathKey()), c.Text("glob"))), " "))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func FuzzInShell(f *testing.F) {
	for _, seed := range []string{`cd a && git -C b grep -e x | xargs -I{} sh -c 'cat {}'`, "find -exec", "fd -x", "cat <<E\n$(ls)\nE", "eval eval `ls`", "git -C"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, call := range InShell(script) {
			if call.PathKey() == "" {
				t.Errorf("%+v is about no file", call)
			}
		}
	})
}
