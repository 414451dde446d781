package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"agentpack/lock"
	"agentpack/lock/pack"

	"golang.org/x/mod/semver"
)

// An npmSpec is an argument that one or more servers start from.
type npmSpec struct {
	pin    lock.Pin
	server string
	ask    bool
	err    error
}

// pinServers fixes the version of each npm package that a server starts from.
// A failure is recorded as a pin with no version, so that launches do not keep asking.
func (r *Resolver) pinServers(ctx context.Context, req Request, res *Result) {
	specs := map[string]*npmSpec{}
	add := func(module, name string, s *pack.Server) {
		for _, requested := range lock.NPMSpecs(s) {
			if specs[requested] == nil {
				base, _ := lock.SplitNPM(requested)
				specs[requested] = &npmSpec{pin: lock.Pin{Requested: requested, Package: base}, server: name, ask: true}
				if req.Old != nil {
					if i := slices.IndexFunc(req.Old.Servers, func(p lock.Pin) bool { return p.Requested == requested }); i >= 0 {
						specs[requested].pin = req.Old.Servers[i]
						specs[requested].ask = req.AskAgain && req.Old.Servers[i].Version == ""
					}
				}
			}
			if req.Update != nil && (req.Update("mcp:"+name) || module != "" && req.Update(module)) {
				specs[requested].ask = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(req.Manifest.Servers)) {
		add("", name, req.Manifest.Servers[name])
	}
	for _, p := range slices.Concat(res.Packages, req.Local) {
		for _, it := range p.Items {
			if it.Server != nil {
				add(p.Module, it.Name, it.Server)
			}
		}
	}
	each(sorted(specs), func(s *npmSpec) {
		if s.ask {
			var version string
			version, s.err = r.askNPM(ctx, s.pin.Requested)
			s.pin.Version = cmp.Or(version, s.pin.Version)
		}
	})
	for _, s := range sorted(specs) {
		res.Lock.Servers = append(res.Lock.Servers, s.pin)
		if s.err != nil && s.pin.Version != "" {
			res.Notes = append(res.Notes, fmt.Sprintf("MCP server %q stays at %s@%s: %v", s.server, s.pin.Package, s.pin.Version, s.err))
		} else if s.err != nil {
			res.Notes = append(res.Notes, fmt.Sprintf("MCP server %q (%s) is not pinned: %v; `agentpack lock` tries again", s.server, s.pin.Requested, s.err))
		}
	}
}

// askNPM returns the version that npm would install for a spec, from the user's own registry.
func (r *Resolver) askNPM(ctx context.Context, spec string) (string, error) {
	if r.Offline {
		return "", errors.New("npm cannot be asked offline")
	}
	if r.Progress != nil {
		r.Progress(Event{Repo: spec, Step: "asking npm"})
		defer r.Progress(Event{Repo: spec, Step: "asking npm", Done: true})
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "npm", "view", "--json", "--fetch-retries=0", "--no-update-notifier", "--", spec, "version")
	// npm obeys the .npmrc of the nearest project at or above its directory.
	cmd.Dir, cmd.WaitDelay = "/", time.Second
	out, err := cmd.Output()
	var answer any
	_ = json.Unmarshal(out, &answer) // anything else is no version
	versions, _ := answer.([]any)
	best := ""
	for _, v := range append(versions, answer) {
		if text, _ := v.(string); lock.IsVersion(text) && semver.Compare(version(text), version(best)) > 0 {
			best = text
		}
	}
	// Only the code is shown: the rest may quote the registry's URL with its login.
	var failure struct{ Error struct{ Code string } }
	switch _ = json.Unmarshal(out, &failure); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("npm is not installed")
	case ctx.Err() != nil:
		return "", errors.New("npm did not answer in 30 seconds")
	case err != nil:
		return "", fmt.Errorf("`npm view` failed (%s)", cmp.Or(strings.TrimSpace(failure.Error.Code), err.Error()))
	case best == "":
		return "", errors.New("npm knows no such version")
	}
	return best, nil
}
