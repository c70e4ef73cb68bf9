package processxml

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// NormalizeScript gives a script LF line ends and no trailing white space, on any line or at the end.
// A script that is not blank ends in one LF.
func NormalizeScript(code string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimRight(unixLines(code), " \t\n")) {
		out.WriteString(strings.TrimRight(line, " \t\n"))
		out.WriteByte('\n')
	}
	return out.String()
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// SameScript reports whether publishing local would leave the server's script as it is. It ignores
// line ends and trailing white space, and lets a "?" on the server stand for a local character
// outside ISO-8859-1 or Windows-1252, which is what Studio and many databases make of one.
func SameScript(server, local string) bool {
	if server == local {
		return true
	}
	server, local = NormalizeScript(server), NormalizeScript(local)
	// An emoji is two UTF-16 units, so it comes back as one mark or as two.
	return sameText(server, local, "?") || sameText(server, local, "??")
}

func sameText(server, local, astralMark string) bool {
	for local != "" {
		r, size := utf8.DecodeRuneInString(local)
		mark := "?"
		if r > 0xFFFF {
			mark = astralMark
		}
		rest, ok := strings.CutPrefix(server, local[:size])
		if !ok && (r > unicode.MaxLatin1 || !servertext.Storable(r)) {
			rest, ok = strings.CutPrefix(server, mark)
		}
		if !ok {
			return false
		}
		server, local = rest, local[size:]
	}
	return server == ""
}

// IsTranslation reports whether the event with this id holds a process's texts in one language, as Java properties, and no script.
func IsTranslation(id string) bool {
	return id == "POR_LITERALS" || id == "ENG_LITERALS" || id == "ESP_LITERALS"
}

// KnownEvent reports whether the engine calls a script with this id by itself. Other ids are
// allowed, and hold functions that the events share.
func KnownEvent(id string) bool {
	switch id {
	case "beforeTaskSave", "afterTaskSave", "beforeTaskComplete", "afterTaskComplete",
		"beforeTaskCreate", "afterTaskCreate",
		"beforeStateEntry", "afterStateEntry", "beforeStateLeave", "afterStateLeave",
		"afterProcessCreate", "afterProcessFinish", "subProcessCreated",
		"beforeCancelProcess", "afterCancelProcess",
		"validateAvailableStates", "calculateAgreement", "onNotify", "beforeSendData",
		"afterReleaseVersion", "checkComplementsPermission":
		return true
	}
	sequence, ok := strings.CutPrefix(id, "servicetask")
	return ok && sequence != "" && strings.Trim(sequence, "0123456789") == ""
}
