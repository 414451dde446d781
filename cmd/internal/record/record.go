// Package record remembers how each conversation was launched, so that resume can
// launch it so again. Records are private to the user and hold none of its
// messages; those that are handed over go into a private file of their own.
package record

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"agentpack/cmd/internal/home"
	"agentpack/render/layout"
)

// Format is the number of the file format. A record with another counts as none.
const Format = 1

// A Record is one conversation's latest launch.
type Record struct {
	Format  int           `json:"format"`
	Harness string        `json:"harness"`
	ID      string        `json:"id"`
	Cwd     string        `json:"cwd,omitempty"`
	Mode    string        `json:"mode"`
	Roles   []string      `json:"roles,omitempty"` // those of --role
	Origin  layout.Origin `json:"origin,omitzero"`
	// Dirs holds the rendered and prepared directories of all its launches, any of
	// which its history may name.
	Dirs     []string `json:"dirs"`
	Preamble []Part   `json:"preamble,omitempty"`
	// Handover is the file with the conversation that was handed over to this one.
	Handover string `json:"handover,omitempty"`
}

func dir() string { return home.State("conversations") }

func path(harness, id string) string { return filepath.Join(dir(), harness+"-"+id+".json") }

// Load returns a conversation's record, or nil.
func Load(harness, id string) *Record { return read(path(harness, id)) }

func read(file string) *Record {
	var r Record
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &r) != nil || r.Format != Format {
		return nil
	}
	return &r
}

func (r *Record) save() error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return home.WriteFile(path(r.Harness, r.ID), data)
}

// How long after its latest launch a conversation keeps its directories, and its record.
const (
	recent = 30 * 24 * time.Hour
	kept   = 365 * 24 * time.Hour
)

// Roots returns the directories that gc must keep for recent conversations, and
// the files of the records that are old enough to delete.
func Roots() (dirs, stale []string) {
	entries, _ := os.ReadDir(dir()) // there may be none yet
	for _, entry := range entries {
		file := filepath.Join(dir(), entry.Name())
		info, err := entry.Info()
		if err != nil {
			continue // it has just been renamed
		}
		if age := time.Since(info.ModTime()); age > kept {
			stale = append(stale, file)
		} else if age <= recent {
			if r := read(file); r != nil {
				dirs = append(dirs, r.Dirs...)
			}
		}
	}
	return dirs, stale
}
