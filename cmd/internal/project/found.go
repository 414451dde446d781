package project

import (
	"maps"
	"slices"
	"strings"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render"
	"agentpack/render/mode"
)

// found returns the items of which the harness finds a copy by itself, and where.
func (p *Project) found(in render.Input, h *native.Host) map[*pack.Item]string {
	type key struct {
		kind pack.Kind
		name string
	}
	settings, _ := in.Manifest.Mode(in.Mode) // an unknown mode fails the rendering
	info := h.Info()
	m := mode.New(settings, info.Name)
	hidden := func(o native.Own) bool { return o.RepoSkill() && info.HidesRepoSkills && !m.Decide(o.Target()).On }
	all, originals := host.Loaded(h, p.watched(), hidden)
	own := map[key][]native.Own{}
	for _, o := range all {
		k := key{o.Kind, pack.Slug(o.Name)}
		own[k] = append(own[k], o)
	}
	found := p.imported(in, h, originals)
	for _, pkg := range in.Layers() {
		// A locked package renders the same everywhere, and is no copy of the user's.
		if pkg.Origin != "" || len(own) == 0 {
			continue
		}
		for _, it := range pkg.Items {
			if _, imported := found[it]; imported {
				continue
			}
			for _, o := range own[key{it.Kind, pack.Slug(it.Name[strings.LastIndexByte(it.Name, '/')+1:])}] {
				if p.isCopy(it, o) {
					found[it] = lastTwo(o.Path, o.Kind)
				}
			}
		}
	}
	maps.DeleteFunc(found, func(_ *pack.Item, where string) bool { return where == "" })
	return found
}

// watched returns the place for work that a rendering depends on.
func (p *Project) watched() native.Place {
	place := p.Place
	place.Watch = p.watch
	return place
}

func (p *Project) isCopy(it *pack.Item, o native.Own) bool {
	if it.Server != nil {
		// A copy may name a secret by variable where the original has its value.
		a, b := it.Server, o.Server
		return a.URL == b.URL && a.Command == b.Command && slices.Equal(a.Args, b.Args)
	}
	p.watch.Watch(o.File)
	return o.SameText(it.Doc)
}

// lastTwo names a location without anything of this machine: ".claude/skills".
func lastTwo(path string, kind pack.Kind) string {
	parts := strings.Split(path, "/")
	if kind == pack.MCP && strings.HasPrefix(parts[len(parts)-1], ".") {
		return parts[len(parts)-1]
	}
	return strings.Join(parts[len(parts)-2:], "/")
}
