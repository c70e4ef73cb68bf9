// Package textfile turns the bytes of a user's file into text.
package textfile

import (
	"bytes"
	"cmp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/go-fluig/go-fluig/fluig"
)

// Decode reads data as UTF-8, as what its byte order mark says, or as the named
// encoding. file names it in errors.
func Decode(file string, data []byte, encodingName string) (string, error) {
	named, err := htmlindex.Get(cmp.Or(encodingName, "utf-8"))
	if err != nil {
		return "", fluig.Errorf(fluig.ErrInvalid, "unknown encoding %q", encodingName).WithHint("use a name such as windows-1252 or utf-16le")
	}
	if named == unicode.UTF8 {
		named = encoding.Nop // its decoder would hide bad bytes from the validator
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(named.NewDecoder()), encoding.UTF8Validator), data)
	valid, _, binary := bytes.Cut(text, []byte{0})
	if err != nil || binary {
		return "", fluig.Errorf(fluig.ErrInvalid, "%s, line %d: not valid %s text", file, 1+bytes.Count(valid, []byte("\n")), cmp.Or(encodingName, "UTF-8")).
			WithHint("save it as UTF-8, or name its encoding, as in --encoding windows-1252")
	}
	return string(text), nil
}
