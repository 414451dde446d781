// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name closest to name, or "" if there is none. A
// tie goes to the first in byte order, so the answer is the same on every run.
func Nearest(name string, known []string) string {
	best, least := "", 0
	for _, k := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k))
		if name != "" && (strings.HasSuffix(k, "/"+name) || strings.HasPrefix(k, name)) {
			d = min(d, 1) // a part of the name is as good as a slip of the finger
		}
		if best == "" || d < least || d == least && k < best {
			best, least = k, d
		}
	}
	return best
}

// Hint returns ` (did you mean "NEAREST"?)`, or "" if nothing is known.
func Hint(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return ""
}
