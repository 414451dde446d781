package mode

import (
	"slices"

	"agentpack/lock/manifest"
)

// Turn returns m with selectors in its enable or disable list, once each, and
// in no spelling in the other.
func Turn(m manifest.Mode, selectors []manifest.Selector, on bool) manifest.Mode {
	to, from := &m.Disable, &m.Enable
	if on {
		to, from = from, to
	}
	for _, s := range selectors {
		same := func(text string) bool {
			other, _ := manifest.ParseSelector(text)
			return keyOf(other) == keyOf(s)
		}
		*from = slices.DeleteFunc(slices.Clone(*from), same)
		if !slices.ContainsFunc(*to, same) {
			*to = append(slices.Clip(*to), s.String())
		}
	}
	return m
}

// Overruling returns the selectors, sorted, that keep something which one of
// selectors matches from being turned on or off.
func (m *Mode) Overruling(selectors []manifest.Selector, on bool, targets []Target) []string {
	asked := map[key]bool{}
	for _, s := range selectors {
		asked[keyOf(s)] = true
	}
	var others []string
	for _, t := range targets {
		matched := false
		t.keys(func(k key, _ rank) { matched = matched || asked[k] })
		if d := m.Decide(t); matched && d.On != on && d.Selector != "" {
			others = append(others, d.Selector)
		}
	}
	slices.Sort(others)
	return slices.Compact(others)
}
