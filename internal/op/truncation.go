package op

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Marker starts the notice that follows cut text. No write accepts it.
const Marker = servertext.CutMarker

// Length counts UTF-16 code units, as JavaScript and fluig-mcp do.
func Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// Cut keeps at most limit units of text, and adds the notice if that lost any.
func Cut(text string, limit int) (kept string, cut bool) {
	units := 0
	for offset, r := range text {
		if units+utf16.RuneLen(r) > limit {
			total := units + Length(text[offset:])
			return text[:offset] + fmt.Sprintf("\n\n%s %d of %d characters omitted; do not save this text, get it whole with destino]", Marker, total-units, total), true
		}
		units += utf16.RuneLen(r)
	}
	return text, false
}

// CheckWhole refuses text that was cut, as saving it would lose the rest. name says where it is.
func CheckWhole(name, text string) error {
	if servertext.IndexCut(text) >= 0 {
		return fluig.Errorf(ErrTruncated, "%s holds a truncation notice, so it is not the whole text", name).
			WithHint("read the original again into a file, with destino in a tool call or --out on the command line, and edit that file")
	}
	return nil
}

func checkWholeValue(name string, value any) error {
	var errs []error
	switch value := value.(type) {
	case string:
		return CheckWhole(name, value)
	case []any:
		for _, item := range value {
			errs = append(errs, checkWholeValue(name, item))
		}
	case Args:
		for _, member := range value {
			errs = append(errs, checkWholeValue(name, member))
		}
	}
	return cmp.Or(errs...)
}

// CheckWholeStream is [CheckWhole] for a file. It scans in chunks that overlap by more than a marker.
func CheckWholeStream(name string, r io.Reader) error {
	const overlap = 32
	buffer := make([]byte, 256<<10)
	for kept := 0; ; kept = copy(buffer, buffer[len(buffer)-overlap:]) {
		n, err := io.ReadFull(r, buffer[kept:])
		if err := CheckWhole(name, string(buffer[:kept+n])); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return invalid("%s: %w", name, err)
		}
	}
}
