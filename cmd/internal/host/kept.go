package host

import "agentpack/cmd/internal/host/native"

// Kept returns every source that import knows.
func Kept() (sources []native.Source) {
	for _, h := range All() {
		if h.Keeps != nil {
			sources = append(sources, h.Keeps()...)
		}
	}
	return sources
}
