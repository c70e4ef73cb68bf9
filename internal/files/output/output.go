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
	Format Format   // empty means Table on a terminal and JSON elsewhere
	JQ     string   // filter for the JSON form of the result
	JQEach string   // filter for each row
	Chosen []string // the only columns to print, in any format

	Delimiter    rune     // CSV separator; 0 means a comma, or a semicolon with DecimalComma
	BOM          bool     // start CSV with a byte order mark, by which Excel knows UTF-8
	Typed        bool     // in CSV and XLSX, texts that are dates or numbers become such
	KeepText     []string // columns that Typed leaves alone
	DecimalComma bool     // in CSV, with Typed

	Terminal bool     // the destination is a terminal
	Width    int      // columns that a table may take; 0 means no limit
	Columns  []string // members, or dotted paths, that a table shows
	Spare    []string // those of them that a narrow terminal leaves out, in that order
	List     string   // member of the result that holds its rows

	// Note, if set, is told what the reader should know about the output.
	Note func(string)

	ownColumns []string  // those that we named, and not a form or a dataset
	book       *Workbook // with sheet, where XLSX goes
	sheet      string
}

func (o Options) note(text string) {
	if o.Note != nil {
		o.Note(text)
	}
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
	case o.JQ != "" && o.JQEach != "":
		return fluig.Errorf(fluig.ErrInvalid, "give --jq for the whole result or --jq-each for its rows, not both")
	case o.JQ == "" && o.JQEach == "":
		return nil
	case o.JQ != "" && (format == CSV || format == XLSX):
		return fluig.Errorf(fluig.ErrInvalid, "--jq prints JSON or text, not %s: drop one of --jq and --format, or filter the rows with --jq-each", format)
	}
	_, err = o.filter()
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
// A [*Rows] or a [Streamer] is printed as it streams. Any other result is marshalled with
// encoding/json: JSON prints it whole, and the other formats print the items of
// its member named by List, or its own when it is an array, or else the result
// as a single record.
func Write(w io.Writer, result any, opts Options) error {
	hasFormat := opts.Format != "" || opts.Chosen != nil
	w, opts, err := opts.prepare(w)
	rows, isRows := result.(*Rows)
	switch {
	case err != nil:
		return err
	case opts.JQ != "":
		return writeJQ(w, result, opts)
	case opts.JQEach != "":
		return writeEach(w, result, opts, hasFormat)
	case isRows:
		return rows.choose(opts.Chosen).write(w, opts)
	case opts.Format == JSON && opts.Chosen == nil:
		return writeWhole(w, result, opts.List)
	}
	items, record, err := rowsOf(result, opts.List)
	switch {
	case err != nil:
		return err
	case record != nil:
		return writeRecord(w, record, opts)
	}
	return items.write(w, opts)
}

func writeWhole(w io.Writer, result any, name string) error {
	if stream := streamOf(result); stream != nil {
		return stream.list(result, false).writeJSON(w, name)
	}
	doc, err := Marshal(result)
	if err != nil {
		return err
	}
	return writeJSON(w, doc, true)
}
