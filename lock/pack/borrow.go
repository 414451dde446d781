package pack

import (
	"encoding/json"
	"slices"

	"agentpack/nix/store"
)

// BorrowingManifest is the manifest, in a plugin's directory, that Borrow reads.
const BorrowingManifest = "plugin.json"

// exactKey marks an entry that has nothing but what it lists.
const exactKey = "exact"

// Borrow deals with a local entry whose plugin lists files of the marketplace
// around it, as most of github/awesome-copilot's do (August 2026). It makes e an
// entry for the marketplace's root that lists just those and the plugin's own.
// Of root it reads names, and the plugin's BorrowingManifest.
func (e *Entry) Borrow(root *store.Node) {
	r := &reader{Package: &Package{Source: Source{Tree: root}}}
	manifests := r.readManifests(e.Dir, "")
	i := slices.IndexFunc(manifests, func(m manifest) bool { return m.shared })
	if i < 0 {
		return
	}
	entry, borrows := asObject([]byte(e.JSON)), false
	for k, kind := range Kinds() {
		listed, key := []any{}, componentKeys()[k]
		for _, raw := range asList(manifests[i].object[key]) {
			written, isPath := asText(raw)
			own, _ := below(e.Dir, written)
			shared, inside := below("", written)
			switch {
			case !isPath:
				listed = append(listed, raw)
			case len(r.expand(own, kind)) > 0:
				listed = append(listed, "./"+own)
			default:
				listed, borrows = append(listed, written), borrows || inside && len(r.expand(shared, kind)) > 0
			}
		}
		for _, name := range DefaultPaths(kind) {
			if len(listed) == 0 && root.Get(join(e.Dir, name)) != nil {
				listed = append(listed, "./"+join(e.Dir, name))
			}
		}
		entry[key], _ = json.Marshal(listed) // it is made of JSON
	}
	if borrows {
		entry[exactKey] = json.RawMessage("true")
		text, _ := json.Marshal(entry)
		e.Dir, e.JSON, e.IsManifest = "", string(text), true
	}
}
