package fluig

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Time is an instant in any of Fluig's formats: an offset with or without a
// colon, or epoch milliseconds. It encodes as RFC 3339, or null when zero.
type Time struct{ time.Time }

// UnmarshalText reads any of those formats. Empty text, "-" and 0 are the zero time.
func (t *Time) UnmarshalText(text []byte) error {
	s := string(text)
	if s == "" || s == "-" || s == "0" || s == "null" {
		*t = Time{}
		return nil
	}
	if millis, err := strconv.ParseInt(s, 10, 64); err == nil {
		t.Time = time.UnixMilli(millis).UTC()
		return nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05.999-0700", time.RFC3339} {
		if parsed, err := time.Parse(layout, s); err == nil {
			t.Time = parsed
			return nil
		}
	}
	return fmt.Errorf("%q is not a date", s)
}

// UnmarshalJSON reads a string, a number or null.
func (t *Time) UnmarshalJSON(data []byte) error {
	return t.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

// MarshalJSON writes RFC 3339, or null for the zero time.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.Time.MarshalJSON()
}

// Int is a whole number that Fluig sends as a JSON number, a string or null.
type Int int

// UnmarshalJSON reads any of the three. Null and an empty string are 0.
func (n *Int) UnmarshalJSON(data []byte) error {
	s := strings.Trim(string(data), `"`)
	if s == "" || s == "null" {
		return nil
	}
	parsed, err := strconv.Atoi(s)
	if err != nil {
		return fmt.Errorf("%s is not a whole number", data)
	}
	*n = Int(parsed)
	return nil
}

// Text is a value that Fluig sends as a string, a number, a boolean or null.
type Text string

// UnmarshalJSON keeps a number or boolean as written; null is empty.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"', 'n', '{', '[':
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(data)
	return nil
}
