package hookexec

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"agentpack/render/hook"
)

func (c *call) command(j job) (hook.Reply, error) {
	cmd := exec.Command("/bin/sh", "-c", j.Command)
	cmd.Env = append(os.Environ(), "CLAUDE_PLUGIN_ROOT="+filepath.Join(c.dir, j.Root), "CLAUDE_PROJECT_DIR="+c.event.Cwd)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(j.payload), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return hook.Reply{}, err
	}
	return hook.Reply{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}, nil
}
