package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/itchyny/gojq"

	"github.com/go-fluig/go-fluig/fluig"
)

func compileJQ(expr string) (*gojq.Code, error) {
	query, err := gojq.Parse(expr)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "bad --jq expression: %w", err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "bad --jq expression: %w", err)
	}
	return code, nil
}

func writeJQ(w io.Writer, result any, opts Options) error {
	code, err := compileJQ(opts.JQ)
	if err != nil {
		return err
	}
	input, err := jqInput(result)
	if err != nil {
		return err
	}
	out := batch{w: w}
	values := code.Run(input)
	for value, ok := values.Next(); ok; value, ok = values.Next() {
		if halt, ok := value.(*gojq.HaltError); ok && halt.Value() == nil && halt.ExitCode() == 0 {
			break
		}
		if err := errors.Join(out.appendJQ(value, opts), out.endRow()); err != nil {
			out.Abort()
			return err
		}
	}
	return out.Close()
}

func (b *batch) appendJQ(value any, opts Options) error {
	switch value := value.(type) {
	case error:
		return fluig.Errorf(fluig.ErrInvalid, "--jq: %w", value)
	case string:
		b.buf = append(append(b.buf, value...), '\n')
		return nil
	}
	doc, err := gojq.Marshal(value)
	if err != nil {
		return err
	}
	buf := bytes.NewBuffer(b.buf)
	err = writeJSON(buf, doc, opts.Terminal && opts.Format != JSONL)
	b.buf = buf.Bytes()
	return err
}

// jqInput returns the JSON form of result as plain values with exact numbers.
func jqInput(result any) (any, error) {
	var doc bytes.Buffer
	if err := Write(&doc, result, Options{Format: JSON}); err != nil {
		return nil, err
	}
	dec := json.NewDecoder(&doc)
	dec.UseNumber()
	var input any
	err := dec.Decode(&input)
	return input, err
}
