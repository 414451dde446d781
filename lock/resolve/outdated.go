package resolve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentpack/lock"

	"golang.org/x/mod/semver"
)

// A Drift is a pin that its remote has left behind. Its values are a version, a tag or a short commit.
type Drift struct {
	Module string `json:"module"` // or "npm:PACKAGE"
	Locked string `json:"locked"`
	Wanted string `json:"wanted"`           // where an update would move it
	Latest string `json:"latest,omitempty"` // a higher release that the constraint does not allow

	err error
}

// Outdated compares each pin of req.Old with its remote, and fetches no new
// package. If a remote cannot say, it returns the others' answers with the error.
func (r *Resolver) Outdated(ctx context.Context, req Request) ([]Drift, error) {
	nodes, err := r.graph(ctx, req)
	if err != nil {
		return nil, err
	}
	drifts := make([]Drift, len(nodes)+len(req.Old.Servers))
	each(nodes, func(n *node) { drifts[slices.Index(nodes, n)] = r.drift(ctx, n) })
	each(req.Old.Servers, func(p lock.Pin) {
		if p.Version != "" {
			d := &drifts[len(nodes)+slices.Index(req.Old.Servers, p)]
			d.Module, d.Locked = "npm:"+p.Package, p.Version
			d.Wanted, d.err = r.askNPM(ctx, p.Requested)
		}
	})
	failed := slices.DeleteFunc(slices.Clone(drifts), func(d Drift) bool { return d.err == nil })
	if len(failed) == 1 {
		err = fmt.Errorf("could not check %s: %w", failed[0].Module, failed[0].err)
	} else if len(failed) > 1 {
		err = fmt.Errorf("could not check %s and %d more: %w", failed[0].Module, len(failed)-1, failed[0].err)
	}
	return slices.DeleteFunc(drifts, func(d Drift) bool { return d.err != nil || d.Locked == d.Wanted && d.Latest == "" }), err
}

func (r *Resolver) drift(ctx context.Context, n *node) Drift {
	d := Drift{Module: n.pin.Module, Locked: Label(n.pin), Wanted: Label(n.pin)}
	repo, err := r.repo(n.wants[0].Git)
	if d.err = err; err != nil {
		return d
	}
	refs, err := repo.Refs(ctx)
	if d.err = err; err != nil {
		return d
	}
	wanted, err := r.newest(ctx, n.wants, false)
	if d.err = err; err != nil {
		return d
	}
	if wanted.Commit != n.pin.Commit {
		d.Wanted = LabelAfter(n.pin, wanted)
	}
	if now := version(strings.TrimPrefix(wanted.Ref, "refs/tags/")); now != "" && wanted.Git == n.wants[0].Git {
		for _, tag := range slices.Backward(releases(refs)) {
			if v := version(tag); semver.Compare(v, now) > 0 && semver.Prerelease(v) == "" {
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

// LabelAfter is Label for the pin that replaces was, which tells a tag that has moved from its old self.
func LabelAfter(was, is lock.Package) string {
	if Label(was) == Label(is) && was.Commit != is.Commit {
		return Label(is) + " (now " + is.Commit[:7] + ")"
	}
	return Label(is)
}
