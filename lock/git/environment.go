package git

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// redact removes the GitHub token from text, and the login that insteadOf may
// have put into a URL.
func redact(text string) string {
	if token := githubToken(); token != "" {
		text = strings.ReplaceAll(text, token, "***")
	}
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		authority, _, _ := strings.Cut(parts[i], "/")
		parts[i] = parts[i][strings.LastIndex(authority, "@")+1:]
	}
	return strings.Join(parts, "://")
}

const github = "https://github.com"

func githubToken() string {
	if token := os.Getenv("GITHUB_TOKEN"); token != "" {
		return token
	}
	return os.Getenv("GH_TOKEN")
}

// takesToken reports whether there is a token that url may be sent.
func takesToken(url string) bool { return strings.HasPrefix(url, github+"/") && githubToken() != "" }

// stallLimit is how long a remote may stay silent. It follows git's variable
// for the same thing, on every transport.
func stallLimit() time.Duration {
	if seconds, err := strconv.Atoi(os.Getenv("GIT_HTTP_LOW_SPEED_TIME")); err == nil && seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return 30 * time.Second
}
