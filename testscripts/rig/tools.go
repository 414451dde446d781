package rig

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A Skipper is a test or a scenario.
type Skipper interface {
	Skip(...any)
	Fatal(...any)
}

// Skip skips the test, or fails it when AGENTPACK_TEST_ALL=1 says that everything is installed.
func Skip(t Skipper, why string) {
	if os.Getenv("AGENTPACK_TEST_ALL") == "1" {
		t.Fatal("AGENTPACK_TEST_ALL=1 allows no skip: " + why)
	}
	t.Skip(why)
}

// LookTool finds a program in $AGENTPACK_TOOLS/bin, then on PATH. A name with
// a slash, such as nix-2.8/bin/nix, is relative to $AGENTPACK_TOOLS.
func LookTool(name string) (string, error) {
	if tools := os.Getenv("AGENTPACK_TOOLS"); tools != "" {
		if filepath.Base(name) == name {
			tools = filepath.Join(tools, "bin")
		}
		if path, err := exec.LookPath(filepath.Join(tools, name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}

// Need is LookTool for a test, which it skips if the program is missing.
func Need(t Skipper, name string) string {
	path, err := LookTool(name)
	if err != nil {
		Skip(t, name+" is not installed (see .ci/install)")
	}
	return path
}

// toolPath is the value of PATH that finds what LookTool finds.
func toolPath() string {
	if tools := os.Getenv("AGENTPACK_TOOLS"); tools != "" {
		return filepath.Join(tools, "bin") + ":" + os.Getenv("PATH")
	}
	return os.Getenv("PATH")
}

// LinkSystem fills dir with links to the machine's programs, leaving out every
// harness and agentpack, so that a scenario has only those it asks for.
func LinkSystem(dir string) error {
	agents := []string{"agentpack", "agent", "cursor", "cursor-agent", "agy", "gemini"}
	return linkPrograms(dir, toolPath(), append(agents, Harnesses()...))
}

func linkPrograms(dir, path string, except []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, from := range filepath.SplitList(path) {
		entries, _ := os.ReadDir(from)
		for _, e := range entries {
			if !filepath.IsAbs(from) || slices.Contains(except, e.Name()) {
				continue
			}
			err := os.Symlink(filepath.Join(from, e.Name()), filepath.Join(dir, e.Name()))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// System is the directory that Main filled with LinkSystem.
func System() string { return shared("system") }
