package project

import (
	"bytes"
	"encoding/json"
	"os"

	"agentpack/cmd/internal/home"
	"agentpack/cmd/internal/stamp"
)

// A Receipt says what was rendered for one working directory, and from which
// files. While those are unchanged, a launch reads nothing else. It also tells
// gc what the project needs.
//
// Its file is one line of JSON and then the stamp.
type Receipt struct {
	Project string           `json:"project"`
	Sources []string         `json:"sources,omitempty"` // the local packages' copies
	Built   map[string]Built `json:"built"`             // by launcher name

	Harnesses []string `json:"harnesses,omitempty"` // the manifest's
	Outside   []string `json:"outside,omitempty"`   // the IDs of consents to read
	stamp     []byte
}

// Built is one rendered directory.
type Built struct {
	Dir     string   `json:"dir"`
	Needs   []string `json:"needs,omitempty"` // the IDs of its actions
	Notes   []string `json:"notes,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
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

// receipt returns the project's receipt if it is fresh, else an empty one.
func (p *Project) receipt() *Receipt {
	if r, err := ReadReceipt(p.receiptFile()); err == nil && len(p.With) == 0 && r.Fresh() {
		return r
	}
	return &Receipt{}
}

// saveReceipt adds built to r, which holds what is still true of earlier runs.
func (p *Project) saveReceipt(r *Receipt, built map[string]Built) error {
	if len(p.With) > 0 {
		return nil
	}
	for name, b := range r.Built {
		if _, again := built[name]; !again {
			built[name] = b
		}
	}
	// The older state of a path wins, so a change between the two runs shows.
	watched := stamp.Decode(r.stamp)
	watched.Merge(p.watch)
	*r = Receipt{Project: p.Dir, Sources: p.sources, Built: built, Harnesses: p.Manifest.Harnesses, Outside: ids(p.outside)}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return home.WriteFile(p.receiptFile(), append(append(data, '\n'), watched.Encode()...))
}
