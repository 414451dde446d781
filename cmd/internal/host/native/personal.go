package native

import (
	"os"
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

// First returns the first of the files that exists, if any does.
func First(files ...string) []string {
	for _, file := range files {
		if _, err := os.Stat(file); err == nil {
			return []string{file}
		}
	}
	return nil
}
