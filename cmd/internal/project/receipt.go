package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/stamp"
	"agentpack/cmd/internal/trust"
	"agentpack/lock"
)

// A Receipt says what was rendered for one working directory, and from which
// files. While those are unchanged, a launch reads nothing else. It also tells
// gc what the project needs.
//
// Its file is one line of JSON and then the stamp.
type Receipt struct {
	Project string           `json:"project"`
	Cwd     string           `json:"cwd"`
	Files   string           `json:"files"`             // see FilesDigest
	Inputs  string           `json:"inputs"`            // a digest of those, the local packages and the binary
	Sources []string         `json:"sources,omitempty"` // the local packages' copies
	Built   map[string]Built `json:"built"`             // by launcher name

	Harnesses []string `json:"harnesses,omitempty"` // the manifest's
	Outside   []string `json:"outside,omitempty"`   // the IDs of consents to read
	stamp     []byte
}

// Built is one rendered directory.
type Built struct {
	Dir string `json:"dir"`
	// Doubtful says that it was made from the same inputs but that the stamp does
	// not cover it: gc keeps it, and a launch renders it again.
	Doubtful bool     `json:"doubtful,omitempty"`
	Needs    []string `json:"needs,omitempty"` // the IDs of its actions
	Notes    []string `json:"notes,omitempty"`
	// Broken words the items of local packages that cannot be read. A launch says them.
	Broken  []string `json:"broken,omitempty"`
	Dropped []string `json:"dropped,omitempty"`

	actions []trust.Action // those behind Needs, if it was built by this process
}

// FilesDigest stands for the content of a manifest and its lock.
func FilesDigest(manifestData, lockData []byte) string {
	return home.Key(string(manifestData), string(lockData))
}

// KnownDir returns the directory that has a file, holding its path, for each
// project that has used the store.
func KnownDir() string { return home.Data("projects") }

func (p *Project) register() {
	file := KnownDir() + "/" + home.Key(p.Dir)
	if _, err := os.Lstat(file); err != nil {
		_ = home.WriteFile(file, []byte(p.Dir)) // where that fails, so does all that gc could undo
	}
}

// ReceiptDir returns the directory of all receipts.
func ReceiptDir() string { return home.Data("receipts") }

// ReadReceipt reads one, fresh or not.
func ReadReceipt(file string) (*Receipt, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	r := &Receipt{}
	data, r.stamp, _ = bytes.Cut(data, []byte("\n"))
	return r, json.Unmarshal(data, r)
}

// Fresh reports whether the files behind the receipt are all as they were.
func (r *Receipt) Fresh() bool { return stamp.Fresh(r.stamp) }

// receiptFile names the receipt by all that matters and that no stamp can see.
func (p *Project) receiptFile() string {
	self, _ := os.Executable()
	manifest := ""
	if p.HasManifest {
		manifest = p.Dir
	}
	return ReceiptDir() + "/" + home.Key(self, manifest, p.Root, p.Cwd, p.Home, os.Getenv("XDG_CONFIG_HOME"))
}

// receipt returns the project's receipt. If that is not fresh, all that it has built is doubtful.
func (p *Project) receipt() *Receipt {
	r, err := ReadReceipt(p.receiptFile())
	if err != nil || len(p.With) > 0 {
		return &Receipt{}
	}
	if !r.Fresh() {
		r.stamp = nil
		for name, b := range r.Built {
			r.Built[name] = Built{Dir: b.Dir, Doubtful: true}
		}
	}
	return r
}

// saveReceipt writes built, with what is still true of the earlier receipt.
func (p *Project) saveReceipt(earlier *Receipt, built map[string]Built) {
	if len(p.With) > 0 {
		return
	}
	binary := ""
	if self, err := os.Executable(); err == nil {
		if info, err := os.Stat(self); err == nil {
			binary = fmt.Sprint(self, info.Size(), info.ModTime().UnixNano())
		}
	}
	r := Receipt{
		Project: p.Dir, Cwd: p.Cwd, Files: FilesDigest(p.ManifestData, p.LockData),
		Sources: p.sources, Built: built, Harnesses: p.Manifest.Harnesses, Outside: ids(p.outside),
	}
	r.Inputs = home.Key(append([]string{r.Files, binary}, r.Sources...)...)
	if p.wroteLock {
		p.watch.Wrote(p.File(lock.FileName), p.LockData)
	}
	watched := &stamp.Stamp{}
	if earlier.Inputs == r.Inputs {
		// The older state of a path wins, so a change between the two runs shows.
		watched = stamp.Decode(earlier.stamp)
		for name, b := range earlier.Built {
			if _, again := built[name]; !again {
				built[name] = b
			}
		}
	}
	watched.Merge(p.watch)
	// Without a receipt the next launch is only slower, so a read-only home is no fault.
	if data, err := json.Marshal(r); err == nil {
		_ = home.WriteFile(p.receiptFile(), append(append(data, '\n'), watched.Encode()...))
	}
}
