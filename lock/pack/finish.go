package pack

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// readDocs reads every document that was found, in parallel. One that cannot
// be read becomes a Problem.
func (r *reader) readDocs() {
	type job struct {
		Problem // names the document
		doc     **Doc
		about   *string
		err     error
	}
	jobs := make([]job, 0, len(r.Items))
	for _, it := range r.Items {
		if !isConfig(it.Kind) && it.Script == nil {
			jobs = append(jobs, job{Problem: Problem{Path: r.docPath(it), Kind: it.Kind, Name: it.Name}, doc: &it.Doc, about: &it.Description})
		}
	}
	for _, pages := range [][]Page{r.Preamble, r.Pages} {
		for i, page := range pages {
			jobs = append(jobs, job{Problem: Problem{Path: page.Path}, doc: &pages[i].Doc, about: &pages[i].Description})
		}
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) {
		workers.Go(func() {
			var buffer []byte
			for i := next.Add(1) - 1; i < int64(len(jobs)); i = next.Add(1) - 1 {
				j := &jobs[i]
				*j.doc, j.err = readDoc(r.Tree.Get(j.Path), j.Kind, &buffer)
			}
		})
	}
	workers.Wait()
	for _, j := range jobs {
		if j.err != nil {
			j.Reason = j.err.Error()
			r.Problems = append(r.Problems, j.Problem)
			continue
		}
		if *j.about = cmp.Or((*j.doc).Description, j.Name); (*j.doc).garbled {
			r.problem(j.Path, "it is not UTF-8, so some characters are lost; save it as UTF-8")
		}
	}
	r.Items = slices.DeleteFunc(r.Items, func(it *Item) bool {
		if it.Doc == nil {
			return !isConfig(it.Kind) && it.Script == nil
		}
		// In lower case it may be a README, or the command that writes one.
		return it.Name == "readme" && it.Doc.text("description") == ""
	})
	unread := func(page Page) bool { return page.Doc == nil }
	r.Preamble, r.Pages = slices.DeleteFunc(r.Preamble, unread), slices.DeleteFunc(r.Pages, unread)
}

func (r *reader) docPath(it *Item) string {
	if r.Tree.Get(it.Path).IsDir() {
		return join(it.Path, "SKILL.md")
	}
	return it.Path
}

// finish adds the hooks that documents bring, then describes, orders and names the items.
func (r *reader) finish() {
	for _, it := range r.Items { // the range ends before the hooks that are appended
		if it.Doc != nil {
			r.addOwnHooks(it)
		}
	}
	for _, it := range r.Items {
		if it.Hook != nil {
			it.Description = it.Hook.describe()
		} else if it.Server != nil {
			it.Description = it.Server.describe()
		}
	}
	kinds := Kinds()
	slices.SortStableFunc(r.Items, func(a, b *Item) int {
		if a.Kind != b.Kind {
			return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind)
		}
		return strings.Compare(a.Path, b.Path)
	})
	r.nameItems()
}

func (r *reader) addOwnHooks(it *Item) {
	first := len(r.Items)
	if dir := r.Tree.Get(it.Path); dir.IsDir() {
		for _, name := range present(dir, "hooks.json", "hooks/hooks.json") {
			r.addConfigFile(HookDef, join(it.Path, name), it.Plugin)
		}
	}
	fromFiles := len(r.Items)
	if raw := it.Doc.hooks(); raw != nil && (it.Kind == Skill || it.Kind == Command) {
		r.addConfig(HookDef, r.docPath(it), raw, it.Plugin)
	} else if raw != nil && it.Kind == Agent {
		r.problem(it.Path, "its hooks are left out, as Claude Code leaves out those of a plugin's agent; move them to hooks/hooks.json")
	}
	for i, hook := range r.Items[first:] {
		hook.Hook.Skill, hook.Hook.WhileActive = &it.Path, first+i >= fromFiles
	}
}

// A nameKey is what must be unique among items.
type nameKey struct {
	plugin *Plugin
	kind   Kind
	name   string
}

// nameItems numbers the hooks, and tells apart documents of one plugin that
// have one name by the directories that they lie in.
func (r *reader) nameItems() {
	uses := make(map[nameKey]int, len(r.Items))
	for _, it := range r.Items {
		k := nameKey{it.Plugin, it.Kind, it.Name}
		if uses[k]++; it.Kind == HookDef {
			it.Name = fmt.Sprintf("%s-%d", it.Name, uses[k])
		}
	}
	taken := map[nameKey]bool{}
	for _, it := range r.Items {
		k := nameKey{it.Plugin, it.Kind, it.Name}
		if it.Doc == nil || uses[k] == 1 {
			continue
		}
		name := it.Name
		if parent := path.Base(path.Dir(it.Path)); it.Kind != Rule && parent != "." && !slices.Contains(DefaultPaths(it.Kind), parent) {
			name = Slug(parent + "-" + name)
		}
		k.name = name
		for n := 2; taken[k] || uses[k] == 1; n++ {
			k.name = fmt.Sprintf("%s-%d", strings.TrimSuffix(shorten(name, maxName-7), "-"), n)
		}
		it.Name, taken[k] = k.name, true
	}
}
