package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

const tagline = "one manifest of skills, commands, subagents, rules, hooks and servers for every coding agent"

func helpCommand() command {
	return command{
		name: "help", homeless: true, args: "[COMMAND…]", summary: "show help for a command",
		example: "agentpack help sync",
		setup: noFlags(func(a *app, args []string) error {
			c := &command{subs: commands()}
			for _, name := range args {
				sub := find(c.subs, name)
				if sub == nil {
					return usagef("%s: see `agentpack --help`", noCommand(c.subs, name))
				}
				c = sub
			}
			return a.printHelp(c, args)
		}),
	}
}

// ownFlags returns the flags that c has besides the global ones.
func (c *command) ownFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	if c.setup != nil {
		c.setup(flags)
	}
	return flags
}

// synopsis returns how c, which path names, is called.
func (c *command) synopsis(path []string) string {
	args := c.args
	if args == "" && c.subs != nil {
		args = "COMMAND"
	}
	return strings.TrimSpace(strings.Join(append([]string{"agentpack"}, path...), " ") + " " + args)
}

func (a *app) printHelp(c *command, path []string) error {
	w := bufio.NewWriter(a.stdout)
	summary := c.summary
	if len(path) == 0 {
		summary = tagline
	}
	fmt.Fprintf(w, "Usage: %s\n\n%s\n", c.synopsis(path), sentence(summary))
	if c.about != "" {
		fmt.Fprintf(w, "\n%s\n", c.about)
	}
	width := 0
	for _, name := range names(c.subs) {
		width = max(width, len(name))
	}
	for i, sub := range c.subs {
		if i == 0 || sub.group != "" {
			fmt.Fprintf(w, "\n%s:\n", cmp.Or(sub.group, "Commands"))
		}
		if !sub.internal {
			fmt.Fprintf(w, "  %-*s  %s\n", width, sub.name, sub.summary)
		}
	}
	if flags := c.ownFlags(); flags.HasAvailableFlags() {
		fmt.Fprintf(w, "\nFlags:\n%s", usages(flags))
	}
	if len(path) == 0 {
		fmt.Fprintf(w, "\nFlags, for every command:\n%s", usages(new(app).globalFlags()))
	}
	if c.example != "" {
		fmt.Fprintf(w, "\nExample:\n  %s\n", strings.ReplaceAll(c.example, "\n", "\n  "))
	}
	return w.Flush()
}

// usages lists flags without the "[=true|false]" that pflag gives every switch.
func usages(flags *pflag.FlagSet) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	flags.VisitAll(func(f *pflag.Flag) {
		name := "    --" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", --" + f.Name
		}
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal == "" {
			name += " " + value
		}
		if !f.Hidden {
			fmt.Fprintf(w, "  %s\t%s\n", name, usage)
		}
	})
	w.Flush()
	return b.String()
}
