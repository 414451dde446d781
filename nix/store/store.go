package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// SourceName is the name of every package's entry, here and in Nix, so that
// equal content is kept once and can be found from a lock's nar_hash alone.
const SourceName = "source"

// tempPrefix marks a directory that is still being written. No entry's name
// starts with a dot.
const tempPrefix = ".tmp-"

// A Store is a directory of entries named HASH-NAME. An entry appears whole,
// by rename, and never changes.
type Store struct{ Dir string }

// An Entry is one directory of a store.
type Entry struct {
	Path string
	Hash Hash
}

// Find returns the entry that content with this hash has, and whether it is there.
func (s Store) Find(name string, hash Hash) (Entry, bool) {
	e := Entry{filepath.Join(s.Dir, hash.Entry(name)), hash}
	_, err := os.Lstat(e.Path)
	return e, err == nil
}

// Tree lists an entry. Its files are hard-linked into the entries made from it.
func (e Entry) Tree() (*Node, error) { return scan(e.Path, nil, true) }

// Add stores a tree made of generated files and files of this store. Nothing
// is written if the store has it already.
func (s Store) Add(name string, n *Node) (Entry, error) {
	hash, err := n.Hash()
	if err != nil {
		return Entry{}, err
	}
	if e, ok := s.Find(name, hash); ok {
		return e, nil
	}
	e, _, err := s.add(name, n, func(*Node) (Hash, error) { return hash, nil })
	return e, err
}

// Import stores a tree from outside, and returns it as Entry.Tree would. It
// hashes the copy, so the name is true even if the original changes meanwhile.
// If want is not nil, content with another hash is a *MismatchError.
func (s Store) Import(name string, n *Node, want *Hash) (Entry, *Node, error) {
	e, written, err := s.add(name, n, func(written *Node) (Hash, error) {
		got, err := written.Hash()
		if err == nil && want != nil && got != *want {
			err = &MismatchError{Want: *want, Got: got}
		}
		return got, err
	})
	if err != nil {
		return Entry{}, nil, err
	}
	written.moveTo(e.Path)
	return e, written, nil
}

// A MismatchError says that content does not have the hash it should.
type MismatchError struct{ Want, Got Hash }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("hash mismatch: expected %s, got %s", e.Want, e.Got)
}

func (s Store) add(name string, n *Node, hash func(written *Node) (Hash, error)) (Entry, *Node, error) {
	// Private: sources come from private repositories and the user's own files.
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return Entry{}, nil, err
	}
	temp, err := os.MkdirTemp(s.Dir, tempPrefix)
	if err != nil {
		return Entry{}, nil, err
	}
	defer func() { _ = RemoveAll(temp) }() // a leftover is collected later
	written, err := (&writer{perm: 0o555, link: true}).run(n, temp)
	if err != nil {
		return Entry{}, nil, err
	}
	sum, err := hash(written)
	if err != nil {
		return Entry{}, nil, err
	}
	e, _ := s.Find(name, sum)
	if err := rename(temp, e.Path); err != nil && !errors.Is(err, fs.ErrExist) {
		return Entry{}, nil, err
	}
	return e, written, nil
}

// rename moves a read-only directory, which macOS refuses to do directly.
func rename(from, to string) error {
	err := os.Rename(from, to)
	if errors.Is(err, fs.ErrPermission) && os.Chmod(from, 0o755) == nil {
		if err = os.Rename(from, to); err == nil {
			err = os.Chmod(to, 0o555)
		}
	}
	return err
}

func (n *Node) moveTo(path string) {
	if n.IsFile() {
		n.path, n.stored = path, true
	}
	for name, child := range n.children {
		child.moveTo(path + "/" + name)
	}
}
