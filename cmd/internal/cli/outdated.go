package cli

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"agentpack/cmd/internal/plain"
	"agentpack/lock/resolve"

	"github.com/spf13/pflag"
)

func outdatedCommand() command {
	return command{
		name: "outdated", summary: "show the pins that their remotes have left behind",
		about: "WANTED is where `agentpack update` would move a pin, and LATEST a higher release that its\n" +
			"constraint does not allow. It changes nothing.",
		example: "agentpack outdated",
		setup: func(flags *pflag.FlagSet) runFunc {
			asJSON := flags.Bool("json", false, "print JSON")
			return func(a *app, _ []string) error { return a.outdated(*asJSON) }
		},
	}
}

func (a *app) outdated(asJSON bool) error {
	p, err := a.project()
	if err == nil {
		err = p.Read()
	}
	if err != nil {
		return err
	}
	p.Locked = true
	in, err := p.Resolve(a.ctx, p.Manifest, p.Lock, nil)
	if err != nil {
		return err
	}
	drifts, failure := p.Resolver().Outdated(a.ctx, resolve.Request{Manifest: p.Manifest, Old: in.Lock, Local: p.Shared(in)})
	switch {
	case asJSON:
		err = a.printJSON(map[string]any{"outdated": append([]resolve.Drift{}, drifts...)})
	case len(drifts) > 0:
		w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(w, "MODULE\tLOCKED\tWANTED\tLATEST")
		for _, d := range drifts {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", plain.Line(d.Module), plain.Line(d.Locked), plain.Line(d.Wanted), cmp.Or(d.Latest, "-"))
		}
		err = w.Flush()
	case failure == nil:
		a.note("every pin is the newest")
	}
	return cmp.Or(failure, err)
}
