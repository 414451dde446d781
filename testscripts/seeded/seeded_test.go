package seeded

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestEveryPropertyTestIsSeeded(t *testing.T) {
	files, err := doublestar.FilepathGlob("../../*/**/*_test.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no tests: %v", err)
	}
	tests := map[string]string{}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		tests[path.Dir(file)] += string(text)
	}
	for dir, text := range tests {
		if strings.Contains(text, `"pgregory.net/rapid"`) && !strings.Contains(text, `"agentpack/testscripts/seeded"`) {
			t.Errorf(`%s uses rapid: import _ "agentpack/testscripts/seeded"`, dir)
		}
	}
}
