package hook

import (
	"cmp"
	"slices"
	"strings"

	"agentpack/render/shell"
)

// InShell returns the calls that a shell command stands in for: its searches as
// Grep, its listings as Glob, its reads as Read, and a patch as Edit and Write.
// Some harnesses have no other way to make them. Paths are as they were written.
func InShell(script string) (calls []Call) {
	commands, _ := shell.Commands(script)
	for _, c := range commands {
		calls = append(calls, standsFor(*c)...)
	}
	return calls
}

func standsFor(c shell.Command) []Call {
	program, args := c.Program(), c.Words[1:]
	if program == "git" {
		for ; len(args) > 1 && strings.HasPrefix(args[0], "-"); args = args[1:] {
			if args[0] == "-C" {
				c.Dir = shell.Join(c.Dir, args[1])
			}
			if args[0] == "-C" || args[0] == "-c" {
				args = args[1:]
			}
		}
		if len(args) > 0 {
			program, args = "git "+args[0], args[1:]
		}
	}
	switch program {
	case "rg", "grep", "egrep", "fgrep", "ugrep", "ag", "ack", "git grep":
		return search(c, program, args)
	case "find", "bfs":
		end := slices.IndexFunc(args, func(arg string) bool { return len(arg) > 2 && arg[0] == '-' || arg == "(" || arg == "!" })
		pattern := "*"
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-name" || arg == "-iname" }); i >= 0 && i+1 < len(args) {
			pattern = args[i+1]
		}
		if end >= 0 {
			args = args[:end]
		}
		_, dirs := shell.Getopt(args, "")
		return each(c, "Glob", "**/"+pattern, dirs)
	case "fd", "fdfind":
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-x" || arg == "-X" || strings.HasPrefix(arg, "--exec") }); i >= 0 {
			args = args[:i]
		}
		options, operands := shell.Getopt(args, "-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within")
		pattern := "*"
		if len(operands) > 0 {
			pattern, operands = "*"+operands[0]+"*", operands[1:]
		}
		if extensions := options.Values("-e --extension"); extensions != nil {
			pattern += "." + extensions[0]
		}
		return each(c, "Glob", "**/"+pattern, operands)
	case "ls":
		_, dirs := shell.Getopt(args, "-I -w")
		return each(c, "Glob", "*", dirs)
	case "tree", "git ls-files":
		_, dirs := shell.Getopt(args, "-L -I -P -x")
		return each(c, "Glob", "**/*", dirs)
	case "apply_patch", "applypatch":
		calls := Patch(c.Text + strings.Join(args, "\n"))
		for _, call := range calls {
			call.Input["file_path"] = shell.Join(c.Dir, call.Text("file_path"))
		}
		return calls
	}
	var calls []Call
	for _, file := range reads(c) {
		calls = append(calls, Call{"Read", map[string]any{"file_path": shell.Join(c.Dir, file)}})
	}
	return calls
}

// reads returns the files whose text a command shows or takes in.
func reads(c shell.Command) (files []string) {
	switch args := c.Words[1:]; c.Program() {
	case "cat", "tac", "less", "more":
		_, files = shell.Getopt(args, "")
	case "head", "tail":
		_, files = shell.Getopt(args, "-n -c --lines --bytes")
	case "nl":
		_, files = shell.Getopt(args, "-b -w -s -v -n -i")
	case "bat", "batcat":
		_, files = shell.Getopt(args, "-r --line-range -l --language --style --paging")
	case "sed", "awk":
		options, operands := shell.Getopt(args, "-e -f -F -v --expression --file")
		if !options.Has("-e -f --expression --file") && len(operands) > 0 {
			operands = operands[1:] // the script
		}
		if !options.Has("-i --in-place") {
			files = operands
		}
	}
	return slices.DeleteFunc(append(files, c.File), func(file string) bool {
		return file == "" || file == "-" || file == "{}" || file == "/dev/null" || file == "/dev/stdin"
	})
}

func search(c shell.Command, program string, args []string) []Call {
	valued := "-e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context --include --exclude --exclude-dir -d --max-depth"
	if program == "rg" {
		valued += " -g --glob --iglob -t --type -T --type-not -j --threads -M --max-columns -r --replace -E --encoding --sort --sortr --color --max-filesize --ignore-file"
	}
	options, paths := shell.Getopt(args, valued)
	globs := options.Values("-g --glob --iglob --include")
	if options.Has("--files") {
		return each(c, "Glob", append(globs, "**/*")[0], paths)
	}
	pattern := strings.Join(options.Values("-e --regexp"), "|")
	if !options.Has("-e --regexp -f --file") {
		if len(paths) == 0 {
			return nil // --help, --version
		}
		pattern, paths = paths[0], paths[1:]
	}
	recursive := program == "git grep" || program != "rg" && options.Has("-r -R --recursive")
	if paths = slices.DeleteFunc(paths, func(p string) bool { return p == "-" || p == "{}" }); len(paths) == 0 && !recursive && !c.Fed {
		// It searches files only if they are what is piped in: `make | grep error` is no search.
		paths = reads(c)
		for from := c.From; from != nil && len(paths) == 0; from = from.From {
			paths = reads(*from)
		}
		if len(paths) == 0 && (c.From != nil || c.Text != "" || strings.HasSuffix(program, "grep")) {
			return nil
		}
	}
	calls := each(c, "Grep", pattern, paths)
	for _, call := range calls {
		if globs != nil {
			call.Input["glob"] = globs[0]
		}
	}
	return calls
}

// each returns a search or listing of each path, or else of the command's directory.
func each(c shell.Command, tool, pattern string, paths []string) (calls []Call) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		calls = append(calls, Call{tool, map[string]any{"pattern": pattern, "path": cmp.Or(shell.Join(c.Dir, path), ".")}})
	}
	return calls
}
