package harness

import (
	"fmt"
	"strings"
)

// Names hands out names that are unique, also on a case-insensitive disk.
type Names map[string]bool

// maxName is the portable limit on a skill's name.
const maxName = 64

// Take returns the first of the candidates that is free, else the last one with
// a number.
func (ns *Names) Take(candidates ...string) string {
	if *ns == nil {
		*ns = Names{}
	}
	for i := 0; ; i++ {
		name, suffix := candidates[min(i, len(candidates)-1)], ""
		if i >= len(candidates) {
			suffix = fmt.Sprint("-", i-len(candidates)+2)
		}
		if room := maxName - len(suffix); len(name) > room {
			name = strings.TrimRight(strings.ToValidUTF8(name[:room], ""), "-")
		}
		if key := strings.ToLower(name + suffix); !(*ns)[key] {
			(*ns)[key] = true
			return name + suffix
		}
	}
}

// Claim takes an item's name, or renames it after its owner if that is taken.
func (ns *Names) Claim(it *Item) {
	if name := ns.Take(it.Name, Owner(it.Item)+"-"+it.Name); name != it.Name {
		it.Note("named " + name + ", as the name " + it.Name + " is taken")
		it.Name = name
	}

}
