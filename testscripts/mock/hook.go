package mock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// An Answer is what the hook with that label replies to a payload that matches If.
// Answers are not arguments of the hook, because Claude Code 2.1 shows the model
// a blocking hook's command line, and the reason would seem to arrive when it did not.
type Answer struct {
	Label, If      string
	Stdout, Stderr string
	Exit           int // over HTTP, the status
	Sleep          time.Duration
}

// AddAnswer registers an answer. The latest one that matches is used.
func (l Logs) AddAnswer(a Answer) error {
	if _, err := regexp.Compile(a.If); err != nil {
		return err
	}
	l.Append("answers", encode(a)+"\n")
	return nil
}

// hook logs a payload as one line of JSON with sorted keys, and finds its answer.
func (l Logs) hook(label string, in io.Reader, details []string) Answer {
	data, _ := io.ReadAll(in)
	var parsed any
	if json.Unmarshal(data, &parsed) == nil {
		var line bytes.Buffer
		e := json.NewEncoder(&line)
		e.SetEscapeHTML(false)
		if e.Encode(parsed) == nil {
			data = bytes.TrimSpace(line.Bytes())
		}
	}
	l.record("hook", label, append([]string{"payload " + string(data)}, details...)...)
	answers, _ := os.ReadFile(filepath.Join(string(l), "answers"))
	var found Answer
	for line := range bytes.Lines(answers) {
		var a Answer
		if json.Unmarshal(line, &a) == nil && a.Label == label && regexp.MustCompile(a.If).Match(data) {
			found = a
		}
	}
	time.Sleep(found.Sleep)
	return found
}

// Hook is a command hook. It returns the exit status.
func (l Logs) Hook(label string, args []string) int {
	a := l.hook(label, os.Stdin, process(args))
	fmt.Print(a.Stdout)
	fmt.Fprint(os.Stderr, a.Stderr)
	return a.Exit
}

func (l Logs) serveHook(w http.ResponseWriter, r *http.Request) {
	a := l.hook(r.PathValue("label"), r.Body, headers(r))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(a.Exit, http.StatusOK))
	fmt.Fprint(w, cmp.Or(a.Stdout, "{}"))
}
