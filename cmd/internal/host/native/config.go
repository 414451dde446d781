package native

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"agentpack/render/layout"
)

// ReadConfig returns what a rendered directory says of its launches.
func ReadConfig(dir string) (config layout.Launch, err error) {
	data, err := os.ReadFile(filepath.Join(dir, layout.LaunchFile))
	if err == nil {
		err = json.Unmarshal(data, &config)
	}
	if err != nil {
		err = fmt.Errorf("%s is not a whole rendered directory (%w): run `agentpack verify --repair`", dir, err)
	}
	return config, err
}
