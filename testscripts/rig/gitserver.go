package rig

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
)

// A GitServer serves repositories over loopback through the real git http-backend.
// URL/github.com/acme/kit is what Config makes of https://github.com/acme/kit.
type GitServer struct {
	*httptest.Server
	Sent atomic.Int64 // bytes of whole answers so far

	root, git string
	log       func(line string)
	behaviour atomic.Pointer[GitBehaviour]
	closing   chan struct{}
}

// GitBehaviour says how the server differs from a healthy public one.
type GitBehaviour struct {
	NoFilter bool   // offers no partial clones
	Auth     string // the USER:PASSWORD that it demands
	Stop     bool   // drops every connection
	Hang     bool   // never answers
	Cut      bool   // drops the connection half way through a pack
}

// StartGit serves the repositories that Commit makes under root, until Close.
// It calls log once for each request, with "connect REPO", "refs REPO" or
// "fetch REPO wants=N", and " filter=SPEC" and " auth=USER:PASSWORD" if they were sent.
func StartGit(root string, log func(line string)) (*GitServer, error) {
	git, err := LookTool("git")
	if err != nil {
		return nil, err
	}
	s := &GitServer{root: root, git: git, log: log, closing: make(chan struct{})}
	s.Behave(GitBehaviour{})
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s, nil
}

// Behave sets how later requests are answered.
func (s *GitServer) Behave(b GitBehaviour) { s.behaviour.Store(&b) }

// Close stops the server, ending any request that hangs.
func (s *GitServer) Close() {
	close(s.closing)
	s.Server.Close()
}

func (s *GitServer) serve(w http.ResponseWriter, r *http.Request) {
	repo, isConnect := strings.CutSuffix(r.URL.Path, "/info/refs")
	repo = strings.TrimSuffix(repo, "/git-upload-pack")
	r.URL.Path = strings.TrimSuffix(repo, ".git") + ".git" + r.URL.Path[len(repo):]
	repo = strings.TrimSuffix(repo[1:], ".git")
	body, err := bufferBody(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	line, wants := "refs "+repo, bytes.Count(body, []byte("want "))
	if isConnect {
		line = "connect " + repo
	} else if wants > 0 {
		line = fmt.Sprintf("fetch %s wants=%d", repo, wants)
	}
	if m := regexp.MustCompile(`[0-9a-f]{4}filter ([\w=]+:(?:none|limit=\w+|\d))`).FindSubmatch(body); m != nil {
		line += " filter=" + string(m[1])
	}
	user, password, sent := r.BasicAuth()
	if sent {
		line += " auth=" + user + ":" + password
	}
	s.log(line)

	b := s.behaviour.Load()
	backend := &cgi.Handler{Path: s.git, Stderr: io.Discard,
		Args: []string{"-c", fmt.Sprint("uploadpack.allowFilter=", !b.NoFilter), "-c", "uploadpack.allowReachableSHA1InWant", "http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + s.root, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	switch {
	case b.Hang:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
		panic(http.ErrAbortHandler)
	case b.Stop:
		panic(http.ErrAbortHandler)
	case b.Auth != "" && b.Auth != user+":"+password:
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	case b.Cut && wants > 0:
		whole := httptest.NewRecorder()
		backend.ServeHTTP(whole, r)
		w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	default:
		backend.ServeHTTP(counter{w, &s.Sent}, r)
	}
}

type counter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (c counter) Write(p []byte) (int, error) {
	c.sent.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

// bufferBody reads a request's body and puts it back plain, since net/http/cgi refuses a chunked one.
func bufferBody(r *http.Request) (body []byte, err error) {
	if r.Header.Get("Content-Encoding") == "gzip" {
		r.Header.Del("Content-Encoding")
		if r.Body, err = gzip.NewReader(r.Body); err != nil {
			return nil, err
		}
	}
	body, err = io.ReadAll(r.Body)
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return body, err
}
