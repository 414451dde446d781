// Package origins is the record that import leaves in its package: what each
// copy was made from. It is how a launch knows that a harness has the original,
// however the copy has been edited, and how a later import tells the user's
// edits from its own work. It holds no secret, nor a digest of one, and no
// absolute path.
package origins

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/host/native"
	"agentpack/cmd/internal/secrets"
	"agentpack/lock/pack"
	"agentpack/render/harness"
)

// FileName is the record's name, at the top of the package.
const FileName = "origins.json"

const format = 1

// A Record lists the copies.
type Record struct {
	Format int     `json:"agentpack_import"`
	Copies []*Copy `json:"copies"`
}

// A Copy is an item or a directory of scripts in the package, or a server in the manifest.
type Copy struct {
	Kind pack.Kind `json:"kind"`
	Name string    `json:"name"`
	Path string    `json:"path,omitempty"` // in the package
	// Written is its digest as import wrote it.
	Written   string   `json:"written"`
	Variables []string `json:"variables,omitempty"` // those that stand for its secrets
	From      []Origin `json:"from"`
}

// An Origin is one original.
type Origin struct {
	Dir  string `json:"dir"`  // of the repository, from the manifest
	File string `json:"file"` // from Dir
	Key  string `json:"key,omitempty"`
	// Digest recognises it in another checkout; see the function.
	Digest string `json:"digest"`
	// Files is the digest of a whole document with its side files.
	Files string `json:"files,omitempty"`
}

// Parse reads a record. It returns nil for a file of that name that is none.
func Parse(data []byte) (*Record, error) {
	r := &Record{}
	if err := pack.DecodeJSON(data, r); err != nil && strings.Contains(pack.Text(data), "agentpack_import") {
		return nil, fmt.Errorf("%w: mend it, or restore it from git", err)
	}
	switch r.Copies = slices.DeleteFunc(r.Copies, func(c *Copy) bool { return c == nil }); {
	case r.Format == 0:
		return nil, nil
	case r.Format > format:
		return nil, fmt.Errorf("it was written by a newer agentpack: upgrade")
	}
	return r, nil
}

// Marshal returns the record's file.
func (r *Record) Marshal() []byte {
	r.Format = format
	return append(harness.JSON(r, "  "), '\n')
}

// Digest stands for what an original is in any harness's format: a document's
// text, a server's definition whatever its secrets are called, or a hook.
func Digest(o *native.Original) string {
	switch {
	case o.Server != nil:
		return ServerDigest(o.Server)
	case o.Hook != nil:
		return HookDigest(*o.Hook)
	}
	body, _ := o.Doc.Body() // it has been read once
	if body = strings.TrimSpace(body); body == "" {
		body = o.Doc.Description
	}
	return home.Key(secrets.Mask(body, secrets.In(secrets.Text, body)))
}

// ServerDigest is Digest for a server.
func ServerDigest(s *pack.Server) string {
	s = secrets.Server(s, secrets.Masked)
	s.Disabled = false
	text := regexp.MustCompile(`\$\{(?:env:)?\w+(?::-)?\}`).ReplaceAllLiteral(harness.JSON(s, ""), []byte("${}"))
	return home.Key(string(text))
}

// HookDigest is Digest for a hook.
func HookDigest(h pack.Hook) string {
	line := strings.Join(append([]string{h.Command}, h.Args...), " ")
	h.Command, h.Args = secrets.Mask(line, secrets.In(secrets.Command, line)), nil
	h.URL = secrets.Mask(h.URL, secrets.InSetting("", h.URL))
	h.Env, h.Headers = secrets.Table("", h.Env, secrets.Masked), secrets.Table("", h.Headers, secrets.Masked)
	return home.Key(string(harness.JSON(h, "")))
}
