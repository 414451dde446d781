package pack

import (
	"path"
	"strings"
)

// WorkflowDir is the directory of a plugin whose .js files Claude Code 2.1.358
// offers as workflows. It does not look into the directories below.
const WorkflowDir = "workflows"

func isWorkflow(file string) bool { return path.Ext(file) == ".js" }

// addWorkflows adds the script at name, or those in that directory.
func (r *reader) addWorkflows(name string, plugin *Plugin, listed bool) {
	files := []string{name}
	for base := range r.Tree.Get(name).Children() {
		files = append(files, join(name, base))
	}
	for _, file := range files {
		if script := r.Tree.Get(file); script.IsFile() && isWorkflow(file) {
			r.add(&Item{
				Kind: Workflow, Name: Slug(strings.TrimSuffix(path.Base(file), ".js")), Path: file,
				Description: "A script that starts and directs subagents.", Plugin: plugin, Script: script,
			}, listed)
		}
	}
}
