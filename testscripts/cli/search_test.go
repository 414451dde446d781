package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agentpack/nix/store"
	"agentpack/testscripts/rig"
)

// The mock's model knows one thing: that a cat is a feline.
func TestSearchByMeaning(t *testing.T) {
	var embedded atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []any
		for _, text := range request.Input {
			embedded.Add(1)
			data = append(data, map[string]any{"embedding": []int{strings.Count(text, "cat") + strings.Count(text, "feline"), 1}})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	defer server.Close()
	dir := t.TempDir()
	t.Cleanup(func() { _ = store.RemoveAll(dir) })
	pages := filepath.Join(dir, ".agents/man/zoo")
	if err := os.MkdirAll(pages, 0o777); err != nil {
		t.Fatal(err)
	}
	// Each text is the query, or a page's description or body.
	for _, step := range []struct {
		page, text, first string
		texts             int64
	}{{"dogs", "They bark.", "dogs", 3}, {"lions", "A big feline.", "lions", 3}, {"lions", "A big feline.", "lions", 1}, {"dogs", "They dig.", "lions", 3}} {
		if err := os.WriteFile(filepath.Join(pages, step.page+".md"), []byte(step.text), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(rig.Binary(t), "search", "cat")
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir + "/home", "AGENTPACK_EMBED_URL=" + server.URL + "/v1", "AGENTPACK_EMBED_MODEL=m"}
		out, err := cmd.CombinedOutput()
		if texts := embedded.Swap(0); err != nil || !strings.HasPrefix(string(out), step.first+" (zoo)") || texts != step.texts {
			t.Fatalf("%+v: %d texts embedded, %v:\n%s", step, texts, err, out)
		}
	}
}
