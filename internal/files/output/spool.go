package output

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// Spool keeps lines until they can be printed: a few in memory, and many in a temporary file.
// The zero value is empty. It must be closed.
type Spool struct {
	file    *os.File
	pending []byte
}

// WriteLine adds a line, which must hold no line break.
func (s *Spool) WriteLine(line []byte) (err error) {
	if s.pending = append(append(s.pending, line...), '\n'); len(s.pending) < batchSize {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "fluig-rows-"); err != nil {
			return spoolError(err)
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; Windows refuses, and Close tries again
	}
	if _, err = s.file.Write(s.pending); err != nil {
		return spoolError(err)
	}
	s.pending = s.pending[:0]
	return nil
}

// Lines yields the lines, each valid only until the next.
func (s *Spool) Lines() iter.Seq2[jsontext.Value, error] {
	return func(yield func(jsontext.Value, error) bool) {
		var source io.Reader = bytes.NewReader(s.pending)
		if s.file != nil {
			source = io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), source)
		}
		lines := bufio.NewReaderSize(source, 64<<10)
		for {
			line, err := lines.ReadSlice('\n')
			if errors.Is(err, bufio.ErrBufferFull) {
				start := bytes.Clone(line)
				line, err = lines.ReadBytes('\n')
				line = append(start, line...)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, spoolError(err))
			}
			if err != nil || !yield(line[:len(line)-1], nil) {
				return
			}
		}
	}
}

// Close removes the temporary file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

func spoolError(err error) error {
	return fluig.Errorf(fluig.ErrConfig, "keeping rows in a temporary file: %w", err).WithHint("make room in %s, or set TMPDIR (TMP on Windows)", os.TempDir())
}
