package hookexec

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentpack/lock/pack"
	"agentpack/render/layout"
)

// load returns every hook in the order of the layers: the user's own come first.
func (c *call) load() (hooks []layout.Hook, err error) {
	if state := os.Getenv(layout.EnvState); state != "" {
		if data, err := os.ReadFile(filepath.Join(state, layout.UserHooksFile)); err == nil {
			own, _, err := pack.ReadHooks(data)
			if err != nil {
				return nil, err
			}
			for i, h := range own {
				hooks = append(hooks, layout.Hook{Name: fmt.Sprint("user-", i+1), Hook: *h})
			}
		}
	}
	data, err := os.ReadFile(filepath.Join(c.dir, layout.HooksFile))
	if errors.Is(err, fs.ErrNotExist) {
		return hooks, nil
	}
	var rendered []layout.Hook
	if err == nil {
		err = json.Unmarshal(data, &rendered)
	}
	return append(hooks, rendered...), err
}
