package pack

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxFrontmatter = 1 << 20

// cutFrontmatter splits decoded text at its first closing fence. front is nil
// if there is no frontmatter.
func cutFrontmatter(text []byte) (front, body []byte, err error) {
	first, rest, _ := bytes.Cut(bytes.TrimLeft(text, " \t\n"), []byte("\n"))
	if !isFence(first) {
		return nil, text, nil
	}
	end, keyed, prose := 0, false, false
	for line := range bytes.Lines(rest) {
		if isFence(line) {
			if prose && !keyed { // two horizontal rules
				return nil, text, nil
			}
			return rest[:end], rest[end+len(line):], nil
		}
		if trimmed := bytes.TrimSpace(line); !keyed && len(trimmed) > 0 && trimmed[0] != '#' {
			prose, keyed = true, bytes.IndexByte(line, ':') > 0
		}
		if end += len(line); keyed && end > maxFrontmatter {
			return nil, nil, errors.New("its frontmatter is larger than the limit of 1 MiB")
		}
	}
	if key, _ := cutKey(string(rest[:min(len(rest), 80)])); key != "" && key == strings.ToLower(key) {
		return nil, nil, errors.New(`its frontmatter never ends; close it with a line "---"`)
	}
	return nil, text, nil
}

func isFence(line []byte) bool { return string(bytes.TrimRight(line, " \t\n")) == "---" }

// readFields reads frontmatter as its author meant it. strict says that any
// YAML parser reads the same.
func readFields(front string) (fields []Field, strict bool) {
	if fields, ok := plainFields(front); ok {
		return fields, true
	}
	if fields, strict, ok := yamlFields(front); ok {
		return fields, strict
	}
	return looseFields(front), false
}

// plainFields reads the usual frontmatter, one line of plain or simply quoted
// words a key, without the cost of a YAML parser. It declines anything else.
func plainFields(front string) ([]Field, bool) {
	const most = 32
	fields := make([]Field, 0, min(strings.Count(front, "\n"), most))
	for line := range strings.Lines(front) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		quoted := isSimplyQuoted(value)
		if quoted {
			value = value[1 : len(value)-1]
		}
		if len(key) > maxName || !isPlain(key) || !quoted && !isPlain(value) || len(fields) == most || indexField(fields, key) >= 0 {
			return nil, false
		}
		fields = append(fields, Field{key, value})
	}
	return fields, true
}

// isSimplyQuoted reports whether text is a quoted string with nothing to unescape.
func isSimplyQuoted(text string) bool {
	if len(text) < 2 || text[0] != '"' && text[0] != '\'' || text[len(text)-1] != text[0] {
		return false
	}
	return !strings.ContainsFunc(text[1:len(text)-1], func(r rune) bool { return r == rune(text[0]) || r == '\\' || !strconv.IsPrint(r) })
}

// isPlain reports whether YAML 1.1 and 1.2 both read text, unquoted on one
// line of a block, as that string. It errs towards false.
func isPlain(text string) bool {
	if text == "" || text[0]|0x20 < 'a' || text[0]|0x20 > 'z' {
		return false
	}
	for i, r := range text {
		switch {
		case r == ':' || r == ' ':
			if i+1 == len(text) || r == ':' && text[i+1] == ' ' || r == ' ' && text[i+1] == '#' {
				return false
			}
		case r < ' ' || r > '~' && !strconv.IsPrint(r):
			return false
		}
	}
	return len(text) > len("false") ||
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text))
}

// yamlFields reads frontmatter that is a valid YAML mapping. A key with no
// value is left out.
func yamlFields(front string) (fields []Field, strict, ok bool) {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(front), &doc) != nil {
		return nil, false, false
	}
	if len(doc.Content) == 0 {
		return nil, true, true
	}
	root := doc.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, false, false
	}
	var list fieldList
	// YAML 1.1 and 1.2 differ on what ends a line, and only one document is read here.
	strict = !strings.ContainsAny(front, "\u0085\u2028\u2029") && !strings.Contains(front, "\n...")
	values := decoder{budget: 4*len(front) + 1024}
	for pair := range slices.Chunk(root.Content, 2) {
		key, node := pair[0].Value, pair[1]
		value := values.value(node)
		if values.budget < 0 || pair[0].Kind != yaml.ScalarNode {
			return nil, false, false
		}
		if key == "<<" { // Claude Code 2.1.358 obeys hooks that come this way
			list.merge(value)
			strict = false
			continue
		}
		if _, seen := list.index[key]; !seen {
			if text, meant := meantAsText(key, node, front); meant {
				value, strict = text, false
			}
		} else {
			strict = false
		}
		list.set(key, value)
	}
	return list.fields(), strict, true
}

// meantAsText returns the source of a value that is prose to its author and
// something else to YAML: `argument-hint: [file]`, `description: Fixes #12`.
func meantAsText(key string, node *yaml.Node, front string) (string, bool) {
	if key != "name" && key != "description" && key != "argument-hint" {
		return "", false
	}
	comment := len(node.LineComment) > 1 && node.LineComment[1] != ' '
	switch {
	case node.Kind == yaml.AliasNode, node.Tag == "!!null":
		return "", false
	case node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 && (node.Style != 0 || !comment):
		return node.Value, node.Tag != "!!str"
	}
	for _, c := range cutChunks(front) {
		if c.key == key {
			return c.text(), true
		}
	}
	return "", false
}

// A decoder turns YAML nodes into a Field's types. Aliases can multiply a
// small text, so every node and byte is paid for.
type decoder struct{ budget, depth int }

func (d *decoder) value(node *yaml.Node) any {
	d.depth++
	defer func() { d.depth-- }()
	if d.budget -= 1 + len(node.Value); d.budget < 0 || d.depth > 64 {
		d.budget = -1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return d.value(node.Alias)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, child := range node.Content {
			list[i] = d.value(child)
		}
		return list
	case yaml.MappingNode:
		table := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			value := d.value(pair[1])
			if merged, ok := value.(map[string]any); ok && pair[0].Tag == "!!merge" {
				for key, value := range merged {
					if _, set := table[key]; !set {
						table[key] = value
					}
				}
				continue
			}
			table[pair[0].Value] = value
		}
		return table
	}
	return scalar(node)
}

// scalar keeps as text what would not be written back the same, such as a
// date or the version 1.10.
func scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int":
		if n, err := strconv.Atoi(node.Value); err == nil && strconv.Itoa(n) == node.Value {
			return n
		}
	case "!!float":
		if f, err := strconv.ParseFloat(node.Value, 64); err == nil && !math.IsInf(f, 0) && formatFloat(f) == node.Value {
			return f
		}
	}
	return node.Value
}

func indexField(fields []Field, key string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })
}

// A fieldList collects fields in order. The last value of a key wins.
type fieldList struct {
	list  []Field
	index map[string]int
}

func (l *fieldList) set(key string, value any) {
	if i, ok := l.index[key]; ok {
		l.list[i].Value = value
		return
	}
	if l.index == nil {
		l.index = map[string]int{}
	}
	l.index[key] = len(l.list)
	l.list = append(l.list, Field{key, value})
}

// merge adds the keys of a mapping, or of a list of them, that are not set.
func (l *fieldList) merge(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			l.merge(element)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if _, set := l.index[key]; !set && key != "<<" {
				l.set(key, value[key])
			}
		}
	}
}

func (l *fieldList) fields() []Field {
	return slices.DeleteFunc(l.list, func(f Field) bool { return f.Value == nil })
}
