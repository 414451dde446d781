package hook

import "strings"

// Patch turns an apply_patch text into one Write or Edit per file, so that a
// guard on file_path sees every file. A move is an Edit of the old path and a
// Write of the new; a deletion is an Edit with no new text.
func Patch(text string) []Call {
	type file struct {
		tool, path string
		old, new   []string
	}
	var files []*file
	var body *file // a move's hunks belong to the file that is moved
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		// The harnesses accept indented headers, so a guard must see those too.
		verb, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		path = strings.TrimSpace(path)
		switch {
		case verb == "*** Add File":
			body = &file{tool: "Write", path: path}
			files = append(files, body)
		case verb == "*** Update File" || verb == "*** Delete File":
			body = &file{tool: "Edit", path: path}
			files = append(files, body)
		case verb == "*** Move to":
			files = append(files, &file{tool: "Write", path: path})
		case body == nil || line == "":
		case line[0] == '+':
			body.new = append(body.new, line[1:])
		case line[0] == '-':
			body.old = append(body.old, line[1:])
		}
	}
	calls := make([]Call, len(files))
	for i, f := range files {
		input := map[string]any{"file_path": f.path}
		if f.tool == "Write" {
			input["content"] = strings.Join(append(f.new, ""), "\n")
		} else {
			input["old_string"], input["new_string"] = strings.Join(f.old, "\n"), strings.Join(f.new, "\n")
		}
		calls[i] = Call{f.tool, input}
	}
	return calls
}
