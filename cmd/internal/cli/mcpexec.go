package cli

import (
	"fmt"
	"os"

	"agentpack/cmd/internal/mcpexec"
	"agentpack/render/layout"
)

func mcpExecCommand() command {
	return command{
		name: "mcp-exec", args: "NAME", internal: true,
		summary: "start a server of the rendered directory, with its variables read from the environment",
		example: "agentpack mcp-exec figma",
		setup: noFlags(func(_ *app, args []string) error {
			s, err := mcpexec.Resolve(os.Getenv(layout.EnvDir), args[0])
			if err != nil {
				return err
			}
			return fmt.Errorf("server %q: %w", args[0], mcpexec.Exec(s))
		}),
	}
}
