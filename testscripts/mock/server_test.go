package mock

import (
	"net/http"
	"strings"
	"testing"
)

// A scenario that passes with steps left over would prove nothing about them.
func TestEndReportsStepsNotTaken(t *testing.T) {
	write := Step{Kind: "write", Args: []string{"a", "b"}}
	for _, c := range []struct {
		step       Step
		try        bool
		tool, want string
	}{
		{step: write, tool: "Write"},
		{step: write, tool: "Read", want: "no tool for it among [Read]"},
		{step: write, tool: "Read", try: true},
		{step: Step{Kind: "read", Args: []string{"a"}, Sub: true}, tool: "Read", want: "never asked"},
		{step: Step{Kind: "read", Args: []string{"a"}, Sub: true}, tool: "Read", try: true, want: "never asked"},
	} {
		s := Start(Logs(t.TempDir()))
		defer s.Close()
		c.step.Try = c.try
		if err := s.Add(c.step); err != nil {
			t.Fatal(err)
		}
		resp, err := http.Post(s.URL+"/v1/messages", "application/json", strings.NewReader(`{"tools": [{"name": "`+c.tool+`"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if err := s.End(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with tool %s: got %v, want %q", c.step, c.tool, err, c.want)
		}
	}
}
