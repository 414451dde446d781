package resolve

import (
	"fmt"
	"strings"
	"testing"

	"agentpack/lock"
	"agentpack/lock/manifest"
)

func TestTooManyPackagesAreRefusedBeforeAnyFetch(t *testing.T) {
	m := &manifest.Manifest{}
	for i := range lock.MaxPackages + 1 {
		d, _ := manifest.ParseModule(fmt.Sprint("example.com/acme/kit/", i))
		m.Dependencies = append(m.Dependencies, d)
	}
	r := &Resolver{Cache: t.TempDir(), Offline: true}
	if _, err := r.Lock(t.Context(), Request{Manifest: m}); err == nil || !strings.Contains(err.Error(), "limit of 2,000 packages") {
		t.Errorf("got %v", err)
	}
}
