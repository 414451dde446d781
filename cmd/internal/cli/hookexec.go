package cli

import (
	"io"
	"os"

	"agentpack/cmd/internal/hookexec"
)

func hookExecCommand() command {
	return command{
		name: "hook-exec", args: "HARNESS EVENT", internal: true,
		summary: "run the hooks of one event, whose payload is on standard input",
		example: "agentpack hook-exec codex PreToolUse <payload.json",
		setup: noFlags(func(a *app, args []string) error {
			h, err := findHost(args[0])
			if err != nil {
				return err
			}
			reply, err := hookexec.Run(h, args[1], os.Stdin)
			if err != nil {
				return err
			}
			_, _ = io.WriteString(a.stderr, reply.Stderr)
			if _, err = io.WriteString(a.stdout, reply.Stdout); err != nil {
				return err
			}
			return exitStatus(reply.Status)
		}),
	}
}
