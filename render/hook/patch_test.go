package hook

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	_ "agentpack/testscripts/seeded"
	"pgregory.net/rapid"
)

func TestPatch(t *testing.T) {
	got := fmt.Sprint(Patch("*** Begin Patch\r\n*** Update File: a\n*** Move to: b\n@@\n keep\n-old\n+new\n" +
		"*** Update File: c\n@@\n *** Add File: d\n+secret\n*** Delete File: e\n*** End Patch"))
	want := "[{Edit map[file_path:a new_string:new old_string:old]} {Write map[content:new\n file_path:b]} " +
		"{Edit map[file_path:c new_string:secret old_string:]} {Write map[content:secret\n file_path:d]} {Edit map[file_path:e new_string: old_string:]}]"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRepatchOfAnEdit(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** End Patch"
	input := map[string]any{"file_path": "/b", "old_string": "old", "new_string": "new"}
	if got, ok := Repatch(patch, input); !ok || got != strings.Replace(patch, ": a", ": /b", 1) {
		t.Errorf("got %q, %v", got, ok)
	}
	input["new_string"] = "other"
	if _, ok := Repatch(patch, input); ok {
		t.Error("a change of the text was accepted")
	}
}

func TestRepatchKeepsContentAsContent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "text\n", "*** Add File: x\n", "*** End Patch\n", "-a\n", "+\n"})).Draw(t, "lines")
		input := map[string]any{"file_path": "/f", "content": strings.Join(lines, "")}
		patch, ok := Repatch("*** Add File: old\n+x", input)
		if got := Patch(patch); !ok || !reflect.DeepEqual(got, []Call{{"Write", input}}) {
			t.Fatalf("%q gave %q", patch, got)
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("*** Update File: a\n*** Move to: b\n+x\n\n *** Add File")
	f.Fuzz(func(t *testing.T, text string) {
		if calls := Patch(text); len(calls) < strings.Count(text, "\n*** Add File:") {
			t.Errorf("a file is missing from %q", calls)
		}
	})
}
