package manifest

import (
	"fmt"
	"strings"
	"unicode"

	"agentpack/lock/pack"
	"agentpack/lock/suggest"
)

// A SelectorKind is what a selector starts with, before its colon.
type SelectorKind string

// The kinds of selector.
const (
	SelectPackage SelectorKind = "package"
	SelectPath    SelectorKind = "package-path"
	SelectServer  SelectorKind = "mcp"
	SelectAgents  SelectorKind = pack.DotAgents
	SelectRepo    SelectorKind = "repo"
)

// A Selector is one entry of a mode's enable or disable list. Two spellings of
// the same selector are equal.
type Selector struct {
	Kind   SelectorKind
	Module string // canonical; pack.DotAgents for SelectAgents
	Path   string // clean
	Name   string // a server, a repository's skill, or "*" for all of those skills
}

// ParseSelector reads a selector.
func ParseSelector(text string) (Selector, error) {
	kind, rest, colon := strings.Cut(text, ":")
	s := Selector{Kind: SelectorKind(kind)}
	fail := func(format string, args ...any) (Selector, error) {
		return Selector{}, fmt.Errorf("selector %q: %w", text, fmt.Errorf(format, args...))
	}
	var form, path string
	switch s.Kind {
	case SelectPackage:
		form, s.Module = "MODULE", rest
	case SelectPath:
		form = "MODULE:PATH"
		s.Module, path, _ = strings.Cut(rest, ":")
		if port, _, _ := strings.Cut(path, "/"); strings.Contains(path, ":") && isHost(s.Module+":"+port) {
			end := len(s.Module) + 1 + strings.Index(path, ":")
			s.Module, path = rest[:end], rest[end+1:]
		}
	case SelectAgents:
		form, s.Module, path = "PATH", pack.DotAgents, rest
	case SelectServer, SelectRepo:
		form, s.Name = "NAME", rest
	default:
		hint := fmt.Sprintf(" (did you mean %q?)", "package:"+text)
		if colon {
			hint = suggest.Hint(kind+":", []string{"package:", "package-path:", "mcp:", ".agents:", "repo:"})
		}
		return fail("it must start with package:, package-path:, mcp:, .agents: or repo:%s", hint)
	}
	var err error
	if s.Path, err = CleanPath(path); err != nil {
		return fail("the path %w", err)
	}
	s.Module = Canonical(s.Module)
	switch {
	case strings.Contains(rest, "*") && text != "repo:*":
		return fail("there are no wildcards; a package or directory covers all that is in it")
	case s.Module+s.Name == "", s.Path == "" && strings.HasSuffix(form, "PATH"),
		rest != strings.TrimSpace(rest), strings.ContainsFunc(rest, unicode.IsControl):
		return fail("write it as %s:%s", kind, form)
	case s.Module != "" && s.Module != pack.DotAgents && CheckModule(s.Module) != nil:
		return fail("write it as package:MODULE or package-path:MODULE:PATH")
	case s.Kind == SelectPath && s.Module == pack.DotAgents:
		s.Kind = SelectAgents
	}
	return s, nil
}

// String returns the selector's canonical text.
func (s Selector) String() string {
	if s.Kind == SelectPath {
		return string(s.Kind) + ":" + s.Module + ":" + s.Path
	}
	if s.Kind == SelectAgents {
		return string(s.Kind) + ":" + s.Path
	}
	return string(s.Kind) + ":" + s.Module + s.Name
}
