package native

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/stamp"
	"agentpack/lock/pack"
	"agentpack/nix/store"
)

// A Source is where a repository keeps things in one harness's own format: a
// directory of documents, or a file of settings.
type Source struct {
	// Path starts from a directory of the repository, until In makes it absolute.
	// For files of settings it may be a pattern.
	Path string
	Dir  string // that directory, once it is known

	Kind pack.Kind // of a directory's documents
	Ext  string    // the one suffix that the harness loads, if it is particular
	Flat bool      // it does not look in subdirectories
	// Translate puts a document into a package's terms, where they differ.
	Translate func(*Original) error

	// Read reads a file of settings.
	Read    func(r *Reader, data []byte) error
	Without pack.Kind // a kind that the harness would pass over in it
}

// In returns the sources as they lie in each of dirs.
func In(dirs []string, sources ...Source) (placed []Source) {
	for _, dir := range dirs {
		for _, s := range sources {
			s.Dir, s.Path = dir, filepath.Join(dir, s.Path)
			placed = append(placed, s)
		}
	}
	return placed
}

// Files returns the files of settings that the source names and that exist.
func (s Source) Files(watch *stamp.Stamp) (files []string) {
	dir, pattern := filepath.Split(s.Path)
	if !strings.Contains(pattern, "*") {
		watch.Watch(s.Path)
		if _, err := os.Lstat(s.Path); err != nil {
			return nil
		}
		return []string{s.Path}
	}
	watch.Watch(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			files = append(files, dir+entry.Name())
		}
	}
	return files
}

// An Original is one thing in a source, in a package's terms.
type Original struct {
	Kind pack.Kind
	Name string
	File string // as the harness reaches it, links unresolved
	Key  string // tells it from the others in a file of settings

	// Amends says that it only adds settings to the harness's document of its name.
	Amends bool

	Doc    *pack.Doc
	Server *pack.Server
	Hook   *pack.Hook
	// Declared is a hooks file with this hook alone, and Handler its handler in there.
	Declared, Handler map[string]any

	Notes []string // what the translation changed or could not keep
}

// Rewrite gives the original a new document.
func (o *Original) Rewrite(fields []pack.Field, body string) (err error) {
	o.Doc, err = pack.ReadDoc(store.Bytes(store.File, pack.Markdown(fields, body)))
	return err
}

// Refield gives the original's document new frontmatter.
func (o *Original) Refield(fields []pack.Field) error {
	body, err := o.Doc.Body()
	if err != nil {
		return err
	}
	return o.Rewrite(fields, body)
}

// Set sets one key of the original's frontmatter, and removes the others named.
func (o *Original) Set(key string, value any, remove ...string) error {
	fields := slices.DeleteFunc(slices.Clone(o.Doc.Fields), func(f pack.Field) bool { return slices.Contains(remove, f.Key) })
	if i := slices.IndexFunc(fields, func(f pack.Field) bool { return f.Key == key }); i >= 0 {
		fields[i].Value = value
		return o.Refield(fields)
	}
	return o.Refield(append(fields, pack.Field{Key: key, Value: value}))
}

// Lose notes the keys that a package has no use for.
func (o *Original) Lose(keys []string) {
	if len(keys) > 0 {
		o.Notes = append(o.Notes, "without its "+strings.Join(keys, ", "))
	}
}

// A Reader collects what one file of settings holds.
type Reader struct {
	File, Dir string
	// Open reads a further file that the settings name.
	Open  func(path string) ([]byte, error)
	Watch *stamp.Stamp // may be nil

	Originals []*Original
	Left      []string // what has no place in a package, and why; never a value
}

// Add records something that the file itself defines.
func (r *Reader) Add(kind pack.Kind, name string) *Original {
	o := &Original{Kind: kind, Name: name, File: r.File, Key: name}
	r.Originals = append(r.Originals, o)
	return o
}

// Leave records what is not imported.
func (r *Reader) Leave(format string, args ...any) {
	r.Left = append(r.Left, fmt.Sprintf(format, args...))
}

// Seen returns what the harness would load by itself of all that import knows.
// Documents in directories are not read.
func (h *Host) Seen(p Place) (seen []*Original) {
	if h.Sees == nil {
		return nil
	}
	for _, s := range h.Sees(p) {
		if s.Read == nil {
			for _, o := range list(nil, Location{Kind: s.Kind}, s.Path, 0, p.Watch) {
				dir := filepath.Dir(o.File)
				if s.Kind == pack.Skill {
					dir = filepath.Dir(dir)
				}
				if strings.HasSuffix(o.File, s.Ext) && (!s.Flat || dir == s.Path) {
					seen = append(seen, &Original{Kind: s.Kind, Name: o.Name, File: o.File})
				}
			}
			continue
		}
		for _, file := range s.Files(p.Watch) {
			r := Reader{File: file, Dir: s.Dir, Open: p.Watch.ReadFile, Watch: p.Watch}
			// What the harness cannot read, it does not find.
			if data, err := r.Open(file); err == nil && s.Read(&r, data) == nil {
				seen = append(seen, slices.DeleteFunc(r.Originals, func(o *Original) bool { return o.Kind == s.Without || o.Amends })...)
			}
		}
	}
	return seen
}
