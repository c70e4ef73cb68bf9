package server

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands for a secret in anything shown or stored.
const Mask = "***"

// Secret is a credential written out in a configuration.
type Secret struct {
	Where string // the setting that holds it; safe to show
	Value string
}

var patterns = sync.OnceValue(func() (p struct{ name, pointer, harmless, token, userinfo, pair, flag, scheme, echo *regexp.Regexp }) {
	p.name = regexp.MustCompile(`(?i)passw|passphrase|secret|senha|credential|authorization|cookie|(api|access|private).?key|token($|[^si])|(^|[^a-z])(pass|pwd|pw|key|auth|pat|jwt)($|[^a-z])`)
	p.pointer = regexp.MustCompile(`(?i)[_-](cmd|command|file|path|dir|url|uri|ms|env|var|type|mode|method|sock|id|name)([_-]|$)`)
	p.harmless = regexp.MustCompile(`(?i)^(|[01]|true|false|none|null|\*+|\$\{[^}]*\}|\{(env|file):[^}]*\}|(?-i:\$[A-Z_][A-Z0-9_]*))$`)
	p.token = regexp.MustCompile(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-[\w-]{20,}|xox[abprs]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`)
	p.userinfo = regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@`)
	p.pair = regexp.MustCompile(`(?:^|[^/\w.-])([\w.-]+)["']?(?:\s*=\s*|:\s+|["']:\s*|:\b)("[^"]*"|'[^']*'|(?i:bearer |basic )?[^\s&;,"'=]+=*)`)
	p.flag = regexp.MustCompile(`(?:^|\s)(--[\w-]+) +("[^"]*"|'[^']*'|[^\s-]\S*)`)
	p.scheme = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	p.echo = regexp.MustCompile(`(?i)(?:^|[\s/"'])(?:echo|printf|write-output)\s+(.+)`)
	return p
})

// IsSecretName reports whether a setting so named holds a credential, not the way to one.
func IsSecretName(name string) bool {
	return patterns().name.MatchString(name) && !patterns().pointer.MatchString(name)
}

// Secrets returns the credentials that d spells out.
func Secrets(d Definition) []Secret {
	var tree any
	data, _ := json.Marshal(d)
	_ = json.Unmarshal(data, &tree) // what was just marshalled parses
	return Find("", tree)
}

// Find returns the credentials spelled out in a decoded document or a text, known by their name or form.
func Find(name string, value any) []Secret {
	var found []Secret
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// Codex keeps the names of variables under this key.
			if key != "env_http_headers" {
				found = append(found, Find(key, value[key])...)
			}
		}
	case []any:
		previous := ""
		for _, item := range value {
			label := name
			text, _ := item.(string)
			if isFlag(previous) && !strings.HasPrefix(text, "-") {
				label = previous
			}
			found, previous = append(found, Find(label, item)...), text
		}
	case string:
		found = inText(name, value)
	case json.Number:
		found = literal(name, value.String())
	case int64:
		found = literal(name, strconv.FormatInt(value, 10))
	case uint64:
		found = literal(name, strconv.FormatUint(value, 10))
	}
	return found
}

func isFlag(word string) bool {
	return strings.HasPrefix(word, "--") && !strings.ContainsAny(word, "= ")
}

// literal returns value when its name calls it a credential and it is not a reference.
func literal(name, value string) []Secret {
	if !IsSecretName(name) {
		return nil
	}
	return unlessReference(name, value)
}

func unlessReference(where, value string) []Secret {
	value = patterns().scheme.ReplaceAllString(value, "")
	_, afterName, _ := strings.Cut(value, "=")
	if patterns().harmless.MatchString(value) || afterName != "" && patterns().harmless.MatchString(afterName) {
		return nil
	}
	return []Secret{{where, value}}
}

func inText(name, text string) []Secret {
	if found := literal(name, text); found != nil {
		return found
	}
	var found []Secret
	p := patterns()
	for _, form := range []*regexp.Regexp{p.token, p.userinfo} {
		for _, match := range form.FindAllStringSubmatch(text, -1) {
			found = append(found, unlessReference(name, match[1])...)
		}
	}
	for _, form := range []*regexp.Regexp{p.pair, p.flag} {
		// Matching resumes at the value, which may itself be a pair, as in --env=TOKEN=x.
		for rest := text; ; {
			at := form.FindStringSubmatchIndex(rest)
			if at == nil {
				break
			}
			found = append(found, literal(rest[at[2]:at[3]], strings.Trim(rest[at[4]:at[5]], `"'`))...)
			rest = rest[at[4]:]
		}
	}
	// A credential command that only prints its argument is the credential.
	if match := p.echo.FindStringSubmatch(text); match != nil && p.name.MatchString(name) {
		found = append(found, unlessReference(name, strings.Trim(match[1], `"'`))...)
	}
	return found
}

// Places names the settings that hold secrets, once each.
func Places(secrets []Secret) string {
	var names []string
	for _, secret := range secrets {
		if !slices.Contains(names, secret.Where) {
			names = append(names, secret.Where)
		}
	}
	return strings.Join(names, ", ")
}

// Redact masks the known secrets, also as a file or URL escapes them, and whatever else looks like one.
func Redact(text string, known []Secret) string {
	text = mask(text, known)
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mask(line, inText("", line)))
	}
	return out.String()
}

func mask(text string, secrets []Secret) string {
	var forms []string
	for _, secret := range secrets {
		quoted := strconv.Quote(secret.Value)
		encoded, _ := json.Marshal(secret.Value)
		forms = append(forms, secret.Value, quoted[1:len(quoted)-1], string(encoded[1:len(encoded)-1]), url.QueryEscape(secret.Value))
	}
	// The longest goes first, so that a secret inside another leaves no part of it.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	for _, form := range forms {
		if form != "" {
			text = strings.ReplaceAll(text, form, Mask)
		}
	}
	return text
}

// Masked returns d with its literal secrets masked.
func Masked(d Definition) Definition {
	secrets := Secrets(d)
	return Map(d, func(text string) string { return mask(text, secrets) })
}
