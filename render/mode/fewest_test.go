package mode

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentpack/lock/manifest"
)

func anyChoice(t *rapid.T, targets []Target) []bool {
	return rapid.SliceOfN(rapid.Bool(), len(targets), len(targets)).Draw(t, "want")
}

func TestFewestGivesTheChoiceAndKeepsTheRest(t *testing.T) {
	targets := sample(t)
	rapid.Check(t, func(t *rapid.T) {
		m := anyMode(t)
		want := states(m, targets)
		for i, flip := range anyChoice(t, targets) {
			want[i] = want[i] != (flip && i%3 == len(m.Enable)%3)
		}
		got, ok := Fewest(m, targets, want)
		if !ok || got.Base != m.Base || !slices.Equal(states(got, targets), want) {
			t.Fatalf("%+v gives %v, want %v", got, states(got, targets), want)
		}
		unrelated := func(s string) bool { return s == "repo:elsewhere" || strings.HasSuffix(s, ".pdf") }
		for _, s := range m.Disable {
			if unrelated(s) && !slices.Contains(got.Disable, s) {
				t.Fatalf("%s is lost", s)
			}
		}
		for i, s := range got.Disable {
			fewer := got
			if fewer.Disable = slices.Delete(slices.Clone(got.Disable), i, i+1); !unrelated(s) && slices.Equal(states(fewer, targets), want) {
				t.Fatalf("%s is not needed in %+v", s, got)
			}
		}
		if again, _ := Fewest(got, targets, want); !reflect.DeepEqual(again, got) {
			t.Fatalf("%+v becomes %+v", got, again)
		}
	})
}

// Every way to place these selectors is tried, and none may be shorter.
func TestNoFewerWouldDo(t *testing.T) {
	var targets []Target
	selectors := []string{"package:p", "package-path:p:s", "package-path:p:s/g"}
	for _, path := range []string{"c", "s/a", "s/b", "s/g/x", "s/g/y", "s/g/z"} {
		targets, selectors = append(targets, Target{Module: "p", Path: path}), append(selectors, "package-path:p:"+path)
	}
	for _, base := range []string{"all", "none"} {
		least := map[[6]bool]int{}
		for used := range uint(1) << len(selectors) {
			for on := used; ; on = (on - 1) & used {
				m := manifest.Mode{Base: base}
				for i, s := range selectors {
					if on>>i&1 == 1 {
						m.Enable = append(m.Enable, s)
					} else if used>>i&1 == 1 {
						m.Disable = append(m.Disable, s)
					}
				}
				result := [6]bool(states(m, targets))
				if n, seen := least[result]; !seen || bits.OnesCount(used) < n {
					least[result] = bits.OnesCount(used)
				}
				if on == 0 {
					break
				}
			}
		}
		for want, n := range least {
			if got, ok := Fewest(manifest.Mode{Base: base}, targets, want[:]); !ok || len(got.Enable)+len(got.Disable) != n {
				t.Errorf("%v: got %+v, but %d would do", want, got, n)
			}
		}
	}
}

func TestFewestSpellsAsAPersonWould(t *testing.T) {
	targets := sample(t)
	for _, c := range [][3]string{ // the mode, the choice as selectors, the result
		{"", "-package-path:db:skills/x -package-path:db:skills/y", "-package:db"},
		{"", "-package-path:" + kit + ":.mcp.json", "-mcp:pg"},
		{"", "-repo:plan -repo:test -.agents:rules", "-.agents:rules/go.md -repo:*"},
		{"", "-package:" + kit + "/skills +package:" + kit + "/skills/b", "+package-path:" + kit + ":skills/b -package-path:" + kit + ":skills"},
		{"", "-package:" + kit + "/hooks", "-package-path:" + kit + ":hooks/hooks.json"},
		{"", "-package:github.com", "-package:" + kit},
		{"-package:github.com", "-package:github.com -mcp:figma", "-package:github.com -mcp:figma"},
		{"-package-path:" + kit + ":skills/alpha", "-package:" + kit + "/skills/a -repo:plan", "-package-path:" + kit + ":skills/alpha -repo:plan"},
	} {
		if got, _ := Fewest(lists("all", c[0]), targets, states(lists("all", c[1]), targets)); !reflect.DeepEqual(got, lists("all", c[2])) {
			t.Errorf("%s: got %+v, want %s", c[1], got, c[2])
		}
	}
}

func TestFewestLeavesSharedFilesToWhatStaysOn(t *testing.T) {
	targets := read(t, "p", "", "skills/a/SKILL.md", "skills/b/SKILL.md", "skills/c/SKILL.md", "skills/d/SKILL.md", "skills/shared/lib.py",
		"commands/x.md", "commands/y.md")
	got, _ := Fewest(manifest.Mode{}, targets, []bool{true, false, false, false, true, true})
	if slices.Contains(New(got, "").DisabledPaths("p", ""), "skills") {
		t.Errorf("%+v takes skills/shared away", got)
	}
}

func TestFewestKeepsWhatAHarnessSees(t *testing.T) {
	targets := sample(t)
	rapid.Check(t, func(t *rapid.T) {
		m, own := anyMode(t), anyMode(t)
		m.Harness = map[string]manifest.Settings{"codex": {Enable: own.Enable, Disable: own.Disable}}
		got, _ := Fewest(m, targets, states(m, targets))
		for _, target := range targets {
			if New(got, "codex").Decide(target).On != New(m, "codex").Decide(target).On {
				t.Fatalf("%+v becomes %+v, which changes %v", m, got, target)
			}
		}
	})
}

func TestFewestWithTheSamePackageTwice(t *testing.T) {
	versions := slices.Concat(read(t, "old", kit, "SKILL.md"), read(t, "new", kit, "SKILL.md"))
	if got, ok := Fewest(manifest.Mode{}, versions, []bool{false, true}); !ok || !slices.Equal(got.Disable, []string{"package:old"}) {
		t.Errorf("got %+v", got)
	}
	twins := slices.Concat(read(t, kit, kit, "skills/a/SKILL.md"), read(t, kit+"/skills/a", kit+"/skills/a", "SKILL.md"))
	if _, ok := Fewest(manifest.Mode{}, twins, []bool{false, true}); ok || twins[0].Place() != twins[1].Place() {
		t.Error("one skill, reached twice, was told apart")
	}
}

func BenchmarkFewest(b *testing.B) {
	m, targets := large()
	targets = targets[:1500]
	want := states(m, targets)
	want[1] = false
	for b.Loop() {
		Fewest(m, targets, want)
	}
}
