// Package record remembers how each conversation was launched, so that resume can
// launch it so again. Records are private to the user and hold none of its messages.
package record

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	Recent = 30 * 24 * time.Hour
	Kept   = 365 * 24 * time.Hour
)

// InUse returns the directories that gc must keep for recent conversations. With
// prune, it also deletes the records that are too old to keep.
func InUse(now time.Time, prune bool) (dirs []string, err error) {
	entries, err := os.ReadDir(dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		file := filepath.Join(dir(), entry.Name())
		info, statErr := entry.Info()
		if statErr != nil {
			continue // it has just been replaced
		}
		if age := now.Sub(info.ModTime()); age > Kept && prune {
			err = errors.Join(err, os.Remove(file))
		} else if age <= Recent {
			if r := read(file); r != nil {
				dirs = append(dirs, r.Dirs...)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}
