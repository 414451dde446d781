package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/plain"
	"agentpack/cmd/internal/trust"
	"agentpack/render"
	"agentpack/render/launcher"

	"golang.org/x/sync/errgroup"
)

// Sync makes sure that the store has the mode's directory for each harness, and
// returns them in that order. No harnesses means the manifest's, else those installed.
func (p *Project) Sync(ctx context.Context, modeName string, hosts []*native.Host) ([]Built, error) {
	r := p.receipt()
	built := r.lookup(p, modeName, orDefault(hosts, r.Harnesses))
	if built == nil {
		var err error
		if built, _, err = p.build(ctx, r, modeName, hosts); err != nil {
			return nil, err
		}
	}
	return built, p.strict(built...)
}

// Rebuild is Sync without faith in earlier runs.
func (p *Project) Rebuild(ctx context.Context, modeName string, hosts []*native.Host) ([]Built, error) {
	built, _, err := p.build(ctx, p.receipt(), modeName, hosts)
	return built, err
}

// Ready returns the directory to launch, once the user has approved what it can do.
func (p *Project) Ready(ctx context.Context, modeName string, h *native.Host) (string, error) {
	r, hosts := p.receipt(), []*native.Host{h}
	var in render.Input
	built := r.lookup(p, modeName, hosts)
	if built == nil || !trust.Approved(p.Dir, built[0].Needs) {
		var err error
		if built, in, err = p.build(ctx, r, modeName, hosts); err != nil {
			return "", err
		}
	}
	for _, line := range built[0].Broken {
		p.note("%s", line)
	}
	if err := p.strict(built[0]); err != nil || built[0].actions == nil || trust.Approved(p.Dir, built[0].Needs) {
		return built[0].Dir, err
	}
	all, err := p.Actions(in)
	if err != nil {
		return "", err
	}
	return built[0].Dir, p.consent(built[0].actions, all)
}

func orDefault(hosts []*native.Host, named []string) []*native.Host {
	if len(hosts) > 0 {
		return hosts
	}
	for _, name := range named {
		hosts = append(hosts, host.Lookup(name))
	}
	if len(hosts) > 0 {
		return hosts
	}
	return host.Installed()
}

// lookup returns nil unless the receipt has every directory and the store does too.
func (r *Receipt) lookup(p *Project, modeName string, hosts []*native.Host) (built []Built) {
	if r.stamp == nil || !trust.Approved(p.Dir, r.Outside) {
		return nil
	}
	for _, h := range hosts {
		b := r.Built[launcher.Name(h.Info().Name, modeName)]
		if _, err := os.Lstat(b.Dir); err != nil || b.Doubtful {
			return nil
		}
		built = append(built, b)
	}
	return built
}

func (p *Project) build(ctx context.Context, r *Receipt, modeName string, hosts []*native.Host) ([]Built, render.Input, error) {
	if self, err := os.Executable(); err == nil {
		p.watch.Watch(self)
	}
	in, err := p.Load(ctx, modeName)
	if err != nil {
		return nil, in, err
	}
	// The kernel does most of this work, so a tighter heap costs next to nothing.
	debug.SetGCPercent(30)
	hosts = orDefault(hosts, in.Manifest.Harnesses)
	built, misses := make([]Built, len(hosts)), make([][]string, len(hosts))
	var g errgroup.Group
	g.SetLimit(2) // writing spreads over the cores by itself, and each rendering takes memory
	for i, h := range hosts {
		g.Go(func() (err error) {
			misses[i] = p.Misses(in, h.Info().Name)
			built[i], err = p.add(in, h)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, in, err
	}
	byName := map[string]Built{}
	for i, h := range hosts {
		built[i].Notes = slices.Concat(misses[i], p.ignored, built[i].Notes)
		byName[launcher.Name(h.Info().Name, modeName)] = built[i]
	}
	p.saveReceipt(r, byName)
	return built, in, nil
}

// Render renders for one harness, in memory.
func (p *Project) Render(in render.Input, h *native.Host) (*render.Output, render.Input, error) {
	in.Own()
	in.Found = p.found(in, h)
	out, err := render.Render(in, h.Harness)
	return out, in, err
}

func (p *Project) add(in render.Input, h *native.Host) (Built, error) {
	out, in, err := p.Render(in, h)
	if err != nil {
		return Built{}, err
	}
	actions, err := p.ModeActions(in, out.Report)
	if err != nil {
		return Built{}, err
	}
	entry, err := home.Store().Add(out.Name, out.Tree)
	if err == nil {
		// Harnesses judge permissions by the real path, and a home directory may be a link.
		entry.Path, err = filepath.EvalSymlinks(entry.Path)
	}
	return Built{Dir: entry.Path, Needs: ids(actions), Notes: out.Report.Notes, Broken: broken(in, out.Report),
		Dropped: Dropped(out.Report), actions: actions}, err
}

func ids(actions []trust.Action) (list []string) {
	for _, a := range actions {
		list = append(list, a.ID)
	}
	return list
}

// broken leaves out locked packages, whose faults are not the user's to mend.
func broken(in render.Input, report *render.Report) (lines []string) {
	for _, e := range report.Unreadable() {
		if in.Lock.Find(e.Package) == nil {
			lines = append(lines, fmt.Sprintf("%s: %s is left out: %s", e.Package, e.Path, e.Reason))
		}
	}
	if len(lines) > 3 {
		lines = append(lines[:2], fmt.Sprintf("and %d more items: see `agentpack list`", len(lines)-2))
	}
	return lines
}

// Dropped words each item that does not reach a harness.
func Dropped(report *render.Report) (lines []string) {
	for _, e := range report.Dropped() {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s drops the %s %s of %s: %s", report.Harness, e.Kind, e.Name, e.Package, e.Reason)))
	}
	return lines
}

func (p *Project) strict(built ...Built) error {
	var dropped []string
	for _, b := range built {
		dropped = append(dropped, b.Dropped...)
	}
	return p.CheckStrict(dropped)
}

// CheckStrict fails under --strict if anything was dropped.
func (o Options) CheckStrict(dropped []string) error {
	if !o.Strict || len(dropped) == 0 {
		return nil
	}
	more := ""
	if len(dropped) > 1 {
		more = fmt.Sprintf(" (and %d more: see `agentpack list --harness NAME`)", len(dropped)-1)
	}
	return errors.New(plain.Line("--strict: " + dropped[0] + more))
}
