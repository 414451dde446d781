package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentpack/lock/manifest"
	"agentpack/lock/resolve"
	"agentpack/lock/suggest"
)

// Match returns the one of deps that the user means by spec.
func (p *Project) Match(deps []manifest.Dependency, spec string) (manifest.Dependency, error) {
	switch found := resolve.Match(deps, resolve.Query{Spec: spec, Dir: p.Cwd, Root: p.Dir}); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return found[0], fmt.Errorf("that names several packages; give one of %s", strings.Join(modulesOf(found), ", "))
	case strings.Contains(spec, ":") && strings.Contains(spec, "@"): // it may hold a password
		return manifest.Dependency{}, p.Manifest.Errorf(nil, "no dependency has that address; see `agentpack list`")
	}
	return manifest.Dependency{}, p.Manifest.Errorf(nil, "no dependency %q%s", spec, suggest.Hint(spec, modulesOf(deps)))
}

func modulesOf(deps []manifest.Dependency) (modules []string) {
	for _, d := range deps {
		modules = append(modules, d.Module)
	}
	return modules
}

// NeedServer fails unless the manifest or one of its packages has the MCP server.
func (p *Project) NeedServer(ctx context.Context, name string) error {
	in, err := p.Resolve(ctx, p.Manifest, p.Lock, nil)
	if err != nil {
		return err
	}
	var names []string
	for _, pkg := range in.Layers() {
		for _, it := range pkg.Items {
			if it.Server != nil {
				names = append(names, it.Name)
			}
		}
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("no MCP server %q%s: see `agentpack mcp list`", name, suggest.Hint(name, names))
	}
	return nil
}
