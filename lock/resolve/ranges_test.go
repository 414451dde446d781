package resolve

import (
	"fmt"
	"testing"

	reference "github.com/Masterminds/semver/v3"
)

func TestRangesAgreeWithMasterminds(t *testing.T) {
	texts := []string{"*", ">=1.0, <1.2", ">= 1.1 < 2", "^1 || ^0.1", "1.1 - 2", "1.0.1 - 1.2.0", ">=1.1.0-rc.1 <2", "^1.1.0-rc.1", "=1.1.0-rc.2", "~1.1.0-0"}
	for _, op := range []string{"", "=", "!=", ">", ">=", "<", "<=", "~", "^"} {
		for _, bound := range []string{"1", "1.1", "1.1.1", "v1.1.0", "1.x", "1.1.*", "0.1", "0.1.1", "0.0.1", "0.0", "0"} {
			texts = append(texts, op+bound)
		}
	}
	tags := []string{"1.1.0-rc.1", "1.1.0-rc.2", "v1.1.1+build"}
	for i := range 27 {
		tags = append(tags, fmt.Sprintf("v%d.%d.%d", i/9, i/3%3, i%3))
	}
	for _, text := range texts {
		want, err := reference.NewConstraint(text)
		got, ok := parseRange(text)
		if err != nil || !ok {
			t.Fatalf("%q does not parse: %v, %v", text, err, ok)
		}
		for _, tag := range tags {
			// That library lets "!=1.1" take pre-releases, which npm does not.
			if v := reference.MustParse(tag); got.allows(version(tag)) != want.Check(v) && (text[0] != '!' || v.Prerelease() == "") {
				t.Errorf("%q allows %s: %v", text, tag, got.allows(version(tag)))
			}
		}
	}
}

func TestWhatIsNoRangeOrVersion(t *testing.T) {
	for _, text := range []string{"", "^", "1..2", "1.2.3.4", "1.x.2", ">=1 ||", "^^1", "latest", "1.2.3-"} {
		if _, ok := parseRange(text); ok {
			t.Errorf("%q is taken for a range", text)
		}
	}
	for _, tag := range []string{"v1", "1.2", "v01.2.3", "release-1.2.3", ""} {
		if version(tag) != "" {
			t.Errorf("%q is taken for a version", tag)
		}
	}
}
