package fluig

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

var errSilence = errors.New("the server stopped sending")

// watchedBody gives read errors a code, and stops a read when the server stays silent.
type watchedBody struct {
	body    io.ReadCloser
	cancel  context.CancelCauseFunc
	fail    func(error) error
	silence *time.Timer
	err     error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	if b.silence == nil {
		b.silence = time.AfterFunc(silenceLimit, func() { b.cancel(errSilence) })
	}
	b.silence.Reset(silenceLimit)
	n, err := b.body.Read(p)
	b.silence.Stop()
	if b.err = err; err != nil && !errors.Is(err, io.EOF) {
		b.err = b.fail(err)
	}
	return n, b.err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}

// sentBody passes a panic in its stream on to the caller, because net/http reads the stream on another goroutine.
type sentBody struct {
	io.ReadCloser
	caught atomic.Pointer[parallel.Panic]
}

func (b *sentBody) Read(p []byte) (n int, err error) {
	if caught := parallel.Catch(func() { n, err = b.ReadCloser.Read(p) }); caught != nil {
		b.caught.Store(caught)
		return 0, errors.New("reading the content crashed")
	}
	return n, err
}
