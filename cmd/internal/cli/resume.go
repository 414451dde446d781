package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/picker"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/prepare"
	"agentpack/cmd/internal/record"
	"agentpack/cmd/internal/transcript"
	"agentpack/nix/store"
	"agentpack/render/launcher"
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

func (h *history) pick() (*transcript.Conversation, error) {
	list := h.selected()
	if len(list) == 0 {
		return nil, errors.New(h.none())
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	in := picker.Input{
		PreviewCommand: string(launcher.Text(self)) + " transcripts --quiet show",
		Preview: func(i int) string {
			var text strings.Builder
			if err := h.print(&text, list[i]); err != nil {
				text.WriteString(plain.Line(err.Error()))
			}
			return text.String()
		},
	}
	table := transcript.NewTable(list, h.every, h.project.Home)
	for _, c := range list {
		in.Keys, in.Lines = append(in.Keys, c.ID), append(in.Lines, table.Row(c))
	}
	switch i, err := picker.Pick(in); {
	case errors.Is(err, picker.ErrCancelled):
		return nil, exitStatus(1)
	case errors.Is(err, picker.ErrNoTerminal):
		return nil, usagef("%w: give an ID from `agentpack transcripts`", err)
	default:
		return list[i], err
	}
}

// resume becomes the conversation's harness, or target if that is not nil.
func (a *app) resume(source transcript.Source, c *transcript.Conversation, target *native.Host, args []string) (err error) {
	a.release, _ = home.Lock(home.StoreLock(), false) // as for any launch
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
		if handover, err = writeHandover(source, c, from, handover); err != nil {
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

// writeHandover returns a private file with a conversation's messages, after
// those in the file that it was itself handed, if any.
func writeHandover(source transcript.Source, c *transcript.Conversation, from, earlier string) (string, error) {
	var h transcript.Handover
	data, _ := os.ReadFile(earlier)
	h.Continue(string(data))
	if _, err := source.Read(c, 0, h.Add); err != nil {
		return "", err
	}
	var files store.Tree
	files.Put(layout.HandoverFile, store.Text(h.Text(from)))
	entry, err := home.Prepared().Add("hand-over", files.Root())
	return entry.Path + "/" + layout.HandoverFile, err
}

func union(a, b []string) []string {
	return slices.Concat(a, slices.DeleteFunc(b, func(s string) bool { return slices.Contains(a, s) }))
}
