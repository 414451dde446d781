package project

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
	"agentpack/render"
	"agentpack/render/harness"
	"agentpack/render/mode"
)

// RepoPackage is the package under which the repository's own skills are listed.
const RepoPackage = "repo"

// Report returns a mode's report with what only this machine knows: the
// repository's own skills, and selectors that match nothing. h may be nil.
func (p *Project) Report(in render.Input, h *native.Host) (report *render.Report, err error) {
	var info harness.Info
	var skills []native.Own
	if h == nil {
		report, err = render.List(in)
		skills = p.RepoSkills()
	} else {
		var out *render.Output
		if out, _, err = p.Render(in, h); err == nil {
			report = out.Report
		}
		info, skills = h.Info(), h.Own(p.Place)
	}
	if err != nil {
		return nil, err
	}
	report.Notes = slices.Concat(p.Misses(in, info.Name), p.ignored, report.Notes)

	settings, _ := in.Manifest.Mode(in.Mode)
	m := mode.New(settings, info.Name)
	for _, o := range skills {
		if !o.RepoSkill() {
			continue
		}
		d := m.Decide(o.Target())
		stuck := h != nil && !d.On && !info.HidesRepoSkills
		if stuck {
			report.Notes = append(report.Notes, fmt.Sprintf("%s has no setting that hides the repository's skill %s, so it stays on", info.Title, o.Name))
		}
		if p.Packaged(o) {
			continue
		}
		e := render.Entry{Kind: pack.Skill, Name: o.Name, Package: RepoPackage, Enabled: d.On || stuck, Selector: d.Selector}
		e.Path, _ = filepath.Rel(p.Root, filepath.Dir(o.File))
		if e.Item = o.Item(); e.Item != nil {
			e.Tokens = render.Tokens(e.Item)
		}
		if pkg := enabledIn(report, p.Copies(in, o)); pkg != "" && e.Enabled {
			e.Tokens, e.Reason = 0, "counted in "+pkg
		}
		if h != nil && e.Enabled {
			e.Delivery = harness.Native
		}
		if stuck {
			e.Reason = info.Title + " has no setting that hides it"
		}
		report.Items = append(report.Items, e)
	}
	if note := overBudget(report, info, settings.Skills); note != "" {
		report.Notes = append(report.Notes, note)
	}
	return report, nil
}

// Packaged reports whether a skill of the repository is listed as a package's: that of its `.agents`.
func (p *Project) Packaged(o native.Own) bool {
	return o.Path == filepath.Join(p.Root, pack.DotAgents, "skills")
}

// Copies returns the local packages' copies of a skill of the repository, such as
// import makes. A harness gets only one of them all, so only one counts.
func (p *Project) Copies(in render.Input, o native.Own) (copies []*pack.Item) {
	for _, pkg := range in.Packages {
		for _, it := range pkg.Items {
			if pkg.Origin == "" && it.Kind == pack.Skill && it.Name == pack.Slug(o.Name) && p.isCopy(it, o) {
				copies = append(copies, it)
			}
		}
	}
	return copies
}

// enabledIn returns the package in which one of items is on, or "".
func enabledIn(report *render.Report, items []*pack.Item) string {
	for _, e := range report.Items {
		if e.Enabled && slices.Contains(items, e.Item) {
			return e.Package
		}
	}
	return ""
}

func overBudget(report *render.Report, info harness.Info, skills string) string {
	size := 0
	for _, e := range report.Items {
		if e.Enabled && (e.Kind == pack.Skill && skills != "man" || e.Kind == pack.Command || e.Kind == pack.Rule && e.Item != nil && !e.Item.Doc.Always) {
			size += 4 * e.Tokens
		}
	}
	if info.SkillBudget == 0 || size <= info.SkillBudget {
		return ""
	}
	return fmt.Sprintf("the skills' descriptions take %d bytes, over the budget of %d past which %s cuts them: turn some off, or set skills = \"man\"",
		size, info.SkillBudget, info.Title)
}
