package nix

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentpack/nix/store"
	_ "agentpack/testscripts/seeded"
)

// Starting Nix costs far more than a case does, so each test draws its cases
// from fixed seeds and has one process judge them all.
const cases = 200

func trees(depth int) *rapid.Generator[*store.Node] {
	// Git sorts a directory "a" after "a.b" and "a-b"; a NAR does not.
	name := rapid.SampledFrom([]string{"a", "a.b", "a-b", "a0", "A", "..data", "...", ".hidden", "é", "e\u0301", "日本", "two words", "new\nline", "\xff", strings.Repeat("n", 255)})
	return rapid.Custom(func(t *rapid.T) *store.Node {
		children := map[string]*store.Node{}
		for _, name := range rapid.SliceOfN(name, 0, 8).Draw(t, "names") {
			switch kind := rapid.SampledFrom([]store.Kind{store.File, store.Exec, store.Link, store.Dir}).Draw(t, "kind"); {
			case kind == store.Link:
				children[name] = store.Bytes(kind, []byte(rapid.SampledFrom([]string{"a", "../up", "/absolute", "é/", "12345678"}).Draw(t, "target")))
			case kind != store.Dir:
				unit := rapid.SliceOfN(rapid.Byte(), 0, 17).Draw(t, "content")
				children[name] = store.Bytes(kind, slices.Repeat(unit, rapid.SampledFrom([]int{1, 1, 1, 8191}).Draw(t, "times")))
			case depth > 0:
				children[name] = trees(depth-1).Draw(t, "dir")
			}
		}
		return store.NewDir(children)
	})
}

func TestHashesAndNamesEqualNix(t *testing.T) {
	eachNix(t, func(m *machine) {
		var dirs, hashes, paths []string
		for seed := range cases {
			tree, name := trees(3).Example(seed), fmt.Sprint("tree-", seed)
			m.check(store.Export(tree, m.path("project/"+name)))
			hash, err := tree.Hash()
			m.check(err)
			if scanned, err := hashOf(m.path("project/" + name)); err != nil || scanned != hash {
				m.Errorf("%s: %s in memory, but %s on disk (%v)", name, hash, scanned, err)
			}
			dirs, hashes, paths = append(dirs, name), append(hashes, hash.String()), append(paths, "/nix/store/"+hash.Entry(name))
		}
		for command, ours := range map[string][]string{"nix hash path ": hashes, "nix-store --add ": paths} {
			theirs := strings.Fields(m.sh(command + strings.Join(dirs, " ")))
			for i := range ours {
				if theirs[i] != ours[i] {
					m.Errorf("%s%s gives %s, and we %s", command, dirs[i], theirs[i], ours[i])
				}
			}
		}
	})
}

func TestIgnoresWhatGitIgnores(t *testing.T) {
	glob := rapid.SampledFrom([]string{
		"a", "b", "*", "**", "*.env", "?.env", "[a-b].env", "[!a].env", "[^x]", "[[:digit:]]", "a*", "c+(d)", "\\#e", "#e", "\\!f", "é*", "g h", "[a-Z]*", "[!-a]", "x\\[1]", "x[1]", "{$|^}",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "", "!", "/", "!/"}).Draw(t, "start") + strings.Join(rapid.SliceOfN(glob, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"", "", "", "/", " ", "\r", "["}).Draw(t, "end")
	})
	files := []string{"a.env", "x.env", "1", "c+(d)", "#e", "!f", "éa", "g h", "x[1]", "{$|^}"}
	eachNix(t, func(m *machine) {
		for seed := range cases / 2 {
			root := m.path(fmt.Sprint("project/cases/", seed))
			for i, dir := range []string{"", "a", "a/b", "b"} {
				m.check(os.MkdirAll(filepath.Join(root, dir), 0o755))
				lines := rapid.SliceOfN(line, 0, 4).Example(4*seed + i)
				m.check(os.WriteFile(filepath.Join(root, dir, ".gitignore"), []byte(strings.Repeat("\uFEFF", seed%2)+strings.Join(lines, "\n")+"\n"), 0o644))
				for _, name := range files {
					m.check(os.WriteFile(filepath.Join(root, dir, name), nil, 0o644))
				}
			}
		}
		m.sh(`copy=$(nix eval --impure --raw --expr "import ${url#git+file://}/nix/local.nix $PWD/cases")
			git -C cases ls-files -z --others --exclude-standard | tr '\0' '\n' | sort >$WORK/git
			(cd $copy; find . -type f | cut -c3- | sort) >$WORK/nix
			test $(wc -l <$WORK/git) -lt $(find cases -type f | wc -l)
			diff $WORK/git $WORK/nix`)
	})
}
