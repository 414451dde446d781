package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/preamble"
	"agentpack/cmd/internal/project"
	"agentpack/lock/manifest"
	"agentpack/lock/pack"
	"agentpack/render"
	"agentpack/render/mode"
)

// values returns what a placeholder can stand for, or says that it is a file.
// Whatever goes wrong only leaves less to offer.
func (a *app) values(at *position, placeholder, typed string) (found []candidate, files bool) {
	add := func(words ...string) {
		for _, word := range words {
			found = append(found, candidate{word: word})
		}
	}
	switch placeholder {
	case "DIR", "FILE", "PATH", "PROGRAM", "SPEC", "ARG", "ARGS":
		return nil, true
	case "HARNESS":
		for _, h := range host.All() {
			found = append(found, candidate{h.Info().Name, h.Info().Title})
		}
	case "COMMAND":
		c := &command{subs: commands()}
		for _, name := range at.args {
			if c = find(c.subs, name); c == nil {
				return nil, false
			}
		}
		return commandNames(c.subs), false
	case "MODE", "SERVER", "DEPENDENCY", "MODULE":
		if p := a.quietProject(); p != nil {
			add(manifestWords(p, placeholder)...)
		}
	case "ROLE", "SELECTOR", "PAGE", "SECTION":
		if p := a.quietProject(); p != nil {
			return a.packageWords(at, p, placeholder, typed), false
		}
	default:
		if strings.Contains(placeholder, "|") {
			add(strings.Split(placeholder, "|")...)
		}
	}
	return found, false
}

// quietProject returns the project, read, with no way to reach a remote or the user.
func (a *app) quietProject() *project.Project {
	p, err := project.Find(".", project.Options{Offline: true, Notes: io.Discard})
	if err != nil || p.ReadManifest() != nil {
		return nil
	}
	return p
}

func manifestWords(p *project.Project, placeholder string) (words []string) {
	switch placeholder {
	case "MODE":
		return p.Manifest.ModeNames()
	case "SERVER":
		return slices.Sorted(maps.Keys(p.Manifest.Servers))
	}
	for _, d := range p.Manifest.Dependencies {
		words = append(words, d.Key)
	}
	if placeholder == "MODULE" && p.Lock != nil {
		for _, pin := range p.Lock.Packages {
			words = append(words, pin.Module)
		}
		for _, name := range slices.Sorted(maps.Keys(p.Manifest.Servers)) {
			words = append(words, "mcp:"+name)
		}
	}
	return words
}

func (a *app) packageWords(at *position, p *project.Project, placeholder, typed string) (found []candidate) {
	a.holdStore()
	// Unlike Load, this never writes the lock. After an error it has the local packages.
	in, _ := p.Resolve(a.ctx, p.Manifest, p.Lock, nil)
	in.Mode, in.Packages = a.modeName(), slices.DeleteFunc(in.Packages, func(pkg *pack.Package) bool { return pkg == nil })
	switch placeholder {
	case "ROLE":
		_, roles, _ := preamble.Files(p.Place)
		for _, role := range slices.Sorted(maps.Keys(roles)) {
			found = append(found, candidate{word: role})
		}
		for _, pkg := range in.Packages {
			for _, part := range pkg.Preamble {
				if role, ok := render.RoleOf(part.Path); ok {
					found = append(found, candidate{role, part.Description})
				}
			}
		}
	case "SELECTOR":
		for _, target := range p.Targets(in) {
			for _, s := range selectorsOf(target) {
				found = append(found, candidate{word: nextPart(s.String(), typed)})
			}
		}
	default:
		section := strings.Join(at.args, "")
		if f := at.flags.Lookup("section"); f != nil && section == "" {
			section = f.Value.String()
		}
		pages, _ := render.Pages(in)
		for _, page := range pages {
			if placeholder == "SECTION" {
				found = append(found, candidate{word: page.Section})
			} else if section == "" || section == page.Section {
				found = append(found, candidate{page.Name, page.Description})
			}
		}
	}
	return found
}

func selectorsOf(t mode.Target) (list []manifest.Selector) {
	if t.Server != "" {
		list = append(list, manifest.Selector{Kind: manifest.SelectServer, Name: t.Server})
	}
	if t.Repo != "" {
		list = append(list, manifest.Selector{Kind: manifest.SelectRepo, Name: t.Repo}, manifest.Selector{Kind: manifest.SelectRepo, Name: "*"})
	}
	kind := manifest.SelectPath
	if t.Module == pack.DotAgents {
		kind = manifest.SelectAgents
	} else if t.Module != "" {
		list = append(list, manifest.Selector{Kind: manifest.SelectPackage, Module: t.Module})
	}
	if t.Module != "" && t.Path != "" {
		list = append(list, manifest.Selector{Kind: kind, Module: t.Module, Path: t.Path})
	}
	return list
}

// nextPart cuts a selector after the first colon that has not been typed yet, so
// that a thousand paths are not offered at once.
func nextPart(selector, typed string) string {
	if rest, ok := strings.CutPrefix(selector, typed); ok && strings.Contains(rest, ":") {
		return selector[:len(typed)+strings.IndexByte(rest, ':')+1]
	}
	return selector
}
