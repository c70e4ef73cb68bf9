package fluigtest

import (
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// storedText is what is left of a script after Fluig's CP-1252 columns.
func storedText(text string) string {
	return strings.Map(func(r rune) rune {
		if _, ok := charmap.Windows1252.EncodeRune(r); !ok {
			return '?'
		}
		return r
	}, text)
}
