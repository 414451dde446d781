package cli

import (
	"fmt"
	"time"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/usage"

	"github.com/spf13/pflag"
)

func usageCommand() command {
	return command{
		name: "usage", summary: "print each harness's fullest usage limit and when it resets, for a status bar",
		about: "It reads what the harnesses have left on this machine, and Claude Code's status-line input if that is\n" +
			"on standard input. It starts no harness and opens no connection.",
		example: "tmux set -g status-right '#(agentpack usage)'",
		setup: func(flags *pflag.FlagSet) runFunc {
			asJSON := flags.Bool("json", false, "print every window, with its age")
			return func(a *app, _ []string) error {
				var list []usage.Status
				for _, h := range host.All() {
					if limits := h.Conversations.Limits; limits != nil {
						windows := limits(native.Place{Home: home.User()})
						list = append(list, usage.At(time.Now(), h.Info().Name, windows)...)
					}
				}
				if *asJSON {
					return printRows(a.stdout, list)
				}
				_, err := fmt.Fprintln(a.stdout, usage.Line(time.Now(), list))
				return err
			}
		},
	}
}
