package lock

import (
	"strings"
	"testing"

	"agentpack/lock/pack"
)

func TestPinned(t *testing.T) {
	l := &Lock{Servers: []Pin{
		{Requested: "@a/b@latest", Package: "@a/b", Version: "1.2.3"},
		{Requested: "c", Package: "c", Version: "2.0.0-rc.1"},
		{Requested: "unasked", Package: "unasked"},
	}}
	for _, c := range []struct {
		line, want, specs string
		unpinned          bool
	}{
		{line: "npx -y @a/b@latest --port 1", want: "-y @a/b@1.2.3 --port 1", specs: "@a/b@latest"},
		{line: "/usr/bin/npx c c", want: "c@2.0.0-rc.1 c", specs: "c"},
		{line: "pnpm dlx c", want: "dlx c@2.0.0-rc.1", specs: "c"},
		{line: "npm exec --yes -- c", want: "exec --yes -- c@2.0.0-rc.1", specs: "c"},
		{line: "npx --package=c -p @a/b@latest c", want: "--package=c@2.0.0-rc.1 -p @a/b@1.2.3 c", specs: "c @a/b@latest"},
		{line: "npx --loglevel c d@^1", specs: "d@^1", unpinned: true},
		{line: "npx unasked", specs: "unasked", unpinned: true},
		{line: "npx c@1.0.0"},
		{line: "npx ./server"},
		{line: "npx ${CLAUDE_PLUGIN_ROOT}/server"},
		{line: "npx --no-install c"},
		{line: "npx github:a/b", unpinned: true},
		{line: "npx c@${VERSION}", unpinned: true},
		{line: "npx --registry https://npm.example.com c", unpinned: true},
		{line: "bun run c"},
		{line: "node c"},
		{line: "uvx c", unpinned: true},
		{line: "uvx --python 3.12 c@latest", unpinned: true},
		{line: "uvx c==1.2"},
		{line: "uvx c>=1.2", unpinned: true},
		{line: "uvx --from c@0.4.1 serve"},
		{line: "uvx --from git+https://example.com/c serve", unpinned: true},
		{line: "pipx run c", unpinned: true},
		{line: "docker run -i --rm -e A:1.2.3 example.com:5000/c", unpinned: true},
		{line: "docker run -i -e A c:0.4.0"},
		{line: "docker run c@sha256:00"},
	} {
		words := strings.Fields(c.line)
		before := strings.Join(words[1:], " ")
		if c.want == "" {
			c.want = before
		}
		s := &pack.Server{Command: words[0], Args: words[1:]}
		pinned, unpinned := l.Pinned(s)
		got, specs := strings.Join(pinned.Args, " "), strings.Join(NPMSpecs(s), " ")
		if got != c.want || unpinned != c.unpinned || specs != c.specs || strings.Join(s.Args, " ") != before {
			t.Errorf("%s: arguments %q, unpinned %v, specs %q, original %q", c.line, got, unpinned, specs, s.Args)
		}
	}
}
