package manual

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"agentpack/render/catalogue"
	"agentpack/render/man"
)

// indexers are the programs of this machine that make an index for apropos.
type indexers []string

const appleIndexer = "/usr/libexec/makewhatis"

func findIndexers() (found indexers) {
	if _, err := exec.LookPath("man"); err != nil {
		return nil
	}
	// Debian and the BSDs keep makewhatis in sbin, which need not be on PATH.
	for _, places := range [][]string{{"mandb"}, {"makewhatis", "/usr/sbin/makewhatis", appleIndexer}} {
		for _, place := range places {
			if path, err := exec.LookPath(place); err == nil {
				found = append(found, path)
				break
			}
		}
	}
	return found
}

func (tools indexers) system() man.System {
	switch {
	case len(tools) == 0:
		return man.None
	case filepath.Base(tools[0]) == "mandb":
		return man.ManDB
	}
	return man.Mandoc
}

// Program returns the machine's man, or "". Slim container images have a
// stand-in of that name, and no indexer.
func Program() string {
	path, _ := exec.LookPath("man")
	if len(findIndexers()) == 0 {
		return ""
	}
	return path
}

// An indexError is an indexer's failure, which a launch survives.
type indexError struct{ error }

func (tools indexers) run(dir string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	run := func(args ...string) error {
		cmd := exec.CommandContext(ctx, args[0], append(args[1:], dir)...)
		cmd.WaitDelay = time.Second
		out, err := cmd.CombinedOutput()
		if err != nil {
			return indexError{fmt.Errorf("%s: %w: %s", args[0], err, catalogue.Shorten(string(out), 200))}
		}
		return nil
	}
	for i, tool := range tools {
		args := []string{tool, "-Tutf8"}
		if filepath.Base(tool) == "mandb" {
			args[1] = "-q"
		} else if tool == appleIndexer {
			args = args[:1]
		}
		err := run(args...)
		// As root, mandb 2.11 stops if it cannot give the directory to the user "man",
		// whom a namespace that maps root alone lacks. In one of its own it is not root.
		if err != nil && os.Geteuid() == 0 && args[len(args)-1] == "-q" && run("unshare", "--user", tool, "-q") == nil {
			continue
		}
		// Only the first serves the `man` that the preamble speaks of.
		if err != nil && i == 0 {
			return err
		}
	}
	return nil
}
