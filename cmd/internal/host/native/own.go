package native

import (
	"os"
	"path/filepath"
	"strings"

	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
	"agentpack/nix/store"
	"agentpack/render/harness"
	"agentpack/render/mode"
)

// An Own is an item that a harness finds by itself.
type Own struct {
	Location
	Name   string       // of its directory or file, or a server's key
	File   string       // its document
	Server *pack.Server // or its definition
}

// Own lists the items in the places where the harness looks.
func (h *Host) Own(p Place) (items []Own) {
	if h.Finds == nil {
		return nil
	}
	for _, at := range h.Finds(p) {
		if at.Kind == pack.MCP {
			data, _ := p.Watch.ReadFile(at.Path)
			servers, _, _ := pack.ReadServers(data) // what the harness cannot read, it does not find
			for name, server := range servers {
				items = append(items, Own{Location: at, Name: name, Server: server})
			}
		} else {
			items = list(items, at, at.Path, 0, p.Watch)
		}
	}
	return items
}

func list(items []Own, at Location, dir string, depth int, watch *stamp.Stamp) []Own {
	const maxDepth = 4 // also ends a loop of links
	watch.Watch(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if ext := filepath.Ext(name); ext == ".md" || ext == ".mdc" {
			if at.Kind != pack.Skill {
				items = append(items, Own{Location: at, Name: strings.TrimSuffix(name, ext), File: path})
			}
			continue
		}
		if file := filepath.Join(path, harness.SkillFile); at.Kind == pack.Skill {
			watch.Watch(file)
			if _, err := os.Stat(file); err == nil {
				items = append(items, Own{Location: at, Name: name, File: file})
				continue
			}
		}
		if depth < maxDepth && !entry.Type().IsRegular() {
			items = list(items, at, path, depth+1, watch)
		}
	}
	return items
}

// Doc reads the item's document.
func (o Own) Doc() (*pack.Doc, error) {
	data, err := stamp.Read(o.File, store.MaxRead)
	if err != nil {
		return nil, err
	}
	return pack.ReadDoc(store.Bytes(store.File, data))
}

// RepoSkill reports whether it is a skill that `repo:` selectors choose.
func (o Own) RepoSkill() bool { return o.Kind == pack.Skill && !o.Personal }

// Target returns what selectors are matched against for a repository's skill.
func (o Own) Target() mode.Target {
	t := mode.Target{Repo: o.Name}
	if agents := filepath.Dir(o.Path); filepath.Base(agents) == pack.DotAgents {
		t.Module = pack.DotAgents
		t.Path, _ = filepath.Rel(agents, filepath.Dir(o.File))
		t.Aliases = []string{t.Path + "/" + harness.SkillFile}
	}
	return t
}

// Item returns the document as an item of no package, or nil if it cannot be read.
func (o Own) Item() *pack.Item {
	doc, err := o.Doc()
	if err != nil {
		return nil
	}
	value, _ := doc.Get("description")
	description, _ := value.(string)
	return &pack.Item{Kind: o.Kind, Name: o.Name, Description: description, Doc: doc}
}

// SameText reports whether its document has the body of doc. Frontmatter may
// differ, since a copy is rewritten for each harness.
func (o Own) SameText(doc *pack.Doc) bool {
	own, err := o.Doc()
	return err == nil && own.Sum == doc.Sum
}
