package manual

import (
	"strings"
	"testing"

	"agentpack/render/man"
)

func TestUnroff(t *testing.T) {
	for _, roff := range []string{
		".\\\" comment\n.TH \"RACKS\" \"lab\"\n.SH NAME\n.PP\nracks \\(en where\n\\fBthey\\fR stand\n.SH USE\n.nf\n\\&./x \\-\\-y \\(aqz\\(aq \\[u00E9]\\e\n",
		".Dd May 1, 2020\n.Sh NAME\n.Nm racks\n.Nd where they stand\n.Sh USE\n.Dl ./x --y 'z' é\\e\n",
		string(man.Page{Name: "racks", Section: "lab", Description: "where they stand"}.Roff("`./x --y 'z' é\\`")),
	} {
		description, text := unroff(roff)
		if description != "where they stand" || !strings.Contains(text, `./x --y 'z' é\`) || strings.Contains(text, "comment") {
			t.Errorf("%q gives %q and\n%s", roff, description, text)
		}
	}
}

func FuzzUnroff(f *testing.F) {
	for _, seed := range []string{".", "'\n. x", `\`, `\[]`, `\[u]\(`, ".SH NAME\na"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, roff string) {
		if description, text := unroff(roff); len(description) > len(text) {
			t.Fatalf("the description %q is no part of %q", description, text)
		}
	})
}
