package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agentpack/cmd/internal/folder"
	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/local"
	"agentpack/cmd/internal/trust"
	"agentpack/lock"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/lock/resolve"
	"agentpack/render"

	"golang.org/x/sync/errgroup"
)

// Resolver returns the resolver for this project's options.
func (p *Project) Resolver() *resolve.Resolver {
	if p.resolver == nil {
		p.resolver = &resolve.Resolver{
			Store: home.Store(), Cache: home.GitCache(), Mirror: home.Data("local"),
			Offline: p.Offline, Interactive: p.Interactive, Progress: p.Progress,
		}
	}
	return p.resolver
}

// Load reads the project, locks it if that is needed, fetches what the store
// lacks and reads every package.
func (p *Project) Load(ctx context.Context, modeName string) (render.Input, error) {
	if err := p.Read(); err != nil {
		return render.Input{}, err
	}
	// An unknown mode should not wait for the network.
	if _, err := p.Manifest.Mode(modeName); err != nil {
		return render.Input{}, err
	}
	in, err := p.lockIfNeeded(ctx)
	if in.Mode = modeName; err != nil || len(p.With) == 0 {
		return in, err
	}
	return p.addWith(ctx, in)
}

func (p *Project) lockIfNeeded(ctx context.Context) (render.Input, error) {
	in, err := p.Resolve(ctx, p.Manifest, p.Lock, nil)
	if err != nil || !pinsDiffer(p.Lock, in.Lock) {
		return in, err
	}
	before := FilesDigest(p.ManifestData, p.LockData)
	err = p.Change(func() error {
		if err := p.Read(); err != nil {
			return err
		}
		// Another writer came first: start from what it left.
		if FilesDigest(p.ManifestData, p.LockData) != before {
			if in, err = p.Resolve(ctx, p.Manifest, p.Lock, nil); err != nil || !pinsDiffer(p.Lock, in.Lock) {
				return err
			}
		}
		p.wroteLock = true
		return p.Save(p.ManifestData, in.Lock)
	})
	return in, err
}

func pinsDiffer(before, after *lock.Lock) bool {
	if before == nil {
		before = &lock.Lock{}
	}
	return !slices.Equal(before.Packages, after.Packages) || !slices.Equal(before.Servers, after.Servers)
}

// Resolve reads the packages of a manifest, which need not be the saved one,
// keeping old's pins except where update says to move them. It writes nothing
// into the project.
func (p *Project) Resolve(ctx context.Context, m *manifest.Manifest, old *lock.Lock, update func(module string) bool) (render.Input, error) {
	in := render.Input{Manifest: m, Mode: manifest.DefaultMode}
	if p.Locked {
		if err := old.Check(m); err != nil {
			return in, err
		}
	}
	p.register()
	if err := p.readLocal(&in); err != nil {
		return in, err
	}
	result, err := p.Resolver().Lock(ctx, resolve.Request{Manifest: m, Old: old, Local: p.Shared(in), Update: update, AskAgain: p.AskAgain})
	if err != nil {
		return in, err
	}
	for _, note := range result.Notes {
		p.note("%s", note)
	}
	in.Lock, in.Packages = result.Lock, append(in.Packages, result.Packages...)
	return in, nil
}

// Shared returns the local packages that count for the lock. The lock is
// shared, so it owes nothing to the repository that one user works in.
func (p *Project) Shared(in render.Input) []*pack.Package {
	return slices.DeleteFunc(slices.Clone(in.Packages), func(pkg *pack.Package) bool {
		return pkg.Origin != "" || pkg == in.Repo && (p.Root != p.Dir || !p.HasManifest)
	})
}

// A localDir is a package on this machine.
type localDir struct {
	module, dir string
	base        string // the directory that it must be inside to need no consent
	key         string // in [dependencies]
}

// localDirs returns the path dependencies and `.agents`, with links resolved.
func (p *Project) localDirs(m *manifest.Manifest) (dirs []localDir, err error) {
	if len(m.Dependencies) > lock.MaxPackages {
		return nil, m.Errorf([]string{"dependencies"}, "more than the limit of 2,000 packages; remove some")
	}
	for _, d := range m.Dependencies {
		if d.Path != "" {
			dirs = append(dirs, localDir{d.Module, p.Abs(d.Path), p.Dir, d.Key})
		}
	}
	for _, base := range slices.Compact([]string{p.Dir, p.Root}) {
		dir := filepath.Join(base, pack.DotAgents)
		p.watch.Watch(dir)
		// Outside a repository the working directory may be anyone's, and in the home
		// directory `.agents` holds the user's personal skills.
		if info, err := os.Stat(dir); err == nil && info.IsDir() && (base == p.Dir && p.HasManifest || base != p.Home && owned(dir) == nil) {
			dirs = append(dirs, localDir{module: pack.DotAgents, dir: dir, base: base})
		}
	}
	for i, d := range dirs {
		p.watch.Watch(d.dir)
		if dirs[i].dir, err = filepath.EvalSymlinks(d.dir + "/."); err != nil {
			if why := folder.Check(p.Shown(d.dir)); why != nil {
				err = m.Errorf([]string{"dependencies", d.key}, "%s: %v: mend the path, or run `agentpack remove %[1]s`", d.key, why)
			}
			return nil, err
		}
	}
	return dirs, nil
}

// Abs returns the directory that a path dependency names.
func (p *Project) Abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(p.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

func outside(dirs []localDir) (actions []trust.Action) {
	for _, d := range dirs {
		if !local.Within(d.base, d.dir) {
			actions = append(actions, trust.Outside(d.module, d.dir))
		}
	}
	return actions
}

func (p *Project) readLocal(in *render.Input) error {
	dirs, err := p.localDirs(in.Manifest)
	if err != nil {
		return err
	}
	p.outside = outside(dirs)
	unnamed := slices.DeleteFunc(slices.Clone(p.outside), func(a trust.Action) bool { return slices.Contains(p.Named, a.Package) })
	if err := p.consent(unnamed, nil); err != nil {
		return err
	}
	in.Packages = make([]*pack.Package, len(dirs))
	copies := make([]*local.Copy, len(dirs))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range dirs {
		g.Go(func() (err error) {
			if copies[i], err = local.Store(d.dir, p.watch); err != nil {
				return err
			}
			if in.Packages[i], err = pack.Read(pack.Source{Module: d.module, Tree: copies[i].Tree}); err != nil {
				return fmt.Errorf("%s: %w", p.Shown(d.dir), err)
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	p.sources, p.ignored = nil, nil
	for i, d := range dirs {
		p.sources = append(p.sources, copies[i].Entries...)
		for _, file := range copies[i].Ignored {
			p.ignored = append(p.ignored, fmt.Sprintf("%s: %s is left out, because git ignores it: to use it, except it in .gitignore", d.module, file))
		}
		if d.module == pack.DotAgents && d.base == p.Root {
			in.Repo = in.Packages[i]
		}
	}
	return nil
}
