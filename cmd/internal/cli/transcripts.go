package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/project"
	"agentpack/cmd/internal/record"
	"agentpack/cmd/internal/transcript"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

// A selection is the flags that choose conversations, and how to print them.
type selection struct {
	all, json bool
	harness   string
}

// declare keeps what was given ahead of a subcommand.
func (s *selection) declare(flags *pflag.FlagSet) {
	flags.BoolVarP(&s.all, "all", "a", s.all, "take those of every directory, not only this project")
	flags.StringVar(&s.harness, "harness", s.harness, "take only those of the harness `NAME`")
}

func transcriptsCommand() command {
	var s selection
	setup := func(selects bool, run func(*app, *history, []string) error) func(*pflag.FlagSet) runFunc {
		return func(flags *pflag.FlagSet) runFunc {
			if flags.BoolVar(&s.json, "json", s.json, "print JSON"); selects {
				s.declare(flags)
			}
			return func(a *app, args []string) error {
				h, err := a.history(s)
				if err != nil {
					return err
				}
				return run(a, h, args)
			}
		}
	}
	return command{
		name: "transcripts", summary: "list this project's conversations with every harness",
		about:   "The columns are harness, id, time, tokens, directory, and title with the first message. An ID is any\nunique start of an id.",
		example: "agentpack transcripts --all\nagentpack transcripts search rate limit",
		setup:   setup(true, (*app).listTranscripts),
		subs: []command{
			{name: "show", args: "ID", summary: "print a conversation", example: "agentpack transcripts show 74aff753", setup: setup(false, (*app).showTranscript)},
			{name: "tail", args: "ID", summary: "print a conversation's last messages, and follow it", example: "agentpack transcripts tail 74aff753", setup: setup(false, (*app).tailTranscript)},
			{name: "search", args: "TEXT…", summary: "list the conversations with a message that holds TEXT, in any case", example: "agentpack transcripts search --all rate limit", setup: setup(true, (*app).searchTranscripts)},
		},
	}
}

// A history is the user's conversations.
type history struct {
	selection
	sources transcript.Sources
	every   []*transcript.Conversation
	project *project.Project
}

func (a *app) history(s selection) (*history, error) {
	hosts := host.All()
	if s.harness != "" {
		h, err := findHost(s.harness)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts[:0], h)
	}
	p, err := project.Find(".", project.Options{})
	if p == nil {
		return nil, err // nothing else matters: the manifest is not read
	}
	h := &history{selection: s, sources: host.Transcripts(p.Place, hosts...), project: p}
	if h.every, err = h.sources.List(); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			a.note("%s", line)
		}
	}
	for _, c := range h.every {
		if c.Cwd == "" {
			if r := record.Load(c.Harness, c.ID); r != nil {
				c.Cwd = r.Cwd
			}
		}
	}
	return h, nil
}

// selected returns the conversations that the flags ask for.
func (h *history) selected() []*transcript.Conversation {
	if h.all {
		return h.every
	}
	// The manifest in the user's configuration serves everywhere, and bounds nothing.
	if rel, err := filepath.Rel(h.project.Dir, h.project.Cwd); err == nil && filepath.IsLocal(rel) {
		return transcript.In(h.every, h.project.Dir)
	}
	return transcript.In(h.every, h.project.Root)
}

// none says why nothing is selected.
func (h *history) none() string {
	if len(h.every) > 0 {
		return fmt.Sprintf("no conversations in this project: --all takes the %d elsewhere", len(h.every))
	}
	return "no conversations"
}

// table returns how to lay list out, and how to cut a line to the terminal. A
// pipe gets whole ids and directories.
func (h *history) table(list []*transcript.Conversation) (*transcript.Table, func(string) string) {
	if width, _, err := term.GetSize(1); err == nil && width > 0 {
		return transcript.NewTable(list, h.every, h.project.Home), func(line string) string { return ansi.Truncate(line, width, "…") }
	}
	return transcript.NewTable(list, nil, h.project.Home), func(line string) string { return line }
}

func (a *app) listTranscripts(h *history, _ []string) error {
	list := h.selected()
	if h.json {
		return printRows(a.stdout, list)
	}
	if len(list) == 0 {
		a.note("%s", h.none())
	}
	table, fit := h.table(list)
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	for _, c := range list {
		fmt.Fprintln(out, fit(table.Row(c)))
	}
	return out.Flush()
}

// printRows prints a JSON array, one element to a line.
func printRows[T any](w io.Writer, rows []T) error {
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprint(out, "[")
	for i, row := range rows {
		fmt.Fprint(out, ",\n"[1-min(i, 1):], plain.JSON(row))
	}
	fmt.Fprint(out, "\n]\n"[1-min(len(rows), 1):])
	return out.Flush()
}

func (a *app) searchTranscripts(h *history, words []string) error {
	list := h.selected()
	hits, err := h.sources.Search(list, strings.Join(words, " "))
	if err != nil {
		a.note("%v", err)
	}
	if h.json {
		return printRows(a.stdout, hits)
	}
	if len(list) == 0 {
		a.note("%s", h.none())
	} else if len(hits) == 0 {
		a.note("no message holds that (conversations searched: %d)", len(list))
	}
	table, fit := h.table(list)
	out := bufio.NewWriter(a.stdout)
	for _, hit := range hits {
		fmt.Fprintln(out, fit(table.Row(hit.Conversation)))
		for _, m := range hit.Matches {
			fmt.Fprintln(out, fit("  "+string(m.Role)+": "+plain.Line(m.Text)))
		}
		if more := hit.Count - len(hit.Matches); more > 0 {
			fmt.Fprintf(out, "  and %d more\n", more)
		}
	}
	return out.Flush()
}

func (a *app) showTranscript(h *history, args []string) error {
	c, err := transcript.Find(h.every, args[0])
	if err != nil {
		return err
	}
	if !h.json {
		return h.print(a.stdout, c)
	}
	whole := struct {
		*transcript.Conversation
		Messages []transcript.Message `json:"messages"`
	}{Conversation: c}
	if _, err = h.sources[c.Harness].Read(c, 0, func(m transcript.Message) { whole.Messages = append(whole.Messages, m) }); err == nil {
		_, err = fmt.Fprintln(a.stdout, plain.JSON(whole))
	}
	return err
}

func (h *history) print(w io.Writer, c *transcript.Conversation) error {
	out := bufio.NewWriter(w)
	p := transcript.Printer{W: out}
	p.Header(c)
	if r := record.Load(c.Harness, c.ID); r != nil {
		p.Field("mode", r.Mode)
		p.Field("roles", strings.Join(r.Roles, " "))
	}
	_, err := h.sources[c.Harness].Read(c, 0, p.Message)
	return cmp.Or(out.Flush(), err)
}

func (a *app) tailTranscript(h *history, args []string) error {
	c, err := transcript.Find(h.every, args[0])
	if err != nil {
		return err
	}
	emit := (&transcript.Printer{W: a.stdout}).Message
	if h.json {
		emit = func(m transcript.Message) { fmt.Fprintln(a.stdout, plain.JSON(m)) }
	}
	const shown = 10
	var last []transcript.Message
	at, err := h.sources[c.Harness].Read(c, 0, func(m transcript.Message) { last = append(last[max(0, len(last)+1-shown):], m) })
	for _, m := range last {
		emit(m)
	}
	for err == nil {
		time.Sleep(200 * time.Millisecond)
		at, err = h.sources[c.Harness].Read(c, at, emit)
	}
	return err
}
