package manual

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentpack/render/catalogue"
	"agentpack/render/man"
)

// indexers are the programs of this machine that make an index for apropos.
type indexers []string

func findIndexers() (found indexers) {
	if _, err := exec.LookPath("man"); err != nil {
		return nil
	}
	// Debian and the BSDs keep makewhatis in sbin, and macOS in libexec.
	for _, places := range [][]string{{"mandb"}, {"makewhatis", "/usr/sbin/makewhatis", "/usr/libexec/makewhatis"}} {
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
	for i, tool := range tools {
		flag := "-Tutf8"
		if filepath.Base(tool) == "mandb" {
			flag = "-q"
		} else if strings.HasPrefix(tool, "/usr/libexec/") {
			flag = "--"
		}
		cmd := exec.CommandContext(ctx, tool, flag, dir)
		cmd.WaitDelay = time.Second
		// Only the first serves the `man` that the preamble speaks of.
		if out, err := cmd.CombinedOutput(); err != nil && i == 0 {
			return indexError{fmt.Errorf("%s: %w: %s", tool, err, catalogue.Shorten(string(out), 200))}
		}
	}
	return nil
}
