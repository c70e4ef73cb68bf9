package ged

import (
	"mime"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const (
	// maxNameBytes leaves room, within the 255 of common file systems, for an id and a temporary suffix.
	maxNameBytes      = 200
	maxExtensionBytes = 20
)

// SafeName turns a name that came from a server into one path element that is
// valid on Windows, macOS and Linux. Separators, control characters and what
// Windows forbids become "_"; device names such as CON, and ".git", get a "_"
// in front; long names are cut before their extension. The result is the same
// on every system, and a safe name is returned unchanged.
//
// Different names can give the same result: see [DistinctName].
func SafeName(name string) string {
	name = strings.Map(func(r rune) rune {
		// Format characters can make "fdp.exe" read as "exe.pdf".
		if strings.ContainsRune(`<>:"/\|?*`, r) || unicode.In(r, unicode.Cc, unicode.Cf) || r == utf8.RuneError {
			return '_'
		}
		return r
	}, name)
	name = shorten(trimName(norm.NFC.String(name)))
	if name == "" || isReserved(name) {
		name = shorten("_" + name)
	}
	return name
}

// LocalName is the name to save a document under: its [SafeName], with the extension of the stored
// file when the name does not already end in it. "Contract 12.056" becomes "Contract 12.056.pdf".
func (d Document) LocalName() string {
	name, extension := SafeName(d.Name), path.Ext(d.FileName)
	if d.Kind != KindFile || !fileExtension().MatchString(extension) || strings.HasSuffix(strings.ToLower(name), strings.ToLower(extension)) {
		return name
	}
	return SafeName(name + extension)
}

var (
	fileExtension = lazy.Regexp(`^\.[0-9]?[A-Za-z][A-Za-z0-9]{0,9}$`)
	// Fluig may leave the name unquoted, spaces and all, which package mime refuses.
	dispositionName = lazy.Regexp(`(?i)filename\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))`)
)

// fileNameIn returns the name in a Content-Disposition header.
func fileNameIn(disposition string) string {
	if _, parameters, err := mime.ParseMediaType(disposition); err == nil {
		return parameters["filename"]
	}
	if match := dispositionName().FindStringSubmatch(disposition); match != nil {
		return strings.TrimSpace(match[1] + match[2])
	}
	return ""
}

// DistinctName is the safe name of a document if that is not taken, and otherwise
// has its id before the extension, as in "terms (22).pdf".
func DistinctName(name string, id int, taken func(string) bool) string {
	name = SafeName(name)
	for taken(name) {
		stem, extension := splitExtension(name)
		name = stem + " (" + strconv.Itoa(id) + ")" + extension
	}
	return name
}

// trimName drops what Windows would drop, so that two names cannot mean one file.
func trimName(name string) string {
	return strings.TrimRight(strings.TrimLeft(name, " "), ". ")
}

func splitExtension(name string) (stem, extension string) {
	extension = path.Ext(name)
	if extension == name || len(extension) > maxExtensionBytes {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), extension
}

func shorten(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	stem, extension := splitExtension(name)
	return trimName(strings.ToValidUTF8(stem[:maxNameBytes-len(extension)], "") + extension)
}

func isReserved(name string) bool {
	name = strings.ToUpper(name)
	if name == ".GIT" || name == "GIT~1" {
		return true
	}
	device, _, _ := strings.Cut(name, ".")
	switch device = strings.TrimRight(device, " "); device {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	if !strings.HasPrefix(device, "COM") && !strings.HasPrefix(device, "LPT") {
		return false
	}
	port := device[3:]
	return utf8.RuneCountInString(port) == 1 && strings.Contains("0123456789¹²³", port)
}
