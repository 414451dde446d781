package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// patience is long because it only ever ends a test that has already failed.
const patience = 90 * time.Second

// terminal runs a command on a pseudo-terminal. For each pair of arguments it
// waits for new output that matches a pattern, then types keys written with Go's
// escapes. It prints the output without escape sequences and exits as the command did.
func terminal(args []string) error {
	end := slices.Index(args, "--")
	if end < 0 || end%2 != 0 || end == len(args)-1 {
		return errors.New("usage: terminal [PATTERN KEYS]... -- COMMAND [ARG...]")
	}
	cmd := exec.Command(args[end+1], args[end+2:]...)
	cmd.Env = append([]string{"TERM=xterm-256color"}, os.Environ()...)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 160})
	if err != nil {
		return err
	}
	timer := time.AfterFunc(patience, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	s := screen{tty: tty, escapes: regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])|\r`)}
	err = s.converse(args[:end])
	if err != nil {
		_ = cmd.Process.Kill()
	}
	for s.read() {
	}
	fmt.Print(s.text(0))
	_ = cmd.Wait()
	if !timer.Stop() {
		err = errors.Join(err, fmt.Errorf("killed after %v", patience))
	}
	if err != nil {
		return err
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

type screen struct {
	tty     *os.File
	output  []byte
	escapes *regexp.Regexp
}

func (s *screen) text(from int) string { return string(s.escapes.ReplaceAll(s.output[from:], nil)) }

func (s *screen) converse(pairs []string) error {
	for pair := range slices.Chunk(pairs, 2) {
		pattern, err := regexp.Compile("(?m)" + pair[0])
		if err != nil {
			return err
		}
		keys, err := strconv.Unquote(`"` + strings.ReplaceAll(pair[1], `"`, `\"`) + `"`)
		if err != nil {
			return fmt.Errorf("keys %s: %w", pair[1], err)
		}
		for from := len(s.output); !pattern.MatchString(s.text(from)); {
			if !s.read() {
				return fmt.Errorf("no output matched %#q", pair[0])
			}
		}
		if _, err := s.tty.WriteString(keys); err != nil {
			return err
		}
	}
	return nil
}

// read takes more output, and answers the queries that full-screen programs wait on.
func (s *screen) read() bool {
	buf := make([]byte, 1<<16)
	n, err := s.tty.Read(buf)
	s.output = append(s.output, buf[:n]...)
	for _, q := range [][2]string{{"\x1b[6n", "\x1b[1;1R"}, {"\x1b[c", "\x1b[?62c"}} {
		_, _ = s.tty.WriteString(strings.Repeat(q[1], strings.Count(string(buf[:n]), q[0])))
	}
	return err == nil
}
