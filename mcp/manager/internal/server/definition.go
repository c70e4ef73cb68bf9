// Package server describes an MCP server apart from any client: how it is
// reached, which of its settings are secrets, and what running it involves.
package server

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Definition says how to start or reach a server. It has a Command or a URL.
// Any text may hold references to environment variables, written ${NAME}.
type Definition struct {
	Command string            `json:"command,omitempty" toml:"command,omitempty"`
	Args    []string          `json:"args,omitempty" toml:"args,omitempty"`
	Dir     string            `json:"dir,omitempty" toml:"dir,omitempty"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty"`
	URL     string            `json:"url,omitempty" toml:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty" toml:"headers,omitempty"`
}

// Reference matches ${NAME} and captures the name.
var Reference = lazy.Regexp(`\$\{([A-Za-z_]\w*)\}`)

var settingName = lazy.Regexp(`^\w[\w.-]*$`)

// Ref writes a reference to a variable.
func Ref(name string) string { return "${" + name + "}" }

// RefName returns the variable when text is one reference and nothing else.
func RefName(text string) (string, bool) {
	match := Reference().FindStringSubmatch(text)
	if match == nil || match[0] != text {
		return "", false
	}
	return match[1], true
}

// Transport is "stdio" or "http".
func (d Definition) Transport() string {
	if d.URL != "" {
		return "http"
	}
	return "stdio"
}

// Target is the command line or the URL, for people to read.
func (d Definition) Target() string {
	if d.URL != "" {
		return d.URL
	}
	words := append([]string{d.Command}, d.Args...)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"") {
			words[i] = `"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(word) + `"`
		}
	}
	return strings.Join(words, " ")
}

// Equal reports whether two definitions say the same.
func (d Definition) Equal(other Definition) bool {
	return d.Command == other.Command && d.Dir == other.Dir && d.URL == other.URL &&
		slices.Equal(d.Args, other.Args) && maps.Equal(d.Env, other.Env) && maps.Equal(d.Headers, other.Headers)
}

// Map returns a copy of d with change applied to every text that is set.
func Map(d Definition, change func(string) string) Definition {
	d.Args, d.Env, d.Headers = slices.Clone(d.Args), maps.Clone(d.Env), maps.Clone(d.Headers)
	for _, field := range []*string{&d.Command, &d.Dir, &d.URL} {
		if *field != "" {
			*field = change(*field)
		}
	}
	for i, arg := range d.Args {
		d.Args[i] = change(arg)
	}
	for _, table := range []map[string]string{d.Env, d.Headers} {
		for name, value := range table {
			table[name] = change(value)
		}
	}
	return d
}

// Texts returns every text of d, sorted.
func Texts(d Definition) []string {
	var all []string
	Map(d, func(text string) string { all = append(all, text); return text })
	slices.Sort(all)
	return all
}

// Variables returns the names that d refers to, sorted.
func Variables(d Definition) []string {
	var names []string
	for _, text := range Texts(d) {
		for _, match := range Reference().FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Expand replaces each reference by its value.
func Expand(d Definition, getenv func(string) string) Definition {
	return Map(d, func(text string) string {
		return Reference().ReplaceAllStringFunc(text, func(ref string) string { return getenv(ref[2 : len(ref)-1]) })
	})
}

// Validate refuses a definition that no client could use, or whose real target is hidden.
func Validate(d Definition) error {
	switch {
	case (d.Command == "") == (d.URL == ""):
		return errors.New("a server needs either a command or a URL")
	case d.URL != "" && (len(d.Args) > 0 || len(d.Env) > 0 || d.Dir != ""):
		return errors.New("arguments, variables and a directory belong to a command, not to a URL; use a header")
	case d.Command != "" && len(d.Headers) > 0:
		return errors.New("headers belong to a URL, not to a command; use a variable")
	case strings.Contains(Placeholder().ReplaceAllString(d.Command, ""), "${") || strings.Contains(d.Command, "${client:input:"):
		return errors.New("the command holds a reference, which hides what would run; write its path")
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(d.Env)), slices.Sorted(maps.Keys(d.Headers))) {
		if !settingName().MatchString(name) {
			return errors.New("the name of a variable or header may hold only letters, digits, '_', '.' and '-'")
		}
	}
	for _, text := range Texts(d) {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return errors.New("a value is not UTF-8 text")
		}
		if strings.Contains(Reference().ReplaceAllString(Placeholder().ReplaceAllString(text, ""), ""), "${") {
			return errors.New("a value holds a ${...} that is not a plain reference; write it as ${NAME}")
		}
	}
	for name, value := range d.Headers {
		if strings.ContainsAny(value, "\r\n") {
			return fmt.Errorf("header %s holds a line break", name)
		}
	}
	return validateURL(d.URL)
}

func validateURL(address string) error {
	if address == "" {
		return nil
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("the URL must start with http:// or https:// and spell out its host")
	}
	return nil
}
