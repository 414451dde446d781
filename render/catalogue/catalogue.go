// Package catalogue lists skills or pages for a model within a bound: in full
// while they are few, and as a table of sections once they are many.
package catalogue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The bounds, in bytes.
const (
	MaxFull  = 20 << 10 // a listing of every entry
	maxTable = 1200     // a table of sections; with its note it stays under 2 KB
	// The portable limit on a skill's description.
	maxDescription = 1024
)

// An Entry is one skill or page.
type Entry struct {
	Section, Name, Description string
	Where                      string // a path or the like, shown in brackets
}

// Line returns the entry as one line of a list.
func (e Entry) Line() string {
	line := "- " + e.Name + ": " + Shorten(e.Description, maxDescription)
	if e.Where != "" {
		line += " (" + e.Where + ")"
	}
	return line + "\n"
}

// Full returns a line for each entry.
func Full(entries []Entry) string {
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.Line())
	}
	return b.String()
}

// Table returns a line for each section, largest first, with its size and as
// many of its names as fit.
func Table(entries []Entry) string {
	names := map[string][]string{}
	var sections []string
	for _, e := range entries {
		if names[e.Section] == nil {
			sections = append(sections, e.Section)
		}
		names[e.Section] = append(names[e.Section], e.Name)
	}
	slices.SortFunc(sections, func(a, b string) int {
		return cmp.Or(len(names[b])-len(names[a]), strings.Compare(a, b))
	})
	var b strings.Builder
	for i, section := range sections {
		line := fmt.Sprintf("- %s (%d)", section, len(names[section]))
		if room := maxTable/len(sections) - len(line) - 8; room > 16 {
			line += ": " + Shorten(strings.Join(names[section], ", "), room)
		}
		if b.Len()+len(line) > maxTable {
			fmt.Fprintf(&b, "- and %d more sections\n", len(sections)-i)
			break
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// Shorten returns s on one line and in at most limit bytes.
func Shorten(s string, limit int) string {
	s = strings.Join(strings.Fields(s), " ")
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len("…")], "") + "…"
}
