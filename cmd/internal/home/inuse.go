package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agentpack/render/layout"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock waits for the lock at path, shared or exclusive, and returns how to
// release it. It also ends when the process exits or execs.
func Lock(path string, exclusive bool) (release func(), err error) {
	flag := os.O_CREATE | os.O_RDONLY
	if exclusive {
		flag = os.O_CREATE | os.O_RDWR
	}
	f, err := lockedfile.OpenFile(path, flag, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			f, err = lockedfile.OpenFile(path, flag, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { f.Close() }, nil
}

// StoreLock is held shared by whatever uses or fills the stores, and
// exclusively by whatever deletes from them.
func StoreLock() string { return Data("store.lock") }

// MarkRunning tells gc to keep dirs for as long as this process lives, which
// includes the harness that it becomes.
func MarkRunning(dirs ...string) error {
	path, data := Data(layout.RunningDir, strconv.Itoa(os.Getpid())), []byte(strings.Join(dirs, "\x00"))
	if os.WriteFile(path, data, 0o600) == nil {
		return nil
	}
	return WriteFile(path, data)
}
