package mock

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Logs is the directory that the server and the stand-in programs write to.
type Logs string

// Clear leaves every log present and empty, so that a search for absence can run.
func (l Logs) Clear() {
	for _, name := range []string{"first", "last", "results", "sub", "all", "json", "mcp", "lsp", "hook"} {
		l.write(name, "")
	}
}

// Append adds text in one write, since several processes share a log.
func (l Logs) Append(name, text string) { l.put(name, text, os.O_APPEND) }

func (l Logs) write(name, text string) { l.put(name, text, os.O_TRUNC) }

func (l Logs) put(name, text string, flag int) {
	f, err := os.OpenFile(filepath.Join(string(l), name), os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err == nil {
		defer f.Close()
		_, err = f.WriteString(text)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mock:", err)
	}
}

// record logs lines under a label.
func (l Logs) record(name, label string, lines ...string) {
	l.Append(name, label+" "+strings.Join(lines, "\n"+label+" ")+"\n")
}

// process describes how this process was started.
func process(args []string) []string {
	var lines []string
	for _, arg := range args {
		lines = append(lines, "arg "+arg)
	}
	cwd, _ := os.Getwd()
	lines = append(lines, "cwd "+cwd)
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		lines = append(lines, "env "+pair)
	}
	return lines
}

func headers(r *http.Request) []string {
	lines := []string{"url " + r.URL.RequestURI()}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		lines = append(lines, "header "+name+": "+strings.Join(r.Header[name], ", "))
	}
	return lines
}
