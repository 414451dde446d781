package pack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"unicode/utf8"

	"agentpack/nix/store"
)

// A Declaration is text that defines hooks or servers.
type Declaration struct {
	File string
	Kind Kind   // "" for a manifest that cannot be read, and so may hold any
	Data []byte // the whole file, or the definition inside a manifest
}

// Declarations returns the hook and server definitions in a package's JSON files,
// also those that Read passes over for another harness's. It opens no document, and
// takes a tree that still has its links.
func Declarations(root *store.Node) ([]Declaration, error) {
	d := &declarations{root: root, seen: map[claim]bool{}}
	for _, name := range CatalogueFiles() {
		file := d.manifest(name)
		for _, raw := range asList(file["plugins"]) {
			entry := asObject(raw)
			e := readEntry(entry, root, asObject(file["metadata"]).text("pluginRoot"))
			if d.components(name, e.Dir, entry); e.Local() {
				d.plugin(e.Dir)
			}
		}
	}
	d.plugin("")
	for name := range root.Get("hooks").Children() {
		d.file(HookDef, "hooks/"+name+"/hooks.json")
	}
	d.walk("", root, false)
	return d.found, d.err
}

type declarations struct {
	root  *store.Node
	seen  map[claim]bool
	found []Declaration
	err   error
}

// walk finds plugins and skills where Read may. A skill holds no further one.
func (d *declarations) walk(dir string, node *store.Node, inSkills bool) {
	for name, child := range node.Children() {
		switch {
		case !child.IsDir() || child.Len() == 1 && child.Get("SKILL.md") != nil:
		case skillFile(child) != "":
			for _, file := range present(child, DefaultPaths(HookDef)...) {
				d.file(HookDef, path.Join(dir, name, file))
			}
			if !inSkills && len(present(child, manifestFiles()...)) > 0 {
				d.plugin(join(dir, name))
			}
		case inSkills || !isAside(name) || slices.Contains(harnessDirs(), name):
			if len(present(child, manifestFiles()...)) > 0 {
				d.plugin(join(dir, name))
			}
			d.walk(join(dir, name), child, inSkills || name == "skills")
		}
	}
}

func configKinds() []Kind { return []Kind{HookDef, MCP, LSP} }

func (d *declarations) plugin(dir string) {
	for _, kind := range configKinds() {
		for _, name := range DefaultPaths(kind) {
			d.file(kind, join(dir, name))
		}
	}
	d.file(MCP, join(dir, ".github/mcp.json"))
	d.file(LSP, join(dir, ".github/lsp.json"))
	for _, name := range manifestFiles() {
		name = join(dir, name)
		m := d.manifest(name)
		d.components(name, dir, m)
		for _, extension := range members(m["extensions"]) {
			d.components(name, dir, asObject(extension.value))
		}
	}
}

func (d *declarations) components(file, dir string, m object) {
	for _, kind := range configKinds() {
		for _, raw := range asList(m[componentKeys()[slices.Index(Kinds(), kind)]]) {
			if written, isPath := asText(raw); !isPath {
				d.found = append(d.found, Declaration{file, kind, raw})
			} else if name, inside := below(dir, withoutRoot(written)); inside {
				d.file(kind, name)
				for _, match := range (&reader{Package: &Package{Source: Source{Tree: d.root}}}).expand(name, kind) {
					d.file(kind, match)
					d.file(kind, join(match, path.Base(DefaultPaths(kind)[0])))
				}
			}
		}
	}
}

func (d *declarations) manifest(name string) object {
	var raw json.RawMessage
	if data := d.read("", name); data != nil {
		var err error
		if raw, err = parseJSON(data); err != nil {
			d.found = append(d.found, Declaration{name, "", data})
		}
	}
	return asObject(raw)
}

func (d *declarations) file(kind Kind, name string) {
	if data := d.read(kind, name); data != nil && path.Ext(name) != ".mcpb" && path.Ext(name) != ".dxt" {
		d.found = append(d.found, Declaration{name, kind, data})
	}
}

// read returns a file's content the first time that it is asked for.
func (d *declarations) read(kind Kind, name string) []byte {
	target, err := follow(d.root, name)
	file := d.root.Get(target)
	if err != nil || !file.IsFile() || file.Size > store.MaxRead || d.seen[claim{kind, name}] {
		return nil
	}
	d.seen[claim{kind, name}] = true
	data, err := file.Read()
	if err != nil {
		d.err = err
	}
	return data
}

// Literal returns an error if a hook or server in it holds a credential as
// literal text, and reports whether all of it could be read.
func (d Declaration) Literal() (whole bool, err error) {
	raw, err := parseJSON(d.Data)
	if err != nil {
		return false, nil //nolint:nilerr // Read reports that
	}
	if d.Kind == HookDef {
		hooks, problems := readHooks(raw)
		for _, h := range hooks {
			err = cmp.Or(err, h.Literal())
		}
		return problems == nil, err
	}
	// The command, args and env of a language server read as any server's.
	servers, problems := readNamed(raw, d.Kind, readServer)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if err := servers[name].Literal(); err != nil {
			return false, fmt.Errorf("server %q: %w", name, err)
		}
	}
	return problems == nil, nil
}

// LiteralInFrontmatter returns an error if a file is a document whose own hooks or
// servers hold a credential as literal text.
func LiteralInFrontmatter(name string, data []byte) error {
	keys := []string{"hooks", "mcpServers", "mcp-servers"} // the last is Copilot's
	mentioned := func(key string) bool { return bytes.Contains(data, []byte(key)) }
	if !IsMarkdown(name) || utf8.Valid(data) && !slices.ContainsFunc(keys, mentioned) {
		return nil
	}
	doc, err := readDoc(store.Bytes(store.File, data), Skill, new([]byte))
	if err != nil {
		return nil //nolint:nilerr // Read reports that
	}
	_, first := Declaration{Kind: HookDef, Data: doc.hooks()}.Literal()
	for _, key := range keys[1:] {
		value, _ := doc.Get(key)
		raw, _ := json.Marshal(value) // a Field's types always encode
		for _, servers := range asList(raw) {
			_, err := Declaration{Kind: MCP, Data: servers}.Literal()
			first = cmp.Or(first, err)
		}
	}
	return first
}

// Literal is Server.Literal for a hook. Its command does not count: one that
// guards against secrets has to spell them.
func (h *Hook) Literal() error {
	if err := (&Server{URL: h.URL, Headers: h.Headers, Env: h.Env}).Literal(); err != nil {
		return fmt.Errorf("%s hook: %w", h.Event, err)
	}
	return nil
}
