package resolve

import (
	"context"
	"slices"
	"strings"

	"agentpack/lock"
)

// A Drift is a pin that its remote has left behind.
type Drift struct {
	Module string // or an npm package
	// Locked and Wanted are a version, a tag or a short commit: the pin, and
	// where `update` would move it.
	Locked, Wanted string
	Latest         string // a higher release that the constraint does not allow
	Err            error  // the remote could not say
}

// Outdated compares each pin with its remote. It lists refs, and fetches no new package.
func (r *Resolver) Outdated(ctx context.Context, req Request) ([]Drift, error) {
	nodes, err := r.graph(ctx, req)
	if err != nil {
		return nil, err
	}
	drifts := make([]Drift, len(nodes))
	each(nodes, func(n *node) { drifts[slices.Index(nodes, n)] = r.drift(ctx, n) })
	if req.Old != nil {
		npm := make([]Drift, len(req.Old.Servers))
		each(req.Old.Servers, func(p lock.Pin) {
			if p.Version != "" {
				d := &npm[slices.Index(req.Old.Servers, p)]
				d.Module, d.Locked = "npm:"+p.Package, p.Version
				d.Wanted, d.Err = r.askNPM(ctx, p.Requested)
			}
		})
		drifts = append(drifts, npm...)
	}
	return slices.DeleteFunc(drifts, func(d Drift) bool { return d.Err == nil && d.Locked == d.Wanted && d.Latest == "" }), ctx.Err()
}

func (r *Resolver) drift(ctx context.Context, n *node) Drift {
	d := Drift{Module: n.pin.Module, Locked: Label(n.pin), Wanted: Label(n.pin)}
	repo, err := r.repo(n.wants[0].Git)
	if d.Err = err; err != nil {
		return d
	}
	refs, err := repo.Refs(ctx)
	if d.Err = err; err != nil {
		return d
	}
	wanted, err := r.newest(ctx, n.wants, false)
	if d.Err = err; err != nil {
		return d
	}
	if wanted.Commit != n.pin.Commit {
		if d.Wanted = Label(wanted); d.Wanted == d.Locked { // the tag itself has moved
			d.Wanted += " (" + wanted.Commit[:7] + ")"
		}
	}
	if now := version(strings.TrimPrefix(wanted.Ref, "refs/tags/")); now != nil && wanted.Git == n.wants[0].Git {
		for _, tag := range slices.Backward(releases(refs)) {
			if v := version(tag); v.GreaterThan(now) && v.Prerelease() == "" {
				d.Latest = tag
			}
		}
	}
	return d
}

// Label returns what a person calls a pin: its tag, or else the start of its commit.
func Label(p lock.Package) string {
	if tag, ok := strings.CutPrefix(p.Ref, "refs/tags/"); ok {
		return tag
	}
	return p.Commit[:7]
}
