package project

import (
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/origins"
	"agentpack/lock/pack"
	"agentpack/render"
)

// imported returns each item that import made, with where the harness finds its
// original among originals, or "" if it does not.
func (p *Project) imported(in render.Input, h *native.Host, originals func() []*native.Original) map[*pack.Item]string {
	copies := map[*pack.Item]string{}
	var seen []*native.Original
	for _, pkg := range in.Packages {
		file := pkg.Tree.Get(origins.FileName)
		if pkg.Origin != "" || !file.IsFile() {
			continue
		}
		data, _ := file.Read()
		record, err := origins.Parse(data)
		if err != nil {
			p.note("%s: %s: %v; until then a harness may get an item twice", pkg.Module, origins.FileName, err)
		}
		if record == nil {
			continue
		}
		if seen == nil {
			seen = originals()
		}
		matcher := record.Matcher(p.Dir, seen)
		byPath := map[string][]*pack.Item{}
		for _, it := range pkg.Items {
			path := strings.TrimSuffix(it.Path, "/hooks.json")
			if it.Hook != nil && it.Hook.Skill != nil {
				path = *it.Hook.Skill
			}
			byPath[path] = append(byPath[path], it)
		}
		for _, c := range record.Copies {
			o, items := matcher.Find(c), byPath[c.Path]
			if c.Kind == pack.MCP {
				items = slices.DeleteFunc(slices.Clone(in.Own().Items), func(it *pack.Item) bool { return it.Name != c.Name })
			}
			for _, it := range items {
				// A document's own hooks run only in the harness that it was written for.
				if o != nil && (it.Kind == c.Kind || it.Hook != nil && it.Hook.WhileActive && keeps(h, o.File)) {
					copies[it] = p.location(o.File)
				} else {
					copies[it] += ""
				}
			}
		}
	}
	return copies
}

func keeps(h *native.Host, file string) bool {
	return h.Keeps != nil && slices.ContainsFunc(h.Keeps(), func(s native.Source) bool { return strings.Contains(file, "/"+s.Path+"/") })
}

// location names where a file lies without anything of this machine.
func (p *Project) location(file string) string {
	for _, base := range []string{p.Root, p.Home} {
		if rel, inside := strings.CutPrefix(file, base+"/"); inside {
			return rel
		}
	}
	return lastTwo(file, "")
}
