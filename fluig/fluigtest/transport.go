package fluigtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// Transport serves requests in this process, whatever their host, with no socket.
func (s *Server) Transport() http.RoundTripper { return inProcess{s} }

type inProcess struct{ server *Server }

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	in := r.Clone(r.Context())
	in.Host, in.RequestURI = cmp.Or(r.Host, r.URL.Host), r.URL.RequestURI()
	if in.Body == nil {
		in.Body = http.NoBody
	}
	defer in.Body.Close()
	w := httptest.NewRecorder()
	dropped := t.serve(w, in)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if dropped && !w.Flushed {
		return nil, fmt.Errorf("the stand-in dropped the connection: %w", io.EOF)
	}
	resp := w.Result()
	resp.Request = r
	if dropped {
		resp.Body = io.NopCloser(io.MultiReader(resp.Body, cutReader{}))
	}
	return resp, nil
}

func (t inProcess) serve(w http.ResponseWriter, r *http.Request) (dropped bool) {
	defer func() {
		p := recover()
		if dropped = p == any(http.ErrAbortHandler); p != nil && !dropped {
			panic(p)
		}
	}()
	t.server.ServeHTTP(w, r)
	return false
}

type cutReader struct{}

func (cutReader) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }
