package catalogue

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "agentpack/testscripts/seeded"
	"pgregory.net/rapid"
)

func TestOneLargePackageIsDivided(t *testing.T) {
	var entries []Entry
	for i := range 1000 {
		e := Entry{Section: "kit", Name: fmt.Sprintf("%c%03d-tool", 'a'+i%26, i), Description: "Use when the user asks.", Folder: "skills"}
		switch {
		case i < 60:
			e.Folder, e.Description = "Finance", []string{"Invoices.", "Payroll.", "Taxes."}[i%3]
		case i < 100:
			e.Name = "azure-" + e.Name
		}
		entries = append(entries, e)
	}
	if Few(entries) || !Few(entries[:20]) {
		t.Error("1,000 are many and 20 are few")
	}
	Divide(entries)
	table := Table(entries, TableSize)
	for _, want := range []string{"- kit-finance (60): invoices, payroll, taxes\n", "- kit-azure (40)", "- kit-1 (100): a104 … c"} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in\n%s", want, table)
		}
	}
}

func TestTableKeepsItsBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[a-zé]{1,12}(-[a-z0-9]{1,12}){0,3}`), 1, 300).Draw(t, "names")
		sections := rapid.IntRange(1, len(names)).Draw(t, "sections")
		entries := make([]Entry, rapid.IntRange(1, 1200).Draw(t, "entries"))
		for i := range entries {
			entries[i] = Entry{Section: names[i%sections], Name: fmt.Sprint(names[i*7%len(names)], "-", i), Folder: names[i*3%len(names)], Description: names[i*5%len(names)]}
		}
		again := slices.Clone(entries)
		Divide(entries)
		Divide(again)
		table := Table(entries, TableSize)
		if len(table) > TableSize || table != Table(again, TableSize) || !slices.Equal(entries, again) {
			t.Fatalf("%d bytes, or not the same twice:\n%s", len(table), table)
		}
		for name, section := range Sections(entries) {
			if len(section) > maxSection {
				t.Fatalf("%s has %d entries", name, len(section))
			}
		}
	})
}
