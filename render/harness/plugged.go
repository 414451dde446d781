package harness

import (
	"cmp"
	"slices"
	"strings"

	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/launcher"
)

// PreambleDir holds the preamble in the form in which a harness loads it from a
// directory. A prepared directory has one too if its preamble differs.
const PreambleDir = "instructions"

// JoinParts returns a preamble's text: its parts, with an empty line between them.
func JoinParts(parts []Part) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text + "\n"
	}
	return strings.Join(texts, "\n")
}

// OnePreamble calls use for the prepared PreambleDir and for the rendered one,
// under conditions of which at most one holds.
func (b *Build) OnePreamble(use func(cond launcher.Cond, dir launcher.Word)) {
	prepared := launcher.Prepared(PreambleDir)
	use(prepared, launcher.State(PreambleDir))
	if b.Out.Root().Get(PreambleDir) != nil {
		use(prepared.Not(), launcher.Dir(PreambleDir))
	}
}

// ShimEach delivers every hook through hook-exec. route returns the event on
// which the harness reports one, or "" if it has none, and what is lost.
func (b *Build) ShimEach(route func(*pack.Hook) (event, lost string)) {
	for it := range b.Each(pack.HookDef) {
		event, lost := route(it.Hook)
		if event == "" {
			it.Drop(b.Info.Title + " has no " + it.Hook.Event + " event")
			continue
		}
		b.Shim(it, event)
		if it.Deliver(Emulated); event != it.Hook.Event {
			it.Note("runs on " + event)
		}
		if lost != "" {
			it.Note(lost)
		}
	}
}

// DropEach drops every item of a kind.
func (b *Build) DropEach(kind pack.Kind, reason string) {
	for it := range b.Each(kind) {
		it.Drop(reason)
	}
}

// InlineIntro asks the model to do what the harness does not.
const InlineIntro = "Where the text has !`a command`, run that command and read its output in that place."

// CommandBody returns a command's text for a harness that expands nothing in
// it, with a first paragraph that asks the model to do so.
func (b *Build) CommandBody(it *Item) string {
	body, intro := b.Body(it, ""), ""
	if strings.Contains(body, "$ARGUMENTS") || strings.Contains(body, "$1") || strings.Contains(body, "$0") {
		intro = "Below, $ARGUMENTS stands for what the user typed after this command's name, and $1, $2 and so on for its words. "
		it.Note("the model fills in its arguments")
	}
	if len(it.Doc.Inline) > 0 {
		intro += InlineIntro
		it.Note("the model runs its inline commands")
	}
	if intro == "" {
		return body
	}
	return strings.TrimSpace(intro) + "\n\n" + body
}

// Entry returns the program as the "mcpServers" entry that most harnesses read.
func (p Program) Entry() map[string]any {
	entry := map[string]any{"command": p.Command, "args": append([]string{}, p.Args...)}
	if len(p.Env) > 0 {
		entry["env"] = p.Env
	}
	return entry
}

// ServerEntry delivers an MCP server and returns its "mcpServers" entry. A
// remote one that names no variable is the harness's to reach, under the key
// urlKey, so that its own sign-in works. Any other is a program.
func (b *Build) ServerEntry(it *Item, urlKey string, sse bool) (entry map[string]any, needs []string) {
	s := it.Server
	if !s.Remote() || len(s.Refs()) > 0 || s.Type == "sse" && !sse {
		if it.Deliver(Native); s.Remote() {
			it.Deliver(Emulated, "relayed by agentpack")
		}
		program := b.Stdio(it)
		return program.Entry(), program.Needs
	}
	if it.Deliver(Native); s.OAuth != nil {
		it.Note("without its OAuth client")
	}
	entry = map[string]any{urlKey: s.URL}
	if len(s.Headers) > 0 {
		entry["headers"] = s.Headers
	}
	return entry, nil
}

// WritePreamble ends the preamble and writes it to PreambleDir in the given form.
func (b *Build) WritePreamble(form func(text string) *store.Node) {
	if len(b.Parts) > 0 {
		b.Out.Put(PreambleDir, form(JoinParts(b.Parts)))
	}
}

// HookSeconds is a harness's time-out for hook-exec. It outlasts every handler's,
// because most harnesses let a call through when theirs runs out.
const HookSeconds = 24 * 60 * 60

// InSh returns a command line that runs an sh script in whichever shell the
// harness picks.
func InSh(script string) string { return "sh -c " + string(launcher.Text(script)) }

// JSONFile returns a JSON file.
func JSONFile(value any) *store.Node { return store.Bytes(store.File, append(JSON(value, "  "), '\n')) }

// Kebab returns a plugin's name in lower-case ASCII letters, digits and hyphens.
func Kebab(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.Join(words, "-"), "plugin")
}

// PlainGlobs returns a rule's globs with each {a,b} spelt out and no line
// break, for a harness that cuts a list of them at commas.
func PlainGlobs(doc *pack.Doc) (globs []string) {
	const limit = 1000 // braces multiply
	for queue := slices.Clone(doc.Globs); len(queue) > 0; queue = queue[1:] {
		before, after, closed := strings.Cut(queue[0], "}")
		open := strings.LastIndexByte(before, '{')
		if !closed || open < 0 || len(globs)+len(queue) > limit {
			if glob := strings.NewReplacer(",", "?", "\n", "?", "\r", "?").Replace(queue[0]); !slices.Contains(globs, glob) {
				globs = append(globs, glob)
			}
			continue
		}
		for choice := range strings.SplitSeq(before[open+1:], ",") {
			queue = append(queue, before[:open]+choice+after)
		}
	}
	return globs
}

// HookGroups returns the table of hooks, in Claude Code's shape, that runs a
// command for each event.
func HookGroups(events []Dispatch, command func(Dispatch) string) map[string]any {
	groups := map[string]any{}
	for _, d := range events {
		handler := map[string]any{"type": "command", "command": command(d), "timeout": HookSeconds}
		groups[d.Event] = []any{map[string]any{"hooks": []any{handler}}}
	}
	return groups
}

// WithFailures is HookGroups for a harness that reports a failed shell command as
// PostToolUse and other failures as such. Both kinds of hook are routed to
// PostToolUse, whose command then gets both events.
func WithFailures(events []Dispatch, command func(Dispatch) string) map[string]any {
	groups := HookGroups(events, command)
	if after, ok := groups[pack.PostToolUse]; ok {
		groups[pack.PostToolUseFailure] = after
	}
	return groups
}

// Passed returns the "env" of a server's entry that hands it these variables,
// with each name between open and end.
func Passed(names []string, open, end string) map[string]string {
	env := make(map[string]string, len(names))
	for _, name := range names {
		env[name] = open + name + end
	}
	return env
}
