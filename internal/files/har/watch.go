package har

import (
	"context"
	"net/http"
)

type recorderKey struct{}

// Watch returns a context whose requests r records, on a [Watchable] transport.
func (r *Recorder) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, recorderKey{}, r)
}

// Watchable lets one call on a shared client be recorded.
func Watchable(next http.RoundTripper) http.RoundTripper { return watchable{next} }

type watchable struct{ next http.RoundTripper }

func (w watchable) RoundTrip(req *http.Request) (*http.Response, error) {
	if r, ok := req.Context().Value(recorderKey{}).(*Recorder); ok {
		return r.Wrap(w.next).RoundTrip(req)
	}
	return w.next.RoundTrip(req)
}
