package host

import (
	"slices"
	"strings"

	"agentpack/cmd/internal/host/native"
	"agentpack/lock/pack"
)

// Loaded returns what a harness loads by itself, less the repository's skills
// that a launch hides. own is what lies where it looks. originals is what it
// loads of the places that import reads, and of others from which a link may lead there.
func Loaded(h *native.Host, p native.Place, hidden func(native.Own) bool) (own []native.Own, originals func() []*native.Original) {
	own = slices.DeleteFunc(h.Own(h.Reach(p)), hidden)
	return own, func() []*native.Original {
		seen := slices.DeleteFunc(h.Seen(p), func(o *native.Original) bool {
			return o.Kind == pack.Skill && hidden(native.Own{Location: native.Location{Kind: o.Kind}, Name: o.Name, File: o.File})
		})
		kept := Kept()
		for _, o := range own {
			known := slices.ContainsFunc(kept, func(s native.Source) bool { return strings.HasSuffix(o.Path, "/"+s.Path) })
			if o.Server == nil && (o.Personal || !known) {
				seen = append(seen, &native.Original{Kind: o.Kind, Name: o.Name, File: o.File})
			}
		}
		return seen
	}
}
