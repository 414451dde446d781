package resolve

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// A versionRange is a choice of lists of comparisons, as npm and Cargo write them.
// Masterminds/semver reads the same, but compiles its expressions at start-up,
// which was a tenth of every launch and hook. The tests compare the two.
type versionRange [][]comparison

type comparison struct {
	op     string
	bound  string // whole, with a "v"
	given  int    // how many of its three numbers were written
	number [3]int
}

func parseRange(text string) (r versionRange, ok bool) {
	for choice := range strings.SplitSeq(text, "||") {
		if from, to, span := strings.Cut(choice, " - "); span {
			choice = ">=" + from + ",<=" + to
		}
		var all []comparison
		op := ""
		for word := range strings.FieldsSeq(strings.ReplaceAll(choice, ",", " ")) {
			rest := strings.TrimLeft(word, "<>=!~^")
			if op += word[:len(word)-len(rest)]; rest == "" {
				continue
			}
			c, ok := parseComparison(op, strings.TrimPrefix(rest, "v"))
			if !ok {
				return nil, false
			}
			all, op = append(all, c), ""
		}
		if all == nil || op != "" {
			return nil, false
		}
		r = append(r, all)
	}
	return r, true
}

func parseComparison(op, text string) (c comparison, ok bool) {
	end := strings.IndexAny(text+"-", "-+")
	parts := strings.Split(text[:end], ".")
	for i, part := range parts {
		if n, err := strconv.Atoi(part); err == nil && i == c.given && i < 3 {
			c.number[i], c.given = n, i+1
		} else if len(part) != 1 || !strings.Contains("xX*", part) || i >= 3 {
			return c, false
		}
	}
	c.op, c.bound = op, "v"+strconv.Itoa(c.number[0])+"."+strconv.Itoa(c.number[1])+"."+strconv.Itoa(c.number[2])+text[end:]
	return c, semver.IsValid(c.bound) && slices.Contains([]string{"", "=", "!=", ">", ">=", "<", "<=", "~", "~>", "^"}, op)
}

// allows takes a pre-release only if the comparisons name one.
func (r versionRange) allows(v string) bool {
	return slices.ContainsFunc(r, func(all []comparison) bool {
		named := slices.ContainsFunc(all, func(c comparison) bool { return semver.Prerelease(c.bound) != "" })
		return (named || semver.Prerelease(v) == "") && !slices.ContainsFunc(all, func(c comparison) bool { return !c.allows(v) })
	})
}

func (c comparison) allows(v string) bool {
	own, _ := parseComparison("", v[1:])
	shares := func(n int) bool { return slices.Equal(own.number[:n], c.number[:n]) }
	order := semver.Compare(v, c.bound)
	// "1.2" stands for every 1.2.x.
	equal := order == 0 || c.given < 3 && order > 0 && shares(c.given)
	switch c.op {
	case "!=":
		return !equal
	case ">":
		return order > 0 && !equal
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order < 0 || equal
	case "~", "~>":
		return order >= 0 && shares(min(c.given, 2))
	case "^":
		// Everything up to the first number that is not zero stays.
		fixed := slices.IndexFunc(c.number[:c.given], func(n int) bool { return n != 0 }) + 1
		if fixed == 0 {
			fixed = c.given
		}
		return order >= 0 && shares(fixed)
	}
	return equal
}

// version returns a tag as x/mod/semver spells it, or "" if it is not a whole semantic version.
func version(tag string) string {
	v := "v" + strings.TrimPrefix(tag, "v")
	if semver.Canonical(v)+semver.Build(v) != v {
		return ""
	}
	return v
}
