package project

import (
	"slices"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/render"
	"agentpack/render/mode"
)

// RepoSkills returns the skills that the repository carries for any harness.
func (p *Project) RepoSkills() (skills []native.Own) {
	seen := map[string]bool{}
	for _, h := range host.All() {
		for _, o := range h.Own(p.watched()) {
			if o.RepoSkill() && !seen[o.File] {
				seen[o.File], skills = true, append(skills, o)
			}
		}
	}
	return skills
}

// Targets returns all that a selector can match.
func (p *Project) Targets(in render.Input) (targets []mode.Target) {
	for _, pkg := range in.Layers() {
		for _, it := range pkg.Items {
			targets = append(targets, in.Target(it))
		}
		for _, page := range slices.Concat(pkg.Preamble, pkg.Pages) {
			targets = append(targets, mode.Target{Module: pkg.Module, Origin: pkg.Origin, Path: page.Path})
		}
	}
	for _, o := range p.RepoSkills() {
		targets = append(targets, o.Target())
	}
	return targets
}

// Misses returns a note for each selector of the mode that matches nothing.
func (p *Project) Misses(in render.Input, harnessName string) (notes []string) {
	settings, _ := in.Manifest.Mode(in.Mode)
	own := settings.Harness[harnessName]
	if len(settings.Enable)+len(settings.Disable)+len(own.Enable)+len(own.Disable) == 0 {
		return nil
	}
	for _, miss := range mode.New(settings, harnessName).Misses(p.Targets(in)) {
		keys := []string{"modes", in.Mode}
		if !slices.Contains(settings.Enable, miss.Selector) && !slices.Contains(settings.Disable, miss.Selector) {
			keys = append(keys, "harness", harnessName)
		}
		list := "disable"
		if slices.Contains(settings.Enable, miss.Selector) || slices.Contains(own.Enable, miss.Selector) {
			list = "enable"
		}
		notes = append(notes, in.Manifest.Errorf(append(keys, list, miss.Selector), "mode %q: %s", in.Mode, miss.Message).Error())
	}
	return notes
}
