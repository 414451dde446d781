package cli

import (
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/prepare"

	"github.com/spf13/pflag"
)

func prepareCommand() command {
	return command{
		name: "prepare", args: "DIR [ARGS…]", internal: true,
		summary: "make what a launch needs from this machine, then start the launcher of DIR",
		example: "agentpack prepare --roles=reviewer DIR -- -p hello",
		setup: func(flags *pflag.FlagSet) runFunc {
			roles := flags.String("roles", "", "add these space-separated `ROLES`")
			return func(a *app, args []string) error {
				if err := prepare.Leave(); err != nil {
					return err
				}
				place, err := native.At(".")
				if err != nil {
					return err
				}
				a.holdStore()
				return prepare.Exec(prepare.Request{
					Dir: args[0], Place: place, Roles: strings.Fields(*roles), Yolo: a.yolo, Args: args[1:], Notes: a.notes(), Unseen: true,
				})
			}
		},
	}
}
