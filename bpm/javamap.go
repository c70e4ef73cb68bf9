package bpm

import (
	"cmp"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// javaMap is a Java map printed as text, keys in any order: {flowError=[no end], ok=false}.
// The server may instead send a plain sentence, such as a login error.
type javaMap string

var (
	okEntry    = lazy.Regexp(`(?:^|[{,"])\s*ok=(true|false)\s*(?:[,}"]|$)`)
	errorEntry = lazy.Regexp(`(?s)\w+Error=\[(.*?)\](?:, \w+=|\s*\})`)
)

func (m javaMap) says(value string) bool {
	for _, match := range okEntry().FindAllStringSubmatch(string(m), -1) {
		if match[1] == value {
			return true
		}
	}
	return false
}

// accepted is true only when the text says ok=true.
func (m javaMap) accepted() bool { return m.says("true") && !m.refused() }

func (m javaMap) refused() bool { return m.says("false") }

// reasons joins the ...Error lists, whose items may hold commas. Without any it is the whole text.
func (m javaMap) reasons() string {
	var reasons []string
	for rest := string(m); ; {
		at := errorEntry().FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		if list := rest[at[2]:at[3]]; list != "" {
			reasons = append(reasons, list)
		}
		rest = rest[at[3]:] // the match ends inside the next key
	}
	return servertext.Clean(cmp.Or(strings.Join(reasons, "; "), strings.TrimSpace(string(m)), "the server gave no reason"))
}
