package studio

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"unicode/utf16"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Each escape gives ASCII, which means the same in a file of any encoding.

var openHandler = lazy.Regexp(`\son[a-z]+\s*=\s*("[^"]*|'[^']*)$`)

// escaperAt returns the escape for a value that follows the given start of a file.
func escaperAt(file string, before []byte) func(string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".json":
		return escapeScript
	case ".css":
		return escapeStyle
	case ".properties", ".info":
		return escapeProperty
	case ".html", ".htm", ".ftl", ".xml", ".svg":
		before = bytes.ToLower(before)
		inside := func(tag string) bool {
			start := bytes.LastIndex(before, []byte("<"+tag))
			return start > bytes.LastIndex(before, []byte("</"+tag)) && bytes.IndexByte(before[start:], '>') >= 0
		}
		switch {
		case inside("script"):
			return escapeScript
		case inside("style"):
			return escapeStyle
		case openHandler().Match(before):
			return escapeHandler
		}
		return escapeMarkup
	}
	return func(text string) string { return text }
}

func escapeWith(text, special string, escape func(rune) string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range text {
		if r < ' ' || r > '~' || strings.ContainsRune(special, r) || r == '/' && previous == '*' {
			out.WriteString(escape(r))
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

func unicodeEscape(r rune) (text string) {
	for _, unit := range utf16.AppendRune(nil, r) {
		text += fmt.Sprintf(`\u%04x`, unit)
	}
	return text
}

// escapeScript suits any kind of quotes, and JSON too.
func escapeScript(text string) string { return escapeWith(text, "\\\"'`<{", unicodeEscape) }

func escapeProperty(text string) string { return escapeWith(text, `\`, unicodeEscape) }

func escapeMarkup(text string) string {
	return escapeWith(text, `&<>"'{`, func(r rune) string { return fmt.Sprintf("&#%d;", r) })
}

// escapeHandler is for a script in an attribute, such as onclick.
func escapeHandler(text string) string { return escapeMarkup(escapeScript(text)) }

func escapeStyle(text string) string {
	return escapeWith(text, `\"'<;{}`, func(r rune) string { return fmt.Sprintf(`\%x `, r) })
}
