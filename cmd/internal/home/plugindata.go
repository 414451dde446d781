package home

// PluginData returns the lasting, writable directory that a package's hooks and
// servers have in one repository: their CLAUDE_PLUGIN_DATA.
func PluginData(repo, module string) string { return State("data", Key(repo, module)) }
