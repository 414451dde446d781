package git

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// CheckURL refuses a URL that could make git or ssh run a program.
func CheckURL(url string) error {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		scheme, rest = "ssh", url // or a path, for which the same rules do no harm
	}
	authority, _, _ := strings.Cut(rest, "/")
	host := authority[strings.LastIndex(authority, "@")+1:]
	known := strings.Contains(" https http ssh git file ", " "+scheme+" ") && !strings.Contains(scheme, " ")
	helper := !hasScheme && strings.Contains(authority, "::") && !strings.HasPrefix(host, "[")
	if url == "" || !known || helper || strings.ContainsFunc(url, unicode.IsControl) ||
		strings.HasPrefix(authority, "-") || strings.HasPrefix(host, "-") || strings.Contains(host, ":-") {
		return fmt.Errorf("%q is not a git URL that agentpack accepts; use https://HOST/PATH, ssh://HOST/PATH or USER@HOST:PATH", Redact(url))
	}
	return nil
}

// IsLocal reports whether url names a repository on this machine, by git's rule.
func IsLocal(url string) bool {
	if scheme, _, ok := strings.Cut(url, "://"); ok {
		return scheme == "file"
	}
	host, _, ok := strings.Cut(url, ":")
	return !ok || strings.Contains(host, "/")
}

// Redact removes the login from every HTTP URL in text, and the GitHub token.
func Redact(text string) string {
	if token := githubToken(); token != "" {
		text = strings.ReplaceAll(text, token, "***")
	}
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		authority, _, _ := strings.Cut(parts[i], "/")
		at := strings.LastIndex(authority, "@")
		if at >= 0 && (!strings.HasSuffix(parts[i-1], "ssh") || strings.Contains(authority[:at], ":")) {
			parts[i] = parts[i][at+1:]
		}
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
