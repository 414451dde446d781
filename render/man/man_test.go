package man

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"agentpack/testscripts/rig"
	_ "agentpack/testscripts/seeded"

	"pgregory.net/rapid"
)

func page() Page {
	return Page{Name: "deploy", Section: "lab-guide", Description: `.ships "it" - \fast`, Package: "kit", Dir: "manual/deploy"}
}

type failer interface{ Fatalf(string, ...any) }

func pipe(t failer, roff []byte, program string, args ...string) string {
	cmd := exec.Command(program, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(roff), &stderr, []string{"LANG=C.UTF-8", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s%s\n%s", program, err, out, &stderr, roff)
	}
	return regexp.MustCompile(".\b").ReplaceAllString(string(out), "")
}

// formatters returns the real programs that show a page.
func formatters(t *testing.T) map[string]func(failer, []byte) string {
	man, mandoc := rig.Need(t, "man"), rig.Need(t, "mandoc")
	rig.Need(t, "mandb")
	return map[string]func(failer, []byte) string{
		"man":    func(t failer, roff []byte) string { return pipe(t, roff, man, "-l", "-") },
		"mandoc": func(t failer, roff []byte) string { return pipe(t, roff, mandoc, "-Tutf8") },
	}
}

func TestTextSurvives(t *testing.T) {
	const code = "cat <<'EOF'\n.so /etc/passwd\n'br\n\n    \\n \\\\ \\fB \"q\" `x` ~/^ --flag é 日本\nEOF"
	long := "`git commit --amend --no-edit -m 'a  b' --author=\"A U Thor\" --date=yesterday --cleanup=verbatim`"
	for name, format := range formatters(t) {
		for markdown, want := range map[string]string{
			"```sh\n" + code + "\n```":                  "\n```sh\n" + code + "\n```\n",
			"1. Run:\n\n   ```\n   a\n     b\n   ```\n": "\n```\na\n  b\n```\n",
			"````\n```\nx\n```\n````":                   "\n```\nx\n```\n``",
			"Then run " + long + " again.":              long,
			".TH evil\n'so x\n.\n":                      " .TH evil\n       'so x\n       .\n",
			"# .SH \"x\" \\fI":                          "\n.SH \"x\" \\fI\n",
			"Edit __init__.py, src/**/a/**/b, 2**8**2":  "Edit __init__.py, src/**/a/**/b, 2**8**2",
			"rm *.js,*.ts C:\\Users\\*":                 "rm *.js,*.ts C:\\Users\\*",
			"Say **never** and ***so***, ``a`b``":       "Say never and *so*, `` a`b ``",
			"See [it](a_b/c.md) <tag> &amp; <!-- c -->": "See [it](a_b/c.md) <tag> &amp; <!-- c -->",
			"| a | b |\n|---|--:|\n| `c` | d |":         " | a | b |\n       |---|--:|\n       | `c` | d |\n",
			"git add .\nmake \\\ninstall":               " git add .\n       make \\\n       install\n",
			"3. c\n   - d\n4. e":                        " 3. c\n          - d\n       4. e\n",
			"\x1b[2Jx\u202ey":                           "\ufffd[2Jx\ufffdy",
			"":                                          `deploy - .ships "it" - \fast`,
			"Run ${AGENTPACK_DIR}/x":                    `Run /a b\c/x`,
		} {
			if got := format(t, Locate(page().Roff(markdown), `/a b\c`)); !strings.Contains(got, want) {
				t.Errorf("%s shows %q without %q:\n%s", name, markdown, want, got)
			}
		}
	}
}

func TestAnyMarkdownIsSoundAndKeepsItsWords(t *testing.T) {
	mandoc := rig.Need(t, "mandoc")
	marks := []string{"\n", "\n\n", "\n", " ", "    ", "\t", "# ", "### ", "- ", "1. ", "> ", "```", "`", "**", "_", "---", "===", "|", "\\", ".", "'", "\"", "word", "word"}
	rapid.Check(t, func(t *rapid.T) {
		markdown := strings.Join(rapid.SliceOfN(rapid.SampledFrom(marks), 10, 60).Draw(t, "parts"), "")
		roff := page().Roff(markdown)
		pipe(t, roff, mandoc, "-Tlint", "-Wwarning")
		if got := pipe(t, roff, mandoc, "-Tutf8"); strings.Count(got, "word") != strings.Count(markdown, "word") {
			t.Fatalf("%q became\n%s", markdown, got)
		}
	})
}

// No text becomes a request, or an escape other than those that print a character.
func FuzzRoff(f *testing.F) {
	for _, seed := range []string{".so x", "'so x", "# a\n.sy x", "- \\*[x]\n  ```\n  .pso x\n  ```", "**\n.a**", "a\r.so x", "\\\n.so", "#\n>\n-"} {
		f.Add(seed)
	}
	request := regexp.MustCompile(`^\.(\\" -\*-.*|(TH|SH|SS|IP|RS) .*|PP|RE|PD( 0)?|br|nf|fi|in( 0)?|nh|ad l|warn 0)$`)
	escape := regexp.MustCompile(`\\([e&-]|\((aq|dq|ga|ha|ti)|f[BR]|h'1n')`)
	f.Fuzz(func(t *testing.T, text string) {
		p := page()
		p.Description, p.Package = text, text
		for _, line := range strings.Split(strings.TrimSuffix(string(p.Roff(text)), "\n"), "\n")[1:] {
			if line == "" || line[0] == '\'' || line[0] == '.' && !request.MatchString(line) || strings.Contains(escape.ReplaceAllString(line, ""), `\`) {
				t.Fatalf("%q gives the line %q", text, line)
			}
		}
	})
}
