package prepare

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"agentpack/cmd/internal/home"
	"agentpack/render/launcher"
	"agentpack/render/layout"
)

// Leave undoes in this process's environment what an enclosing launch did, so
// that an agent started from inside another does not inherit its mode.
func Leave() error {
	if os.Getenv(layout.EnvPID) == strconv.Itoa(os.Getpid()) {
		return errors.New(os.Getenv(layout.EnvProgram) + " starts agentpack again, not a harness: name the real program in AGENT_<HARNESS>_BIN")
	}
	for _, entry := range os.Environ() {
		key, was, _ := strings.Cut(entry, "=")
		name, changed := strings.CutPrefix(key, layout.EnvWas)
		if !changed {
			continue
		}
		if value, wasSet := strings.CutPrefix(was, "="); wasSet {
			setenv(name, value)
		} else {
			unsetenv(name)
		}
		unsetenv(key)
	}
	unsetenv(layout.EnvDir, layout.EnvProgram, layout.EnvPreamble, layout.EnvState, layout.EnvRoles, layout.EnvSkip, layout.EnvPID)
	return nil
}

// Exec prepares a launch and becomes its launcher. It returns only on failure.
// Call Leave first.
func Exec(r Request) error {
	res, err := Make(r)
	if err == nil {
		err = res.Export()
	}
	if err != nil {
		return err
	}
	inUse := []string{r.Dir}
	if res.Files.Root().Len() > 0 {
		entry, err := home.Prepared().Add("launch", res.Files.Root())
		if err != nil {
			return err
		}
		inUse = append(inUse, entry.Path)
		setenv(layout.EnvState, entry.Path)
		if res.Files.Root().Get(layout.PreambleFile) != nil {
			setenv(layout.EnvPreamble, filepath.Join(entry.Path, layout.PreambleFile))
		}
	}
	if err := home.MarkRunning(inUse...); err != nil {
		return err
	}

	self, err := os.Executable()
	if err != nil {
		return err
	}
	setenv(layout.EnvBin, self)
	setenv(layout.EnvPrepared, r.Dir)
	if len(r.Roles) > 0 {
		setenv(layout.EnvRoles, strings.Join(r.Roles, " "))
	}
	script := filepath.Join(r.Dir, "bin", launcher.Name(res.Config.Harness, res.Config.Mode))
	return Start(script, nil, r.Yolo, res.Args)
}

// Start becomes a launcher. It returns only on failure.
func Start(script string, roles []string, yolo bool, args []string) error {
	argv := []string{script}
	for _, role := range roles {
		argv = append(argv, "--role="+role)
	}
	if yolo {
		argv = append(argv, "--yolo")
	}
	err := syscall.Exec(script, append(append(argv, "--"), args...), os.Environ())
	return fmt.Errorf("cannot start %s: %w", script, err)
}

// These fail only on a name or value that no environment can hold.
func setenv(name, value string) { _ = os.Setenv(name, value) }

func unsetenv(names ...string) {
	for _, name := range names {
		_ = os.Unsetenv(name)
	}
}
