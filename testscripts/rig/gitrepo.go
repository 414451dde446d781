package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Git runs git with a fixed author and date and none of the machine's
// configuration, so that the same files give the same commit everywhere.
func Git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		cmd.Env = append(cmd.Env, who+"NAME=test", who+"EMAIL=test@example.com", who+"DATE=2025-01-01T00:00:00Z")
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// Dir is the bare repository that is served as repo, such as github.com/acme/kit.
func (s *GitServer) Dir(repo string) string {
	return filepath.Join(s.root, strings.TrimSuffix(repo, ".git")+".git")
}

// Commit makes the files under dir, an absolute path, the next commit of a branch,
// gives it annotated tags and returns its id. A repository's first branch is
// its default one, and later branches start from there.
func (s *GitServer) Commit(repo, branch, dir string, tags ...string) (id string, err error) {
	bare := s.Dir(repo)
	git := func(args ...string) (out string) {
		if err == nil {
			out, err = Git(dir, append([]string{"--git-dir=" + bare}, args...)...)
		}
		return out
	}
	if _, missing := os.Stat(bare); missing != nil {
		_, err = Git(dir, "init", "--bare", "--template=", "--initial-branch="+branch, bare)
	}
	git("read-tree", "--empty")
	git("--work-tree=.", "add", "--all", "--force")
	args := []string{"commit-tree", "-m", "Change " + branch, git("write-tree")}
	for _, ref := range []string{"refs/heads/" + branch, "HEAD"} {
		if parent, err := Git(bare, "rev-parse", "--verify", ref+"^{commit}"); err == nil {
			args = append(args, "-p", parent)
			break
		}
	}
	id = git(args...)
	git("update-ref", "refs/heads/"+branch, id)
	for _, tag := range tags {
		git("tag", "--force", "-m", tag, tag, id)
	}
	return id, err
}

// Config is the .gitconfig that sends every https and ssh URL to the server.
// Git can rewrite the form git@HOST:PATH only for hosts that are named.
func (s *GitServer) Config() string {
	config := fmt.Sprintf("[url %q]\n\tinsteadOf = https://\n\tinsteadOf = ssh://git@\n", s.URL+"/")
	for _, host := range []string{"github.com", "gitlab.com", "codeberg.org", "example.com", "git.example.com"} {
		config += fmt.Sprintf("[url %q]\n\tinsteadOf = git@%s:\n", s.URL+"/"+host+"/", host)
	}
	return config
}
