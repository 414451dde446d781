package native

import (
	"path/filepath"

	"agentpack/lock/pack"
)

// InHome returns the user's own locations with these names: below Home, or
// absolute.
func (p Place) InHome(kind pack.Kind, names ...string) (locations []Location) {
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.Home, name)
		}
		locations = append(locations, Location{kind, name, true})
	}
	return locations
}
