package faults

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentpack/testscripts/rig"
)

// gits returns the command lines of the processes that work in the machine's git cache.
func (m *machine) gits() (lines []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		if cwd, _ := os.Readlink(dir + "/cwd"); strings.HasPrefix(cwd, m.path(dataDir)) {
			lines = append(lines, m.read(dir+"/cmdline"))
		}
	}
	return lines
}

func TestBadRemote(t *testing.T) {
	t.Parallel()
	for _, command := range eachStory() {
		asEachUser(t, command, func(m *machine) {
			s := newStory(m, command)
			for pattern, fault := range map[string]rig.GitBehaviour{"stopped answering": {Hang: true}, "try again": {Cut: true}, "the network": {Stop: true}} {
				s.rewind(dataDir)
				m.git.Behave(fault)
				patience := "60"
				if fault.Hang {
					patience = "1"
				}
				m.refused(m.with("GIT_HTTP_LOW_SPEED_TIME="+patience).start(s.args...), "acme/.*"+pattern)
				m.await("git has ended", func() bool { return len(m.gits()) == 0 })
				if s.saved() != s.before {
					m.Fatalf("%+v changed the project", fault)
				}
				m.git.Behave(rig.GitBehaviour{})
				s.recovers()
			}
		})
	}
}

func TestInterruptedFetch(t *testing.T) {
	t.Parallel()
	asEachUser(t, "", func(m *machine) {
		s := newStory(m, "sync")
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			s.rewind(dataDir)
			m.write("project/agentpack.toml", storyManifest+`"github.com/acme/extra" = {}`)
			m.git.Behave(rig.GitBehaviour{Hang: true})
			// Or git would give up by itself while the test waits.
			p := m.with("GIT_HTTP_LOW_SPEED_TIME=600").start(s.args...)
			m.await("both fetches hang", func() bool { return strings.Count(strings.Join(m.gits(), ""), "git-remote-http") == 2 })
			m.check(p.signal(signal))
			if p.wait(); p.ProcessState.Sys().(syscall.WaitStatus).Signal() != signal {
				m.Fatalf("did not end by %v: %s", signal, p)
			}
			m.await("git has ended", func() bool { return len(m.gits()) == 0 })
			m.git.Behave(rig.GitBehaviour{})
			s.rewind()
			s.recovers()
		}
	})
}
