package native

import (
	"slices"
	"strings"
)

// Take removes from Args each use of a flag, in any of its spellings, whose
// value wanted accepts, and returns those values in order. wanted may be nil.
func (l *Launch) Take(wanted func(value string) bool, spellings ...string) (values []string) {
	var rest []string
	for args := l.Args; len(args) > 0; {
		if args[0] == "--" {
			rest = append(rest, args...)
			break
		}
		n := 1
		flag, value, joined := strings.Cut(args[0], "=")
		ours := slices.Contains(spellings, flag) && (joined || len(args) > 1)
		if ours && !joined {
			value, n = args[1], 2
		}
		if ours && (wanted == nil || wanted(value)) {
			values = append(values, value)
		} else {
			rest = append(rest, args[:n]...)
		}
		args = args[n:]
	}
	l.Args = rest
	return values
}
