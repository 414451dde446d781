// Package prepare makes what a launch needs from this machine, which pure
// rendering may not look at, and then becomes the launcher. It builds no
// command line: the launcher finds what was made and passes it on.
package prepare

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/manual"
	"agentpack/cmd/internal/preamble"
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/hook"
	"agentpack/render/layout"
	"agentpack/render/mode"
)

// A Request is one launch of a rendered directory.
type Request struct {
	Dir   string
	Place native.Place
	Roles []string
	Yolo  bool
	Args  []string
	Notes io.Writer
	// Unseen says that Dir may have been rendered without sight of Place, as under Nix.
	Unseen bool
}

// A Result is a launch that is worked out but not yet written or started.
type Result struct {
	native.Launch
	Parts preamble.Preamble
}

// Make works out a launch.
func Make(r Request) (*Result, error) {
	res := &Result{Launch: native.Launch{Place: r.Place, Dir: r.Dir, Args: r.Args, Notes: r.Notes}}
	l := &res.Launch
	var err error
	if l.Config, err = native.ReadConfig(r.Dir); err != nil {
		return nil, err
	}
	h, err := host.Find(l.Config.Harness)
	if err != nil {
		return nil, err
	}

	if l.Config.Selectors != nil {
		m := mode.New(*l.Config.Selectors, "")
		l.Hidden = slices.DeleteFunc(h.Own(r.Place), func(o native.Own) bool { return !o.RepoSkill() || m.Decide(o.Target()).On })
	}
	if r.Unseen {
		if l.Doubles, err = findDoubles(l, h); err != nil {
			return nil, err
		}
	}

	loads := func() []string {
		if h.Loads == nil {
			return nil
		}
		return h.Loads(h.Reach(r.Place))
	}
	if res.Parts, err = preamble.Compose(l, r.Roles, loads); err != nil {
		return nil, err
	}
	if len(l.Doubles) > 0 {
		res.Parts = withoutDoubles(res.Parts, l.Doubles)
	}
	if err := res.handOver(); err != nil {
		return nil, err
	}
	if l.Config.Manual {
		if res.Parts, err = manual.Prepare(l, res.Parts); err != nil {
			return nil, err
		}
	}
	if l.Preamble = res.Parts.Text(); len(res.Parts) > len(l.Config.Parts) || l.Config.Manual && len(res.Parts) > 0 || len(l.Doubles) > 0 && len(l.Config.Parts) > 0 {
		l.Files.Put(layout.PreambleFile, store.Text(l.Preamble))
		l.Files.Put(layout.PartsFile, res.Parts.Index())
	}
	if err := userHooks(l, h.Info()); err != nil {
		return nil, err
	}
	if h.Prepare != nil {
		err = h.Prepare(l)
	}
	return res, err
}

// userHooks hands hook-exec the user's own hooks, where the harness does not read them.
func userHooks(l *native.Launch, info harness.Info) error {
	if info.UserHooks == "" {
		return nil
	}
	file := filepath.Join(l.Home, info.UserHooks)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	hooks, problems, err := pack.ReadHooks(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, problem := range problems {
		l.Note("%s: %s", file, problem.Reason)
	}
	events := slices.Clone(l.Config.Events)
	for _, h := range hooks {
		if h.Event == pack.UserPromptSubmit {
			l.Files.Put(layout.PromptGuardFile, store.Text(""))
		}
		if event := info.EventFor(h); event == "" {
			l.Note("%s: %s has no %s event, so that hook does not run", file, info.Title, h.Event)
		} else if !slices.Contains(events, event) {
			events = append(events, event)
			l.NewEvents = append(l.NewEvents, harness.Dispatch{Event: event, Command: hook.Command(info.Name, event, true)})
		}
	}
	// A link and not a copy: the file may hold secrets.
	l.Files.Put(layout.UserHooksFile, store.Bytes(store.Link, []byte(file)))
	return nil
}
