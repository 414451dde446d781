package claude

import (
	"strings"

	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
)

func skill(b *harness.Build, it *harness.Item) {
	dir := harness.SkillDir(it, it.Name)
	// The directory is a skill's identity, whatever its frontmatter says.
	b.PlaceSkill(it, dir, document(b, it, dir, it.Name == it.Item.Name))
}

func command(b *harness.Build, it *harness.Item) {
	// A bare /NAME resolves only if the frontmatter has the name.
	b.Out.Put(it.Plugin.Dir+"/commands/"+it.Name+".md", document(b, it, "", it.Doc.Title == it.Name))
}

func agent(b *harness.Build, it *harness.Item) {
	// An agent goes by its frontmatter's name, and its plugin's texts call it that.
	named := it.Name == it.Item.Name && it.Doc.Title != "" && it.Doc.Title == pack.Slug(it.Doc.Title)
	b.Out.Put(it.Plugin.Dir+"/agents/"+it.Name+".md", document(b, it, "", named))
}

// document returns the author's file where Claude Code reads it as meant, and
// otherwise one with sound frontmatter: it offers the model no skill whose YAML is broken.
func document(b *harness.Build, it *harness.Item, skillDir string, named bool) *store.Node {
	it.Deliver(harness.Native)
	_, hooks := it.Doc.Get("hooks")
	moved := it.Doc.UsesRoot && (it.Plugin.Source == nil || b.Manual) // the plugin's tree lacks the skills that are pages
	if it.Doc.Clean && named && !hooks && !moved {
		return it.Doc.File
	}
	name, body := it.Name, b.Read(it.Doc)
	if named && it.Doc.Title != "" {
		name = it.Doc.Title
	}
	if moved {
		body = b.MoveRoot(it, body, skillDir, func(dir string) string {
			if rel, inside := strings.CutPrefix(dir, it.Plugin.Dir); inside {
				return "${CLAUDE_PLUGIN_ROOT}" + rel
			}
			return "${CLAUDE_PLUGIN_ROOT}/../../" + dir
		})
	}
	fields := []pack.Field{{Key: "name", Value: name}, {Key: "description", Value: it.Description}}
	fields = append(fields, harness.Fields(it.Doc, "name", "description", "hooks")...)
	return store.Bytes(store.File, pack.Markdown(fields, body))
}

func languageServers(b *harness.Build) {
	files := map[string]map[string]any{}
	for it := range b.Each(pack.LSP) {
		entry := b.Stdio(it).Entry()
		for key, value := range it.LSP.Extra {
			entry[key] = value
		}
		entry["extensionToLanguage"] = it.LSP.Languages
		file := it.Plugin.Dir + "/.lsp.json"
		if files[file] == nil {
			files[file] = map[string]any{}
		}
		files[file][it.Name] = entry
		it.Deliver(harness.Native)
	}
	for file, entries := range files {
		b.WriteJSON(file, entries)
	}
}
