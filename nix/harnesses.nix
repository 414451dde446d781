# Every harness that the binary knows. A test compares the two lists.
[
  "claude"
  "codex"
  "opencode"
  "cursor"
  "pi"
  "copilot"
  "grok"
  "agy"
]
