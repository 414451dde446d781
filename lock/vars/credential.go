package vars

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Credential reports whether value, given for key, holds a secret as literal
// text. key names a variable, header or flag, and may be empty. A reference is
// no secret, but its default may be.
func Credential(key, value string) bool {
	var b strings.Builder
	for _, part := range Split(value) {
		switch {
		case part.Name == "":
			b.WriteString(part.Text)
		case Credential(part.Name, part.Default):
			return true
		case part.Default != "":
			b.WriteString(part.Default)
		default:
			b.WriteString("${" + part.Name + "}")
		}
	}
	value = strings.TrimSpace(b.String())
	words := strings.Fields(value)
	for i, word := range words {
		if hasToken(word) || inURL(word) || inAssignments(word) ||
			i > 0 && strings.EqualFold(words[i-1], "bearer") && opaque(word) && (len(words) == 2 || len(word) >= 16) {
			return true
		}
	}
	if len(words) == 2 && slices.Contains([]string{"basic", "bearer", "token"}, strings.ToLower(words[0])) {
		value = words[1]
	}
	return secret(key, value) || strings.Contains(value, "PRIVATE KEY-----")
}

// hasToken looks for the prefixes that issuers put on their tokens.
func hasToken(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if len(word) == 20 && (word[:4] == "AKIA" || word[:4] == "ASIA") && word == strings.ToUpper(word) {
			return true
		}
		for _, prefix := range []string{
			"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_", "sk_test_", "rk_live_",
			"xoxb-", "xoxp-", "xoxa-", "xapp-", "AIza", "figd_", "npm_", "hf_", "lin_api_", "ntn_", "sntrys_", "sntryu_",
			"sbp_", "xai-", "gsk_", "tvly-", "pplx-", "dop_v1_", "shpat_", "ATATT", "ctx7sk-", "eyJhbGci",
		} {
			// Names such as "sk-learn-mcp-server" and "npm_config_registry" are lower-case words.
			rest, ok := strings.CutPrefix(word, prefix)
			if ok && len(rest) >= 12 && (strings.ContainsAny(rest, "0123456789") || rest != strings.ToLower(rest) || !strings.ContainsAny(rest, "-_")) {
				return true
			}
		}
	}
	return false
}

// inURL looks for a password before a URL's host.
func inURL(text string) bool {
	_, rest, _ := strings.Cut(text, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	at := strings.LastIndex(rest, "@")
	_, password, _ := strings.Cut(rest[:max(at, 0)], ":")
	return password != "" && !placeholder(password)
}

// inAssignments looks at NAME=VALUE pairs: a flag, a query, a connection string.
func inAssignments(text string) bool {
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(strings.TrimPrefix(pair, "--env="), "=")
		if secret(name, value) {
			return true
		}
	}
	return false
}

// secret reports whether a name and its value together look like a secret. A
// mere "key" does only if its value is long and looks generated.
func secret(name, value string) bool {
	generated := len(value) >= 20 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " /.:")
	lower := strings.ToLower(name)
	return opaque(value) && (secretName(name) || generated && strings.HasSuffix(lower, "key") && !strings.Contains(lower, "public"))
}

// secretName judges by the last words, so that TOKEN_FILE, MAX_TOKENS and
// SORT_KEY are no secrets.
func secretName(key string) bool {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return r < 'a' || r > 'z' })
	if len(words) == 0 || slices.Contains([]string{"no", "use", "skip", "disable"}, words[0]) {
		return false
	}
	joined := strings.Join(words, "")
	return slices.Contains([]string{"pat", "pass"}, words[len(words)-1]) || slices.ContainsFunc([]string{
		"token", "secret", "password", "passwd", "passphrase", "authorization", "cookie", "credential", "credentials",
		"apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "accountkey", "licensekey",
		"masterkey", "adminkey", "servicekey", "rolekey", "signingkey", "encryptionkey", "subscriptionkey",
	}, func(suffix string) bool { return strings.HasSuffix(joined, suffix) })
}

// opaque reports whether a value is nothing that is plainly harmless.
func opaque(value string) bool {
	value = strings.Trim(value, `"'`)
	lower := strings.ToLower(value)
	if _, err := strconv.ParseFloat(value, 64); err == nil && len(value) < 12 {
		return false
	}
	return !placeholder(value) &&
		!slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "none", "null", "auto", "required", "optional"}, lower) &&
		!slices.ContainsFunc([]string{"/", "./", "../", "~/", "http://", "https://", "file:", "op://"},
			func(prefix string) bool { return strings.HasPrefix(lower, prefix) }) &&
		!slices.ContainsFunc([]string{".json", ".pem", ".key", ".txt"},
			func(suffix string) bool { return strings.HasSuffix(lower, suffix) })
}

// placeholder reports whether text stands for a value that is given elsewhere.
func placeholder(text string) bool {
	name, bare := strings.CutPrefix(text, "$")
	return bare && IsName(name) && name == strings.ToUpper(name) || strings.Contains(text, "${") || strings.Contains(text, "$(") ||
		strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")
}
