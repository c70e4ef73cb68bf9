package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	pageSize      = 100
	maxResultSize = 128 << 20
)

// result is the JSON that the command would print.
type result struct {
	op   *op.Op
	json []byte
	// rows are the items of its list, which stands at json[start:end]. They are nil if it has no list.
	rows       [][]byte
	start, end int
	text       string   // the result as a person reads it, if it has such a form
	prose      op.Prose // for the operation's own formats
}

func (r *result) size() int {
	if r == nil {
		return 0
	}
	return len(r.json) + len(r.text)
}

type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxResultSize {
		return 0, fluig.Errorf(fluig.ErrInvalid, "the result has more than %d MiB, which is too much for the console", maxResultSize>>20).
			WithHint("narrow it, or copy the command and send its output to a file")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// keep reads a result to its end. browserFolder, if the call has one, is cut from the paths of its files.
func keep(o *op.Op, value any, browserFolder *sandbox.Dir) (*result, error) {
	var buffer boundedBuffer
	if err := output.Write(&buffer, value, output.Options{Format: output.JSON, List: o.List}); err != nil {
		return nil, err
	}
	r := &result{op: o, json: buffer.data}
	if browserFolder != nil {
		if prefix := bytes.Trim(output.Text(browserFolder.Root()+string(filepath.Separator)), `"`); bytes.Contains(r.json, prefix) {
			r.json = bytes.ReplaceAll(r.json, prefix, nil)
		}
	}
	if extended, ok := value.(op.Extended); ok {
		value = extended.Result
	}
	switch value := value.(type) {
	case op.Text:
		r.text = value.Text
	case op.Prose:
		r.prose, r.text = value, value.Prose("text")
	}
	if !utf8.ValidString(r.text) {
		r.text = ""
	}
	return r, r.findRows()
}

func (r *result) findRows() error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(r.json), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if decoder.PeekKind() == '{' {
		_, _ = decoder.ReadToken() // it was just peeked at
		for decoder.PeekKind() == '"' {
			name, err := decoder.ReadToken()
			if err == nil && name.String() == r.op.List {
				break
			}
			if err = cmp.Or(err, decoder.SkipValue()); err != nil {
				return err
			}
		}
	}
	if decoder.PeekKind() != '[' {
		return nil
	}
	_, err := decoder.ReadToken()
	r.start, r.rows = int(decoder.InputOffset())-1, [][]byte{}
	for err == nil && decoder.PeekKind() != ']' {
		var row jsontext.Value
		row, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		r.rows = append(r.rows, r.json[end-len(row):end])
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	r.end = int(decoder.InputOffset())
	return err
}

// resultPage is a result with one page of its list.
type resultPage struct {
	Result  json.RawMessage   `json:"result"`
	Text    string            `json:"text,omitempty"`
	Formats []string          `json:"formats"` // in which it can be downloaded
	Rows    []json.RawMessage `json:"rows"`    // the same items, fit for a table; null without a list
	Offset  int               `json:"offset"`
	Size    int               `json:"size"`
	Matched int               `json:"matched"`
	Total   int               `json:"total"`
}

func (r *result) page(offset int, find string) *resultPage {
	if r == nil {
		return nil
	}
	p := &resultPage{Result: r.json, Text: r.text, Formats: r.formats(), Size: pageSize}
	if r.rows == nil {
		return p
	}
	rows := r.matching(find)
	p.Offset, p.Matched, p.Total = min(max(offset, 0), len(rows)), len(rows), len(r.rows)
	rows = rows[p.Offset:min(p.Offset+pageSize, len(rows))]
	p.Result, p.Rows = r.withRows(rows), []json.RawMessage{}
	for _, row := range rows {
		p.Rows = append(p.Rows, spreadCard(row))
	}
	return p
}

func (r *result) withRows(rows [][]byte) []byte {
	return bytes.Join([][]byte{r.json[:r.start], []byte("["), bytes.Join(rows, []byte(",")), []byte("]"), r.json[r.end:]}, nil)
}

// matching returns the rows with a value that holds text, whatever its letter case and accents.
func (r *result) matching(text string) (rows [][]byte) {
	if text = spelling.Fold(strings.TrimSpace(text)); text == "" {
		return r.rows
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(nil))
	for _, row := range r.rows {
		decoder.Reset(bytes.NewBuffer(row), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
			around, position := decoder.StackIndex(decoder.StackDepth())
			isValue := (token.Kind() == '"' || token.Kind() == '0') && (around != '{' || position%2 == 0)
			if isValue && strings.Contains(spelling.Fold(token.String()), text) {
				rows = append(rows, row)
				break
			}
		}
	}
	return rows
}

// spreadCard gives each field of a card a column, as the command's table does. Any other row stays as it is.
func spreadCard(row []byte) []byte {
	var card struct {
		ID     int    `json:"cardId,omitempty"`
		Table  string `json:"tableId,omitempty"`
		Row    int    `json:"rowId,omitempty"`
		Values []struct {
			Field string `json:"fieldId"`
			Value string `json:"value"`
		} `json:"values,omitempty"`
	}
	if !bytes.Contains(row, []byte(`"fieldId"`)) || json.Unmarshal(row, &card) != nil || len(card.Values) == 0 {
		return row
	}
	fields := map[string]any{}
	for _, cell := range card.Values {
		fields[cell.Field] = cell.Value
	}
	card.Values = nil
	spread, _ := op.Extended{Result: card, Members: fields}.MarshalJSON() // it holds only text and numbers
	return spread
}

func (r *result) formats() (formats []string) {
	if r.rows != nil {
		formats = []string{string(output.CSV), string(output.XLSX)}
	}
	if r.prose != nil {
		formats = append(formats, r.op.Formats...)
	} else if r.text != "" {
		formats = append(formats, "text")
	}
	return append(formats, string(output.JSON))
}

// export writes the whole result in one of its [result.formats].
func (r *result) export(w io.Writer, format string) (err error) {
	switch f := output.Format(format); {
	case f == output.JSON:
		_, err = w.Write(r.json)
	case f == output.CSV || f == output.XLSX:
		rows := make([][]byte, len(r.rows))
		for i, row := range r.rows {
			rows[i] = spreadCard(row)
		}
		err = output.Write(w, json.RawMessage(r.withRows(rows)), output.Options{Format: f, List: r.op.List, Columns: r.op.Columns, BOM: f == output.CSV})
	case r.prose != nil:
		_, err = io.WriteString(w, r.prose.Prose(format))
	default:
		_, err = io.WriteString(w, r.text)
	}
	return err
}
