package origins

import (
	"path/filepath"
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
)

// A Matcher finds the originals of copies among what a harness loads by itself.
type Matcher struct {
	base     string // the manifest's directory
	byFile   map[place][]*native.Original
	byName   map[place][]*native.Original // by tail
	recorded map[string]bool              // by digest
}

type place struct {
	kind      pack.Kind
	file, key string
}

// Matcher prepares to look among seen. base is the manifest's directory.
func (r *Record) Matcher(base string, seen []*native.Original) *Matcher {
	m := &Matcher{base, map[place][]*native.Original{}, map[place][]*native.Original{}, map[string]bool{}}
	for _, o := range seen {
		at := place{o.Kind, resolved(o.File), o.Key}
		m.byFile[at] = append(m.byFile[at], o)
		at.file = tail(o.File)
		m.byName[at] = append(m.byName[at], o)
	}
	for _, c := range r.Copies {
		for _, from := range c.From {
			m.recorded[from.Digest] = true
		}
	}
	return m
}

// Find returns an original of c, or nil. It is what lies where one was imported
// from, edited or not, or else the same thing in another checkout.
func (m *Matcher) Find(c *Copy) *native.Original {
	for _, from := range c.From {
		here := m.byFile[place{c.Kind, resolved(filepath.Join(m.base, from.Dir, from.File)), from.Key}]
		// Hooks of one name differ only in what they run. One that import has not seen was edited.
		if i := slices.IndexFunc(here, func(o *native.Original) bool {
			return o.Hook == nil || Digest(o) == from.Digest || !m.recorded[Digest(o)]
		}); i >= 0 {
			return here[i]
		}
	}
	for _, from := range c.From {
		for _, o := range m.byName[place{c.Kind, tail(from.File), from.Key}] {
			if o.Doc == nil && o.Key == "" {
				o.Doc, _ = native.Own{File: o.File}.Doc()
			}
			if (o.Doc != nil || o.Key != "") && Digest(o) == from.Digest {
				return o
			}
		}
	}
	return nil
}

func resolved(file string) string {
	target, _ := filepath.EvalSymlinks(file)
	return target
}

// tail returns what of a path is the same in every checkout: a skill's
// directory, or another file's name.
func tail(file string) string {
	return filepath.Base(strings.TrimSuffix(file, "/SKILL.md"))
}
