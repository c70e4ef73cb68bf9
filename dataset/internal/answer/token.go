package answer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Each scan function checks the JSON that starts at b[i] and returns the index
// after it, or one of these.
const (
	short     = -1 // b ends too early to tell
	malformed = -2
)

func skipSpace(b []byte, i int) int {
	for i < len(b) && (b[i] == ' ' || b[i] == '\n' || b[i] == '\r' || b[i] == '\t') {
		i++
	}
	return i
}

func scanValue(b []byte, i int) int {
	if i >= len(b) {
		return short
	}
	switch b[i] {
	case '"':
		return scanString(b, i)
	case 'n':
		return scanWord(b, i, "null")
	case 't':
		return scanWord(b, i, "true")
	case 'f':
		return scanWord(b, i, "false")
	case '{', '[':
		return scanNested(b, i)
	}
	return scanNumber(b, i)
}

// stops marks, in the lowest byte that has one, a quote, a backslash, a control
// code or a byte outside ASCII. Marks in higher bytes may be false.
func stops(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ') | word) & highs
}

func scanString(b []byte, i int) int {
	for i++; i >= 0; {
		for i+8 <= len(b) {
			if found := stops(binary.LittleEndian.Uint64(b[i : i+8])); found != 0 {
				i += bits.TrailingZeros64(found) >> 3
				break
			}
			i += 8
		}
		switch {
		case i >= len(b):
			return short
		case b[i] == '"':
			return i + 1
		case b[i] == '\\':
			i = scanEscape(b, i)
		case b[i] < ' ':
			return malformed
		case b[i] >= 0xC2 && b[i] <= 0xDF && i+1 < len(b) && b[i+1]&0xC0 == 0x80:
			i += 2 // an accented letter
		default:
			i = scanRune(b, i)
		}
	}
	return i
}

func scanRune(b []byte, i int) int {
	if !utf8.FullRune(b[i:]) {
		return short
	}
	r, size := utf8.DecodeRune(b[i:])
	if r == utf8.RuneError && size == 1 {
		return malformed
	}
	return i + size
}

// scanEscape accepts half a surrogate pair, which Java writes when a text was cut between the halves.
func scanEscape(b []byte, i int) int {
	if i+1 >= len(b) {
		return short
	}
	switch b[i+1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		if i+6 > len(b) {
			return short
		}
		for _, c := range b[i+2 : i+6] {
			if !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
				return malformed
			}
		}
		return i + 6
	}
	return malformed
}

func scanWord(b []byte, i int, word string) int {
	switch end := i + len(word); {
	case end > len(b):
		return short
	case string(b[i:end]) == word:
		return end
	}
	return malformed
}

func scanNumber(b []byte, i int) int {
	if b[i] == '-' {
		i++
	}
	if i+1 < len(b) && b[i] == '0' {
		i++
	} else if i = scanDigits(b, i); i < 0 {
		return i
	}
	if b[i] == '.' {
		if i = scanDigits(b, i+1); i < 0 {
			return i
		}
	}
	if b[i] != 'e' && b[i] != 'E' {
		return i
	}
	if i++; i < len(b) && (b[i] == '+' || b[i] == '-') {
		i++
	}
	return scanDigits(b, i)
}

// scanDigits wants one digit or more, and a byte after them.
func scanDigits(b []byte, start int) int {
	i := start
	for i < len(b) && isDigit(b[i]) {
		i++
	}
	switch {
	case i >= len(b):
		return short
	case i == start:
		return malformed
	}
	return i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// scanNested leaves objects and arrays, which cells seldom hold, to jsontext.
func scanNested(b []byte, i int) int {
	dec := jsontext.NewDecoder(bytes.NewBuffer(b[i:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := dec.ReadValue()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return short
	case err != nil || !utf8.Valid(value):
		return malformed
	}
	return i + len(value)
}

// scanName scans a member's name and colon, and returns the name still quoted.
func scanName(b []byte, i int) (name []byte, end int) {
	if i = skipSpace(b, i); i >= len(b) {
		return nil, short
	}
	if b[i] != '"' {
		return nil, malformed
	}
	if end = scanString(b, i); end < 0 {
		return nil, end
	}
	name = b[i:end]
	switch end = skipSpace(b, end); {
	case end >= len(b):
		return nil, short
	case b[end] != ':':
		return nil, malformed
	}
	return name, end + 1
}

// scanSeparator scans up to the next item of an object or array, or past its closing bracket.
func scanSeparator(b []byte, i int, closing byte, first bool) (end int, more bool) {
	switch i = skipSpace(b, i); {
	case i >= len(b):
		return short, false
	case b[i] == closing:
		return i + 1, false
	case first:
		return i, true
	case b[i] == ',':
		return i + 1, true
	}
	return malformed, false
}

func unquote(quoted []byte) string {
	text, _ := jsontext.AppendUnquote(nil, quoted) // half a surrogate pair becomes U+FFFD
	return string(text)
}
