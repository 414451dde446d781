package prepare

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"

	"agentpack/cmd/internal/host"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/preamble"
	"agentpack/lock/pack"
	"agentpack/render/catalogue"
	"agentpack/render/harness"
	"agentpack/render/layout"
)

// findDoubles returns the rendered items of which the harness loads the original too.
func findDoubles(l *native.Launch, h *native.Host) (doubles []native.Double, err error) {
	var copies []layout.Copy
	if err := native.ReadJSON(l.Dir, layout.CopiesFile, &copies); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	byKey := map[string][]layout.Copy{}
	for _, c := range copies {
		byKey[key(c.Kind, c.Name)] = append(byKey[key(c.Kind, c.Name)], c)
	}
	_, originals := host.Loaded(h, l.Place, func(o native.Own) bool {
		return slices.ContainsFunc(l.Hidden, func(hidden native.Own) bool { return hidden.File == o.File })
	})
	for _, o := range originals() {
		candidates := byKey[key(o.Kind, pack.Slug(o.Name))]
		if len(candidates) == 0 {
			continue
		}
		// A rule that holds only for some paths cannot stand in for one that always does.
		doc, err := native.Own{File: o.File}.Doc()
		if err != nil || doc.Manual || len(doc.Globs) > 0 && o.Kind == pack.Rule {
			continue
		}
		for _, c := range candidates {
			if c.Sum == hex.EncodeToString(doc.Sum[:]) {
				doubles = append(doubles, native.Double{Copy: c, Original: o.File})
			}
		}
	}
	return doubles, nil
}

// key is what a copy and its original share besides their text. The model never sees a rule's name.
func key(kind pack.Kind, name string) string {
	if kind == pack.Rule {
		name = ""
	}
	return string(kind) + " " + name
}

// withoutDoubles takes the copies out that the preamble itself delivers: a rule's
// part, and a line of the catalogue.
func withoutDoubles(parts preamble.Preamble, doubles []native.Double) (kept preamble.Preamble) {
	gone := map[string]bool{}
	for _, d := range doubles {
		gone[d.As] = d.As != ""
	}
	for _, part := range parts {
		if part.Source == harness.CatalogueSource {
			part.Text = catalogue.Without(part.Text, gone)
		}
		if part.Text != "" && !gone[part.Source] {
			kept = append(kept, part)
		}
	}
	return kept
}
