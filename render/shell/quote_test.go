package shell

import (
	"os/exec"
	"testing"
)

func TestQuoteVars(t *testing.T) {
	const root = `/a b/*'"$x`
	for script, want := range map[string]string{
		`printf '[%s]' ${ROOT}/x $ROOT`:                "[" + root + "/x][" + root + "]",
		`printf '[%s]' "${ROOT}"/x "${ROOT:-.}/y"`:     "[" + root + "/x][" + root + "/y]",
		`printf '[%s]' 'é ${ROOT}/x' ${ROOT:-.}`:       "[é " + root + "/x][" + root + "]",
		`printf '[%s]' "$(printf %s ${ROOT})" $ROOTED`: "[" + root + "]",
		"cat <<E\n${ROOT}\nE":                          root + "\n",
	} {
		cmd := exec.Command("/bin/sh", "-c", QuoteVars(script, "ROOT"))
		cmd.Env = append(cmd.Environ(), "ROOT="+root)
		if got, err := cmd.Output(); err != nil || string(got) != want {
			t.Errorf("%s printed %q (%v), want %q", cmd.Args[2], got, err, want)
		}
	}
}

func FuzzQuoteVars(f *testing.F) {
	f.Add("a ${ROOT:-$(b $ROOT)} '${ROOT}' `c \\$ROOT` >$ROOT")
	f.Fuzz(func(t *testing.T, script string) {
		if quoted := QuoteVars(script, "ROOT"); len(quoted) < len(script) {
			t.Errorf("%q lost text: %q", script, quoted)
		}
	})
}
