// Package output prints results as a table, JSON, JSON Lines, CSV or XLSX.
//
// Text from a server stays text: it reaches no terminal as control codes and
// no spreadsheet as a formula.
package output

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
)

// Format names a way to print a result.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
	XLSX  Format = "xlsx"
)

// ParseFormat reads a format's name in any letter case.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(strings.TrimSpace(name))); f {
	case Table, JSON, JSONL, CSV, XLSX:
		return f, nil
	}
	return "", fluig.Errorf(fluig.ErrInvalid, "unknown format %q: use table, json, jsonl, csv or xlsx", name)
}

// Options says how to print. The zero value prints JSON.
type Options struct {
	Format    Format   // empty means Table on a terminal and JSON elsewhere
	JQ        string   // filter for the JSON form of the result
	Delimiter rune     // CSV separator; 0 means a comma
	BOM       bool     // start CSV with a byte order mark, by which Excel knows UTF-8
	Terminal  bool     // the destination is a terminal
	Width     int      // columns that a table may take; 0 means no limit
	Columns   []string // members, or dotted paths, that a table shows
	List      string   // member of the result that holds its rows
}

// Validate refuses options that [Write] could not honour.
func (o Options) Validate() error {
	format, err := o.format()
	switch d := o.Delimiter; {
	case err != nil:
		return err
	case format == XLSX && o.Terminal:
		return fluig.Errorf(fluig.ErrInvalid, "XLSX cannot be shown on a terminal: add --out FILE.xlsx")
	case d != 0 && !canDelimit(d):
		return fluig.Errorf(fluig.ErrInvalid, "%q cannot separate CSV cells: use a comma, a semicolon, a tab or a bar", d)
	case o.JQ == "":
		return nil
	case format == CSV || format == XLSX:
		return fluig.Errorf(fluig.ErrInvalid, "--jq prints JSON or text, not %s: drop one of --jq and --format", format)
	}
	_, err = compileJQ(o.JQ)
	return err
}

func canDelimit(r rune) bool {
	return r == '\t' || unicode.IsPrint(r) && r != utf8.RuneError && r != '"' && r != '\'' &&
		!unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func (o Options) format() (Format, error) {
	switch {
	case o.Format != "":
		return ParseFormat(string(o.Format))
	case o.Terminal:
		return Table, nil
	}
	return JSON, nil
}

// prepare validates o and settles its format.
func (o Options) prepare(w io.Writer) (io.Writer, Options, error) {
	if err := o.Validate(); err != nil {
		return nil, o, err
	}
	o.Format, _ = o.format()
	if o.Terminal {
		w = cleanWriter{w}
	}
	return w, o, nil
}

// Flattener is a result whose JSON form makes poor rows. The other formats print what Flat returns.
type Flattener interface{ Flat() any }

// Write prints result.
//
// A [*Rows] is printed as it streams. Any other result is marshalled with
// encoding/json: JSON prints it whole, and the other formats print the items of
// its member named by List, or its own when it is an array, or else the result
// as a single record.
func Write(w io.Writer, result any, opts Options) error {
	w, opts, err := opts.prepare(w)
	if err != nil {
		return err
	}
	if opts.JQ != "" {
		return writeJQ(w, result, opts)
	}
	if nested, ok := result.(Flattener); ok && opts.Format != JSON {
		result = nested.Flat()
	}
	if rows, ok := result.(*Rows); ok {
		return rows.write(w, opts)
	}
	doc, err := Marshal(result)
	if err != nil {
		return err
	}
	if opts.Format == JSON {
		return writeJSON(w, doc, true)
	}
	return writeDocument(w, doc, opts)
}
