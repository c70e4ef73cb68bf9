package servertext

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Storable reports whether r survives in a stored script. On SQL Server,
// Fluig keeps scripts as Windows-1252 and turns anything else into "?" for good.
func Storable(r rune) bool {
	_, ok := charmap.Windows1252.EncodeRune(r)
	return ok
}

// StorageWarning describes the characters of script that the server may turn
// into "?". It is empty when there are none.
func StorageWarning(script string) string {
	count, first := 0, ""
	for offset, r := range script {
		if Storable(r) {
			continue
		}
		if count++; count == 1 {
			first = fmt.Sprintf("%#U on line %d", r, 1+strings.Count(script[:offset], "\n"))
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(`the server may store %d character(s) as "?", starting with %s; inside strings, write them as \uXXXX`, count, first)
}

// StoredAs reports whether stored is what a server keeps of sent: the same
// text, apart from characters that became "?".
func StoredAs(sent, stored string) bool {
	// A character outside the basic plane is two units in Java, and may leave one mark or two.
	return stored == sent || stored == withMarks(sent, "?") || stored == withMarks(sent, "??")
}

func withMarks(text, wideMark string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case Storable(r):
			out.WriteRune(r)
		case r > 0xFFFF:
			out.WriteString(wideMark)
		default:
			out.WriteByte('?')
		}
	}
	return out.String()
}
