// Package derivation is the builder of the derivations in nix/, which have no
// shell or other tools. It renders through the same code as the command line,
// so both give the same bytes. It must not reach a user's files, nor a remote
// except in Fetch.
package derivation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/local"
	"agentpack/cmd/internal/project"
	"agentpack/lock"
	"agentpack/lock/git"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
	"agentpack/nix/store"
	"agentpack/render"
)

// A Rendering is the spec of one pure directory.
type Rendering struct {
	Harness, Mode string

	Manifest *string          // the text of agentpack.toml, if there is one
	Settings *json.RawMessage // the whole manifest, if Nix values add to that text or replace it
	Lock     *string          // the text of pack.lock, if there is one

	// Directories in the Nix store.
	Paths   map[string]string // path dependencies by key, and `.agents`
	Fetched map[string]string // locked packages by module
	Sources map[string]string // the user's, in place of either
}

// Build writes the directory to out.
func (r Rendering) Build(ctx context.Context, out string) (*render.Report, error) {
	h, err := host.Find(r.Harness)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "agentpack-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	in, err := r.load(ctx, temp)
	if err != nil {
		return nil, err
	}
	rendered, err := render.Render(in, h.Harness)
	if err != nil {
		return nil, err
	}
	return rendered.Report, store.Export(rendered.Tree, out)
}

func (r Rendering) load(ctx context.Context, temp string) (in render.Input, err error) {
	in = render.Input{Mode: r.Mode, Lock: &lock.Lock{}}
	if in.Manifest, err = r.parseManifest(); err != nil {
		return in, err
	}
	if r.Lock != nil {
		if in.Lock, err = lock.Parse(lock.FileName, []byte(*r.Lock)); err != nil {
			return in, err
		}
	}
	resolver := &resolve.Resolver{Store: store.Store{Dir: temp}, Cache: temp, Offline: true}
	given, err := r.placeSources(in.Manifest, in.Lock)
	if err != nil {
		return in, err
	}
	if err := in.Lock.Check(in.Manifest); err != nil {
		return in, err
	}
	if err := r.linkLocked(in.Lock, given, resolver.Store); err != nil {
		return in, err
	}
	if in.Packages, err = r.readLocal(in.Manifest, given); err != nil {
		return in, err
	}
	// Only the resolver knows whether the lock also answers the packages' own dependencies.
	result, err := resolver.Lock(ctx, resolve.Request{Manifest: in.Manifest, Old: in.Lock, Local: in.Packages})
	if failed, ok := errors.AsType[*resolve.Error](err); ok && errors.Is(err, git.ErrOffline) {
		return in, fmt.Errorf("%s needs %s, which is not locked: run `agentpack lock` and `git add %s`, or give it in `sources`",
			failed.Chain[0], failed.Chain[len(failed.Chain)-1], lock.FileName)
	} else if err != nil {
		return in, err
	}
	// The command line cannot pin a server that only Nix values bring.
	if r.Lock != nil && r.Settings == nil && len(r.Sources) == 0 {
		for _, pin := range result.Lock.Servers {
			if !slices.Contains(in.Lock.Servers, pin) {
				return in, fmt.Errorf("%s has no version for the MCP server %s: run `agentpack lock`", lock.FileName, pin.Requested)
			}
		}
	}
	in.Packages = append(in.Packages, result.Packages...)
	return in, nil
}

func (r Rendering) parseManifest() (m *manifest.Manifest, err error) {
	switch {
	case r.Settings != nil && r.Manifest != nil:
		m, err = manifest.ParseJSON(manifest.FileName+" with settings", *r.Settings)
	case r.Settings != nil:
		m, err = manifest.ParseJSON("settings", *r.Settings)
	case r.Manifest != nil:
		m, err = manifest.Parse(manifest.FileName, []byte(*r.Manifest))
	default:
		m = &manifest.Manifest{}
	}
	if err != nil {
		return nil, err
	}
	return m, project.CheckHarnesses(m)
}

// readLocal reads the path dependencies and `.agents`.
func (r Rendering) readLocal(m *manifest.Manifest, given map[string]string) (packages []*pack.Package, err error) {
	for _, d := range append(slices.Clip(m.Dependencies), manifest.Dependency{Key: pack.DotAgents, Module: pack.DotAgents}) {
		dir := cmp.Or(given[d.Module], r.Paths[d.Key])
		if d.Git != "" || d.Path == "" && !isDir(dir) {
			continue
		}
		tree, err := local.Scan(dir)
		if err != nil {
			return nil, err
		}
		read, err := pack.Read(pack.Source{Module: d.Module, Tree: tree})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Key, err)
		}
		packages = append(packages, read)
	}
	return packages, nil
}
