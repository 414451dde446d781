package hookexec

// observe is where agentpack itself follows a conversation. It sees every
// decoded event that no handler has blocked; hook.Observed lists those that
// come in every launch. What it returns is added to the model's context.
//
// An observer cannot block, and keeps its failures to itself.
func (c *call) observe() (context string) {
	return ""
}
