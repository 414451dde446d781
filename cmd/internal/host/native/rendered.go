package native

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"agentpack/render/layout"
)

// ReadJSON decodes a file of a rendered directory. For one that is not there, the
// error is an fs.ErrNotExist.
func ReadJSON(dir, file string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s of %s cannot be read (%w): run `agentpack verify --repair` and start again", file, dir, err)
	}
	return nil
}

// ReadConfig returns what a rendered directory says of its launches.
func ReadConfig(dir string) (config layout.Launch, err error) {
	err = ReadJSON(dir, layout.LaunchFile, &config)
	return config, err
}

// Origin returns how the running launch of dir came about. It is empty if the
// environment has only an enclosing launch's.
func Origin(dir string) (origin layout.Origin) {
	// A launcher that is started directly resolves the links in its own path.
	if json.Unmarshal([]byte(os.Getenv(layout.EnvOrigin)), &origin) != nil || !SameFile(origin.Dir, dir) {
		return layout.Origin{}
	}
	return origin
}
