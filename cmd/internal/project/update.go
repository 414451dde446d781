package project

import (
	"context"
	"slices"
	"strings"

	"agentpack/cmd/internal/change"
	"agentpack/lock/manifest"
)

// Update moves the pins that names stand for, or all if there are none, inside Edit.
func (p *Project) Update(ctx context.Context, names []string) ([]change.Entry, error) {
	var chosen []string
	for _, name := range names {
		pins, err := p.pinsNamed(ctx, name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, pins...)
	}
	old := p.Lock
	in, err := p.Relock(ctx, p.ManifestData, old, func(pin string) bool { return len(names) == 0 || slices.Contains(chosen, pin) })
	if err != nil {
		return nil, err
	}
	return p.Changes(ctx, old, in)
}

// pinsNamed returns the pins of a server (mcp:NAME), a package or a whole repository.
func (p *Project) pinsNamed(ctx context.Context, name string) (pins []string, err error) {
	if server, ok := strings.CutPrefix(name, "mcp:"); ok {
		return []string{name}, p.NeedServer(ctx, server)
	}
	deps := p.allDependencies()
	for _, d := range deps {
		if liesIn(d, name) || strings.Contains(name, "/") && liesIn(d, "github.com/"+name) {
			pins = append(pins, d.Module)
		}
	}
	if d, err := p.Match(deps, name); err == nil {
		pins = append(pins, d.Module)
	} else if len(pins) == 0 {
		return nil, err
	}
	return pins, nil
}

func liesIn(d manifest.Dependency, place string) bool {
	return strings.HasPrefix(manifest.Origin(d.Git, d.Dir)+"/", manifest.Canonical(place)+"/")
}

// allDependencies returns the manifest's, and those that only the lock has.
func (p *Project) allDependencies() []manifest.Dependency {
	deps := slices.Clone(p.Manifest.Dependencies)
	if p.Lock == nil {
		return deps
	}
	for _, pin := range p.Lock.Packages {
		if !pin.Direct {
			deps = append(deps, manifest.Dependency{Key: pin.Module, Module: pin.Module, Git: pin.Git, Dir: pin.Path})
		}
	}
	return deps
}
