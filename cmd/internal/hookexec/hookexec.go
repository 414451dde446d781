// Package hookexec runs the handlers of one hook event while a harness waits.
// Handlers see Claude Code's payload whatever the harness, and their joint
// answer goes back in the harness's terms.
//
// It runs on every tool call, so it reads only the rendered directory and the
// user's hooks: never the manifest, the lock or a remote.
package hookexec

import (
	"fmt"
	"io"
	"os"
	"sync"

	"agentpack/cmd/internal/host/native"
	"agentpack/render/hook"
	"agentpack/render/layout"
)

// A call is one run of hook-exec.
type call struct {
	host  *native.Host
	dir   string // the rendered directory
	event *hook.Event
}

// Run handles one event of a harness. With an error the handlers did not run.
func Run(h *native.Host, event string, stdin io.Reader) (hook.Reply, error) {
	payload, err := io.ReadAll(stdin)
	if err != nil {
		return hook.Reply{}, err
	}
	c := &call{host: h, dir: os.Getenv(layout.EnvDir)}
	hooks, err := c.load()
	if err != nil {
		return hook.Reply{}, err
	}
	if c.event, err = h.Decode(event, payload); err != nil || c.event == nil {
		return hook.Reply{}, err
	}

	jobs := c.plan(hooks)
	answers := make([]hook.Outcome, len(jobs))
	var running sync.WaitGroup
	for i, j := range jobs {
		running.Go(func() { answers[i] = c.run(j) })
	}
	running.Wait()
	outcome := merge(answers)
	if outcome.Decision != hook.Deny {
		outcome.Context = join(c.observe(), outcome.Context)
	}
	return h.Encode(c.event, outcome), nil
}

func (c *call) run(j job) hook.Outcome {
	res, err := c.command(j)
	if err != nil {
		return hook.Outcome{Message: fmt.Sprintf("hook %s: %v", j.Name, err)}
	}
	return j.answer(res)
}
