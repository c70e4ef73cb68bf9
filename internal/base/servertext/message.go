// Package servertext knows what a Fluig server does to the text that it
// stores, and makes the messages that it sends fit to show.
package servertext

import (
	"html"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const maxMessageLength = 1000

var (
	stackFrames = lazy.Regexp(`(?s)(\s+at [\w$.<>/]+\([^)]*\)|\n\s*at [\w$]+\.|\s+Caused by:).*`)
	lineBreak   = lazy.Regexp(`(?i)<br\s*/?>`)
	markup      = lazy.Regexp(`(?is)<(script|style)\b.*?</(script|style)>|</?(a|b|i|p|u|br|hr|em|li|ul|ol|div|span|font|strong|h[1-6]|pre|table|tr|td)\b[^<>]*>`)
)

// Clean makes a server's message fit to show: one line of bounded
// length, without HTML tags or a stack trace.
func Clean(text string) string {
	if text == "" {
		return ""
	}
	var joined strings.Builder
	for _, line := range lineBreak().Split(stackFrames().ReplaceAllString(text, ""), -1) {
		if line = strings.TrimSpace(html.UnescapeString(markup().ReplaceAllString(line, " "))); line == "" {
			continue
		}
		if done := joined.String(); done != "" && !strings.ContainsAny(done[len(done)-1:], ".,:;!?") {
			joined.WriteByte(';')
		}
		joined.WriteString(" " + line)
	}
	return Shorten(joined.String(), maxMessageLength)
}

// Shorten returns text on one line of at most limit characters.
func Shorten(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
