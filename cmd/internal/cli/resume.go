package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/prepare"
	"agentpack/cmd/internal/record"
	"agentpack/cmd/internal/transcript"
	"agentpack/render/layout"

	"github.com/spf13/pflag"
)

func resumeCommand() command {
	return command{
		name: "resume", args: "[ID] [-- ARGS…]", summary: "take a conversation up again, in its own harness or another",
		about: "It starts in the conversation's directory, with its mode, roles and --with packages; --mode replaces\n" +
			"the mode, and --role and --with add. Without an ID, a picker opens. ARGS go to the harness.",
		example: "agentpack resume\nagentpack resume 74aff753 --role reviewer\nagentpack resume 74aff753 --to codex",
		setup: func(flags *pflag.FlagSet) runFunc {
			var s selection
			s.declare(flags)
			to := flags.String("to", "", "hand its messages over to a new conversation with the harness `NAME`")
			here := flags.Bool("here", false, "start in this directory, not the conversation's")
			return func(a *app, args []string) (err error) {
				var target *native.Host
				if *to != "" {
					if target, err = findHost(*to); err != nil {
						return err
					}
				}
				h, err := a.history(s)
				if err != nil {
					return err
				}
				var c *transcript.Conversation
				if len(args) == 0 || flags.ArgsLenAtDash() == 0 {
					c, err = h.pick()
				} else {
					c, err = transcript.Find(h.every, args[0])
					args = args[1:]
				}
				if err != nil {
					return err
				}
				if !*here && (c.Cwd == "" || chdir(c.Cwd) != nil) {
					return fmt.Errorf("cannot enter the conversation's directory (%s): add --here to resume in this one", cmp.Or(plain.Line(c.Cwd), "unknown"))
				}
				return a.resume(h.sources[c.Harness], c, target, args)
			}
		},
	}
}

// resume becomes the conversation's harness, or target if that is not nil.
func (a *app) resume(source transcript.Source, c *transcript.Conversation, target *native.Host, args []string) (err error) {
	a.holdStore()
	r := cmp.Or(record.Load(c.Harness, c.ID), &record.Record{})
	h, handover := host.Lookup(c.Harness), r.Handover
	if _, err := os.Stat(handover); err != nil && handover != "" {
		a.note("what was handed over to this conversation has been collected: it goes on with its own messages")
		handover = ""
	}
	// A Nix wrapper is one harness in one mode.
	wrapper := r.Origin.Launcher
	if a.mode != "" && a.mode != r.Mode || len(a.opts.With) > 0 || target != nil && target.Info().Name != c.Harness {
		wrapper = ""
	}
	a.mode, a.roles, a.opts.With = cmp.Or(a.mode, r.Mode), union(r.Roles, a.roles), union(r.Origin.With, a.opts.With)

	if target == nil {
		args = h.Conversations.Resume(c, args)
	} else {
		from := h.Info().Title
		if handover, err = record.WriteHandover(source, c, from, handover); err != nil {
			return err
		}
		if h = target; len(args) == 0 {
			// None of the conversation's text goes into an argument, where other users see it.
			args = append(strings.Fields(h.Conversations.PromptFlag), "Continue "+c.Harness+" "+c.ID[:min(8, len(c.ID))]+". You have been given the record of that "+from+
				" conversation. If my last request there is unfinished, carry on with it; if not, say briefly where things stand.")
		}
	}
	if handover != "" {
		if err := os.Setenv(layout.EnvHandover, handover); err != nil {
			return err
		}
	}
	if _, err := os.Stat(wrapper); err != nil {
		return a.launch(h, args)
	}
	if err := prepare.Leave(); err != nil {
		return err
	}
	return prepare.Start(wrapper, a.roles, a.yolo, args)
}

func union(a, b []string) []string {
	return slices.Concat(a, slices.DeleteFunc(b, func(s string) bool { return slices.Contains(a, s) }))
}
