package git

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// An upstream is one repository behind the real git http-backend.
type upstream struct {
	t              *testing.T
	git, dir, url  string
	requests, sent atomic.Int64
	protocol0      bool
	// gate, if set, sees each request first and says whether to serve it.
	gate func(http.ResponseWriter, *http.Request) bool
}

func newUpstream(t *testing.T) *upstream {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "GIT_ASKPASS", "GIT_CONFIG_COUNT", "GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME", "https_proxy", "HTTPS_PROXY"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	u := &upstream{t: t, git: git, dir: filepath.Join(t.TempDir(), "kit")}
	if err := os.Mkdir(u.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	u.run("", "init", "-q", "-b", "trunk")
	u.run("", "config", "uploadpack.allowFilter", "true")
	u.run("", "config", "uploadpack.allowAnySHA1InWant", "true")
	server := httptest.NewServer(u)
	t.Cleanup(server.Close)
	u.url = server.URL + "/kit"
	return u
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	u.requests.Add(1)
	if u.gate != nil && !u.gate(w, r) {
		return
	}
	if u.protocol0 {
		r.Header.Del("Git-Protocol")
	}
	body, _ := io.ReadAll(r.Body)
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{Path: u.git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(u.dir), "GIT_HTTP_EXPORT_ALL=1"}}
	backend.ServeHTTP(counter{w, &u.sent}, r)
}

type counter struct {
	http.ResponseWriter
	n *atomic.Int64
}

func (c counter) Write(p []byte) (int, error) {
	c.n.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func (u *upstream) run(stdin string, args ...string) string {
	u.t.Helper()
	cmd := exec.Command(u.git, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Stdin = u.dir, strings.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("git %q: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// commit writes files, given as name and content in turn.
func (u *upstream) commit(files ...string) string {
	u.t.Helper()
	for i := 0; i < len(files); i += 2 {
		write(u.t, filepath.Join(u.dir, files[i]), files[i+1])
	}
	u.run("", "add", "-A")
	u.run("", "commit", "-qm", "change")
	return u.run("", "rev-parse", "HEAD")
}

func write(t *testing.T, name, content string) {
	t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

// open returns the repository at url in the cache at dir, as a new process would see it.
func open(t *testing.T, dir, url string) *Repo {
	t.Helper()
	r, err := (&Cache{Dir: dir}).Repo(url)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func fetch(t *testing.T, r *Repo, commit, path string) Tree {
	t.Helper()
	trees, err := r.Fetch(t.Context(), commit, path)
	if err != nil {
		t.Fatal(err)
	}
	return trees[0]
}

func content(t *testing.T, r *Repo, commit, path string) string {
	t.Helper()
	tree := fetch(t, r, commit, path)
	if tree.Node == nil {
		t.Fatalf("%s: no file: %v", path, tree.Err)
	}
	data, err := tree.Node.Read()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// bothTransports runs a test with git on PATH and without.
func bothTransports(t *testing.T, test func(*testing.T, *upstream)) {
	t.Run("git", func(t *testing.T) { test(t, newUpstream(t)) })
	t.Run("builtin", func(t *testing.T) {
		u := newUpstream(t)
		t.Setenv("PATH", t.TempDir())
		test(t, u)
	})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %q, want one line with %q", err, want)
	}
}
