package pack

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"agentpack/nix/store"
)

// ErrEmpty is the error for a package in which nothing is found.
var ErrEmpty = errors.New("nothing to load: looked for SKILL.md, folders of skills, a plugin manifest, a marketplace, agentpack.toml, " +
	"skills/, commands/, agents/, rules/, .mdc rules, hooks/hooks.json, mcp.json, .lsp.json, AGENTS.md.d/ and man/")

// Read finds the items of a package. It fails only for a package that is past
// a limit, or with ErrEmpty.
func Read(src Source) (*Package, error) {
	tree, treeProblems, err := tidy(src.Tree)
	if err != nil {
		return nil, err
	}
	r := &reader{Package: &Package{Source: src}, claimed: map[claim]*Item{}, listed: map[*Item]bool{}, servers: map[serverKey]bool{}}
	r.Tree = tree
	r.findItems()
	r.findPages()
	r.readDocs()
	r.finish()
	r.Problems = append(treeProblems, r.Problems...)
	if len(r.Items)+len(r.Preamble)+len(r.Pages)+len(r.Problems) == 0 && src.Module != DotAgents && r.Tree.Get("agentpack.toml") == nil {
		return nil, ErrEmpty
	}
	return r.Package, nil
}

// A reader is a package while it is being read.
type reader struct {
	*Package
	plugins []*Plugin
	servers map[serverKey]bool
	claimed map[claim]*Item // what has been taken; the item is nil for a hook or server file
	listed  map[*Item]bool  // a manifest names it, which beats finding it by default
}

type claim struct {
	kind Kind
	path string
}

func (r *reader) problem(name, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Path: name, Reason: fmt.Sprintf(format, args...)})
}

// name returns what the package itself is called.
func (r *reader) name() string {
	return strings.TrimSuffix(path.Base(cmp.Or(r.Origin, r.Module)), ".git")
}

// findItems decides what shape the package has.
func (r *reader) findItems() {
	if r.Module == DotAgents {
		r.findLoose("")
		return
	}
	if r.Entry != "" {
		r.findPlugin("", r.Entry)
		return
	}
	if rootTaken := r.findMarketplace(); rootTaken {
		return
	}
	switch {
	case r.isPlugin(""):
		r.findPlugin("", "")
	case skillFile(r.Tree) != "" && len(r.plugins) == 0:
		r.addSkill("", nil, true)
		if r.Tree.Get("agentpack.toml") != nil {
			r.findLoose("")
		}
	default:
		r.findLoose("")
		if len(r.plugins) == 0 {
			r.findUnmarked()
		}
	}
}

// findMarketplace reads the local entries of a catalogue, and reports whether
// one of them is the package's root.
func (r *reader) findMarketplace() (rootTaken bool) {
	m, err := ReadMarketplace(r.Tree)
	if err != nil {
		name, reason, _ := strings.Cut(err.Error(), ": ")
		r.problem(name, "%s", reason)
	}
	if m == nil {
		return false
	}
	for _, e := range m.Entries {
		switch {
		case e.Unsupported != "":
			r.problem(m.Path, "plugin %q: %s", e.Name, e.Unsupported)
		case !e.Local():
		case !r.Tree.Get(e.Dir).IsDir():
			r.problem(m.Path, "plugin %q: there is no directory %s", e.Name, e.Dir)
		default:
			r.findPlugin(e.Dir, e.JSON)
			rootTaken = rootTaken || e.Dir == ""
		}
	}
	if !slices.ContainsFunc(m.Entries, (*Entry).Local) && len(m.Entries) > 0 && !IsPackageRoot(withoutCatalogues(r.Tree)) {
		r.problem(m.Path, "its plugins lie in other repositories; add one with --plugin NAME")
	}
	return rootTaken
}

func withoutCatalogues(root *store.Node) *store.Node {
	tree := store.Edit(root)
	for _, name := range CatalogueFiles() {
		tree.Remove(name)
	}
	return tree.Root()
}

// findLoose reads the usual directories and files below dir.
func (r *reader) findLoose(dir string) {
	for _, kind := range Kinds() {
		r.findDefault(kind, dir, nil)
	}
	if r.Module == DotAgents || r.Tree.Get(join(dir, "hooks/hooks.json")) != nil {
		return
	}
	// Copilot keeps any number of hook files, each alone or in a folder with its scripts.
	for name, node := range r.Tree.Get(join(dir, "hooks")).Children() {
		if node.Get("hooks.json").IsFile() {
			r.addConfigFile(HookDef, join(dir, "hooks/"+name+"/hooks.json"), nil)
		}
	}
}

// findUnmarked reads a package that has no marker and may not use the usual
// directories: a bare folder of skills, plugins or documents, or else a
// project that keeps them where one harness looks.
func (r *reader) findUnmarked() {
	has := func(kinds ...Kind) bool {
		return slices.ContainsFunc(r.Items, func(it *Item) bool { return slices.Contains(kinds, it.Kind) })
	}
	if !has(Skill) {
		r.findNested("", r.Tree, 3)
	}
	if has(Skill, Command, Agent, Rule) {
		return
	}
	r.findBareDocs()
	if has(Skill, Command, Agent, Rule) {
		return
	}
	// These are often copies of each other, so each kind comes from the first that has it.
	for _, kind := range []Kind{Skill, Command, Agent, Rule} {
		for _, dir := range harnessDirs() {
			if !has(kind) {
				r.findDefault(kind, dir, nil)
			}
		}
	}
}

func harnessDirs() []string {
	return []string{".agents", ".claude", ".cursor", ".github", ".codex", ".opencode", ".grok", ".gemini", ".kiro", ".windsurf"}
}

// findNested looks for skills and plugins at most depth directories down.
func (r *reader) findNested(dir string, node *store.Node, depth int) {
	for name, child := range node.Children() {
		switch sub := join(dir, name); {
		case !child.IsDir() || slices.Contains(harnessDirs(), name):
		case isAside(name) && (skillFile(child) == "" || strings.HasPrefix(name, "template")):
		case r.isPlugin(sub):
			r.findPlugin(sub, "")
		case skillFile(child) != "":
			r.addSkill(sub, nil, false)
		case depth > 1:
			r.findNested(sub, child, depth-1)
		}
	}
}

// isAside reports whether a directory holds copies or samples of the real thing.
func isAside(name string) bool {
	return slices.Contains([]string{
		"docs", "doc", "i18n", "locales", "translations", "test", "tests", "testdata", "__tests__", "fixtures", "evals",
		"example", "examples", "template", "templates", "node_modules", "vendor", "dist", "build",
	}, name)
}

// findPages lists the parts of the preamble and the pages of the manual.
func (r *reader) findPages() {
	pagesIn := func(dir, section string) (pages []Page) {
		for base, node := range r.Tree.Get(dir).Children() {
			if name, ok := strings.CutSuffix(base, ".md"); ok && node.IsFile() && base[0] != '.' && !strings.EqualFold(name, "README") {
				pages = append(pages, Page{Path: dir + "/" + base, Section: section, Name: name})
			}
		}
		return pages
	}
	if r.Module == DotAgents && r.Tree.Get("AGENTS.md").IsFile() {
		r.Preamble = []Page{{Path: "AGENTS.md", Name: "AGENTS"}}
	}
	r.Preamble = append(r.Preamble, pagesIn("AGENTS.md.d", "")...)
	for section := range r.Tree.Get("man").Children() {
		r.Pages = append(r.Pages, pagesIn("man/"+section, section)...)
	}
}
