package answer

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	windowSize = 256 << 10
	// maxValue bounds the memory that one row, or one endless string, can take.
	maxValue = 256 << 20
)

// ErrMalformed means that the answer is not the JSON of a dataset.
var ErrMalformed = errors.New("not the JSON of a dataset")

// window is the part of a stream that has been read and not yet consumed.
type window struct {
	r        io.Reader
	buf      []byte
	pos      int
	consumed int64 // bytes dropped before buf
	err      error // how r ended
}

// scan applies f at the current position, reading on for as long as f finds
// the window short. It returns the bytes that f passed, valid until the next call.
func (w *window) scan(f func(b []byte, i int) int) ([]byte, error) {
	for {
		switch end := f(w.buf, w.pos); end {
		case malformed:
			return nil, w.malformed()
		case short:
			if err := w.fill(); errors.Is(err, io.EOF) {
				return nil, io.ErrUnexpectedEOF
			} else if err != nil {
				return nil, err
			}
		default:
			passed := w.buf[w.pos:end]
			w.pos = end
			return passed, nil
		}
	}
}

func (w *window) malformed() error {
	return fmt.Errorf("%w (at or after byte %d)", ErrMalformed, w.consumed+int64(w.pos))
}

func (w *window) fill() error {
	if w.err != nil {
		return w.err
	}
	pending := len(w.buf) - w.pos
	if pending > maxValue {
		return fmt.Errorf("%w: one row is over %d MiB", ErrMalformed, maxValue>>20)
	}
	w.consumed += int64(w.pos)
	w.buf, w.pos = append(w.buf[:0], w.buf[w.pos:]...), 0

	// A large value is scanned again only once it has doubled, which keeps the work linear.
	want := pending + 1
	if pending > windowSize/4 {
		want = 2 * pending
	}
	w.buf = slices.Grow(w.buf, max(want, windowSize)-pending)
	for len(w.buf) < want && w.err == nil {
		var n int
		n, w.err = w.r.Read(w.buf[len(w.buf):cap(w.buf)])
		w.buf = w.buf[:len(w.buf)+n]
	}
	if len(w.buf) == pending {
		return w.err
	}
	return nil
}

// peek returns the next byte that is not white space, or [io.EOF].
func (w *window) peek() (byte, error) {
	for {
		if w.pos = skipSpace(w.buf, w.pos); w.pos < len(w.buf) {
			return w.buf[w.pos], nil
		}
		if err := w.fill(); err != nil {
			return 0, err
		}
	}
}

// enter consumes the opening bracket if it comes next.
func (w *window) enter(opening byte) bool {
	c, _ := w.peek() // a failure to read comes back on the next call
	if c == opening {
		w.pos++
	}
	return c == opening
}

// more reports whether the object or array has another item.
func (w *window) more(closing byte, first bool) (more bool, err error) {
	_, err = w.scan(func(b []byte, i int) (end int) {
		end, more = scanSeparator(b, i, closing, first)
		return end
	})
	return more, err
}

func (w *window) name() (string, error) {
	var quoted []byte
	_, err := w.scan(func(b []byte, i int) (end int) {
		quoted, end = scanName(b, i)
		return end
	})
	return unquote(quoted), err
}

func (w *window) value() ([]byte, error) {
	_, _ = w.peek() // a failure to read comes back from scan
	return w.scan(scanValue)
}

// end checks that only white space is left, and that the stream ended properly.
func (w *window) end() error {
	switch _, err := w.peek(); {
	case err == nil:
		return w.malformed()
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}
