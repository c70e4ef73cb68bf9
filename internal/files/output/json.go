package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Marshal encodes v on one line, and leaves <, > and & as they are.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, fmt.Errorf("encode the result: %w", err)
	}
	return bytes.TrimSpace(buf.Bytes()), nil
}

func writeJSON(w io.Writer, doc []byte, indent bool) error {
	if indent {
		var buf bytes.Buffer
		if err := json.Indent(&buf, doc, "", "  "); err != nil {
			return err
		}
		doc = buf.Bytes()
	}
	_, err := w.Write(append(doc, '\n'))
	return err
}

// memberNames holds each column's name, quoted and followed by its colon.
type memberNames [][]byte

func newMemberNames(columns []string) memberNames {
	names := make(memberNames, len(columns))
	for i, name := range columns {
		names[i] = append(Text(name), ':')
	}
	return names
}

func (names memberNames) appendObject(dst []byte, row []jsontext.Value) []byte {
	dst = append(dst, '{')
	for i, name := range names {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendJSON(append(dst, name...), cellAt(row, i))
	}
	return append(dst, '}')
}

// linesWriter prints an object a line.
type linesWriter struct {
	batch
	names memberNames
}

func newLinesWriter(w io.Writer, columns []string) *linesWriter {
	return &linesWriter{batch: batch{w: w}, names: newMemberNames(columns)}
}

func (l *linesWriter) WriteRow(row []jsontext.Value) error {
	l.buf = append(l.names.appendObject(l.buf, row), '\n')
	return l.endRow()
}

// jsonWriter prints one object, which only Close makes valid JSON.
type jsonWriter struct {
	batch
	names   memberNames
	total   int
	summary func() map[string]any
}

func newJSONWriter(w io.Writer, columns []string, summary func() map[string]any) *jsonWriter {
	j := &jsonWriter{batch: batch{w: w}, names: newMemberNames(columns), summary: summary}
	j.buf = append(j.buf, `{"columns":[`...)
	for i, name := range columns {
		if i > 0 {
			j.buf = append(j.buf, ',')
		}
		j.buf = append(j.buf, Text(name)...)
	}
	j.buf = append(j.buf, `],"values":[`...)
	return j
}

func (j *jsonWriter) WriteRow(row []jsontext.Value) error {
	if j.total > 0 {
		j.buf = append(j.buf, ',')
	}
	j.total++
	j.buf = j.names.appendObject(append(j.buf, '\n'), row)
	return j.endRow()
}

func (j *jsonWriter) Close() error {
	if j.total > 0 {
		j.buf = append(j.buf, '\n')
	}
	j.buf = append(j.buf, ']')
	extra := map[string]any{"total": j.total}
	if j.summary != nil {
		maps.Copy(extra, j.summary())
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		value, err := Marshal(extra[name])
		if err != nil {
			return err
		}
		j.buf = fmt.Appendf(j.buf, ",%s:%s", Text(name), value)
	}
	j.buf = append(j.buf, "}\n"...)
	return j.flush()
}
