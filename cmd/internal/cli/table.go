package cli

import (
	"slices"

	"github.com/spf13/pflag"
)

// A command is one row of the table that feeds dispatch, help, completions and
// the man page.
type command struct {
	name    string
	aliases []string
	args    string // as in a synopsis: "SPEC…", "[MODULE…]"
	summary string // one line, without a full stop
	about   string // more, for its own help
	example string

	// setup declares the command's flags and returns what runs it. With subs it is
	// what runs when none is named, and may be nil.
	setup func(flags *pflag.FlagSet) runFunc
	subs  []command

	raw      bool // its arguments are not parsed: most are another program's
	internal bool // called by rendered files and by Nix, not by people
	homeless bool // it uses none of the user's directories
}

type runFunc func(a *app, args []string) error

// noFlags is the setup of a command that has only the global flags.
func noFlags(run runFunc) func(*pflag.FlagSet) runFunc {
	return func(*pflag.FlagSet) runFunc { return run }
}

// commands returns the table, in the order of the help.
func commands() []command {
	return slices.Concat(
		[]command{
			// Change the manifest and the lock.
			initCommand(),
			modeCommand(),
			addCommand(),
			removeCommand(),
			mcpCommand(),
			lockCommand(),
			updateCommand(),
			outdatedCommand(),

			// Render.
			syncCommand(),
			renderCommand(),
			listCommand(),
		},
		launchCommands(),
		[]command{
			runCommand(),

			// Read the preamble and the manual.
			preambleCommand(),
			manCommand(),
			searchCommand(),

			// Conversations.
			transcriptsCommand(),
			resumeCommand(),
			usageCommand(),

			// Upkeep.
			trustCommand(),
			auditCommand(),
			doctorCommand(),
			importCommand(),
			verifyCommand(),
			gcCommand(),

			// Help.
			helpCommand(),
			completionCommand(),

			// Internal.
			prepareCommand(),
			titleExecCommand(),
			mcpExecCommand(),
			mcpToolsCommand(),
			hookExecCommand(),
			fetchCommand(),
			completeCommand(),
			nixCommand(),
		},
	)
}

func find(table []command, name string) *command {
	for i, c := range table {
		if c.name == name || slices.Contains(c.aliases, name) {
			return &table[i]
		}
	}
	return nil
}

func names(table []command) (list []string) {
	for _, c := range table {
		if !c.internal {
			list = append(list, c.name)
		}
	}
	return list
}
