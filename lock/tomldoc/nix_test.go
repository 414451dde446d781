package tomldoc

import "testing"

// Nix 2.8 and 2.26 refuse exactly the documents that have a line here.
func TestNixHitches(t *testing.T) {
	for text, line := range map[string]int{
		"a = { b = 1 }\nc = {}":                     0,
		"a = { b = [\n1,\n2,\n], c = 'x,' }":        0,
		"a = { b = \"\"\"\ntext\n\"\"\" }":          0,
		`a = ["\\e", '\e', "\u001b", "2026-01-02"]`: 0,
		"\ufeffa = 1\r\nb = { c = 1 } # x,\r\n":     0,
		"a = 1\nb = {\n c = 1 }":                    2,
		"a = [\n{ b = 1 },\n{ b = 1, },\n]":         3,
		"a = { b = 1 # why\n}":                      1,
		"\n" + `a = "\e[0m"`:                        2,
		`"\x41" = 1`:                                1,
		"a = \"\"\"\n\n\\x41\"\"\"":                 3,
		"[t]\na = [2026-01-02]":                     2,
		"a = 07:32":                                 1,
		"a = 1979-05-27 07:32:00Z":                  1,
	} {
		doc, err := Parse("file", []byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		got := doc.NixHitches()
		if len(got) != min(line, 1) || line > 0 && got[0].Line != line {
			t.Errorf("%q: got %v, want line %d", text, got, line)
		}
	}
}
