package answer

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const spoolMemory = 4 << 20

// spool holds bytes for one later reading: in memory while they are few, then
// in a private temporary file.
type spool struct {
	buf  []byte
	file *os.File
}

func (s *spool) write(p []byte) error {
	if s.buf = append(s.buf, p...); len(s.buf) < spoolMemory {
		return nil
	}
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "fluig-rows-"); err == nil {
			_ = os.Remove(s.file.Name()) // Windows refuses while it is open; close tries again
		}
	}
	if err == nil {
		_, err = s.file.Write(s.buf)
	}
	if err != nil {
		return fmt.Errorf("hold the rows until their columns arrive: %w", err)
	}
	s.buf = s.buf[:0]
	return nil
}

func (s *spool) reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.buf)
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, 1<<62), bytes.NewReader(s.buf))
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
