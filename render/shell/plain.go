package shell

import (
	"slices"
	"strings"
)

// Plain returns the words of each command of a script that can run nothing
// else: no expansion, redirection, pattern, group or background job. It is for
// deciding what to allow, so unlike Commands it refuses whatever it is unsure of.
func Plain(script string) (commands [][]string, ok bool) {
	var words []string
	for rest := script + "\n"; rest != ""; {
		quiet := slices.IndexFunc([]string{"2>/dev/null", "2>&1"}, func(s string) bool {
			after, found := strings.CutPrefix(rest, s)
			return found && strings.Contains(" \t\n;|", after[:1])
		})
		switch {
		case quiet >= 0:
			rest = rest[strings.IndexAny(rest, " \t\n;|"):]
		case rest[0] == ' ' || rest[0] == '\t':
			rest = rest[1:]
		case strings.Contains("\n;|", rest[:1]) || strings.HasPrefix(rest, "&&"):
			if words != nil {
				commands, words = append(commands, words), nil
			}
			rest = strings.TrimPrefix(rest[1:], strings.Trim(rest[:1], "\n;|"))
		default:
			var word string
			if word, rest, ok = plainWord(rest); !ok || words == nil && strings.Contains(word, "=") {
				return nil, false
			}
			words = append(words, word)
		}
	}
	return commands, true
}

// plainWord reads one word of a text that ends in a newline.
func plainWord(text string) (word, rest string, ok bool) {
	for !strings.Contains(" \t\n;|", text[:1]) && !strings.HasPrefix(text, "&&") {
		switch c := text[0]; {
		case c == '\'' || c == '"':
			inner, after, closed := strings.Cut(text[1:], text[:1])
			// A backslash before the closing quote escapes it, in fish even in single quotes.
			if !closed || strings.HasSuffix(inner, `\`) || c == '"' && (strings.ContainsAny(inner, "$`") || strings.Contains(inner, "\\\n")) {
				return "", "", false
			}
			word, text = word+inner, after
		case c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' || strings.Contains("0123456789_-./,:=+@%", text[:1]):
			word, text = word+text[:1], text[1:]
		default:
			return "", "", false
		}
	}
	return word, text, true
}

// OnlyReads reports whether a command does no more than read, list or search files.
func OnlyReads(words []string) bool {
	args := words[1:]
	none := func(prefixes string) bool {
		return !slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(strings.Fields(prefixes), func(p string) bool { return strings.HasPrefix(arg, p) })
		})
	}
	switch words[0] {
	case "cat", "head", "tail", "nl", "wc", "ls", "pwd", "cd", "echo", "grep", "cut", "stat", "true":
		return true
	case "rg":
		return none("--pre --hostname-bin")
	case "find":
		return none("-exec -ok -delete -fprint -fls")
	case "sed": // only `sed -n 10,20p FILE`, which is how models page through a file
		return len(args) >= 2 && args[0] == "-n" && strings.TrimLeft(args[1], "0123456789,$") == "p" &&
			!slices.ContainsFunc(args[2:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return false
}
