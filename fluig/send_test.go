package fluig_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func get(effect fluig.Effect) fluig.Request {
	return fluig.Request{Effect: effect, Path: "/api/public/thing"}
}

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestWhatIsSentAgain(t *testing.T) {
	t.Parallel()
	const unknown, unavailable = fluig.ErrUnknownOutcome, fluig.ErrUnavailable
	for _, c := range []struct {
		status int // 0 drops the connection
		effect fluig.Effect
		sent   int32
		code   fluig.Code
	}{
		{429, fluig.Read, 4, unavailable}, {502, fluig.Read, 4, unavailable}, {503, fluig.Read, 4, unavailable}, {504, fluig.Read, 4, unavailable},
		{429, fluig.Run, 4, unavailable}, {502, fluig.Run, 1, unavailable}, {503, fluig.Run, 4, unavailable}, {504, fluig.Run, 1, unavailable},
		{429, fluig.Write, 1, unknown}, {502, fluig.Write, 1, unknown}, {503, fluig.Write, 1, unknown}, {504, fluig.Write, 1, unknown},
		{500, fluig.Read, 1, fluig.ErrServer}, {0, fluig.Run, 1, fluig.ErrNetwork}, {0, fluig.Write, 1, unknown},
	} {
		handler := answer(c.status, "")
		if c.status == 0 {
			handler = drop
		}
		s, done := script(t, handler), make(chan error)
		go func() { done <- s.JSON(context.Background(), get(c.effect), nil) }() // side by side, as the pauses are real
		defer func() {
			testkit.WantError(t, <-done, c.code)
			equal(t, fmt.Sprintf("attempts after %d with effect %d", c.status, c.effect), s.hits.Load(), c.sent)
		}()
	}
}

func TestLongRetryAfterIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		s := script(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", value)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		testkit.WantError(t, s.JSON(t.Context(), get(fluig.Read), nil), fluig.ErrUnavailable)
		equal(t, "attempts", s.hits.Load(), 1)
	}
}

func TestFailuresKeepTheServersWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		body   string
		code   fluig.Code
		want   string
	}{
		{404, `{"code":"FDNEntityNotFoundException","message":""}`, fluig.ErrNotFound, "FDNEntityNotFoundException (HTTP 404 on GET /api/public/thing)"},
		{401, `{"code":"FDNAccessDeniedException","detailedMessage":"Sem permissão"}`, fluig.ErrForbidden, "Sem permissão"},
		{500, `{"message":{"message":"Já existe"}}`, fluig.ErrRefused, "Já existe"},
		{500, `{<b>Informe</b> o valor &gt; 0}`, fluig.ErrRefused, "Informe o valor > 0"},
		{500, "java.lang.NullPointerException\n\tat com.totvs.A.b(A.java:1)", fluig.ErrServer, "java.lang.NullPointerException"},
		{400, `{"message":"bad s3cret&<word> for JSESSIONIDSSO=abc and session-cookie"}`, fluig.ErrRefused, "bad *** for JSESSIONIDSSO=*** and ***"},
		{200, `{"content":null,"message":{"message":"Recusado"}}`, fluig.ErrRefused, "Recusado"},
		{200, `<!DOCTYPE html><title>Manutenção</title>`, fluig.ErrWebPage, `GET /api/public/thing gave a web page titled "Manutenção" instead of data (HTTP 200)`},
		{403, `<html>Web Page Blocked</html>`, fluig.ErrBlocked, "a web filter answered GET /api/public/thing instead of the server"},
		{200, `null`, fluig.ErrBadAnswer, `unexpected answer to GET /api/public/thing: not JSON data: "null"`},
		{200, ``, fluig.ErrBadAnswer, `unexpected answer to GET /api/public/thing: not JSON data: ""`},
	} {
		var out struct{}
		err := script(t, answer(c.status, c.body)).JSON(t.Context(), get(fluig.Read), &out)
		testkit.WantError(t, err, c.code)
		equal(t, "message", err.Error(), c.want)
		equal(t, "errors.Is", errors.Is(err, c.code), true)
	}
}

func TestUnreadableAnswerToAWriteIsUnknown(t *testing.T) {
	t.Parallel()
	for _, body := range []string{`<html>ok</html>`, `{"content":`} {
		testkit.WantError(t, script(t, answer(200, body)).JSON(t.Context(), get(fluig.Write), nil), fluig.ErrUnknownOutcome)
	}
}

func TestAnswerPastTheLimit(t *testing.T) {
	t.Parallel()
	s := script(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(fluig.MaxAnswerSize+1))
		fmt.Fprint(w, strings.Repeat("1", 5000))
	})
	_, err := s.Bytes(t.Context(), get(fluig.Read))
	testkit.WantError(t, err, fluig.ErrTooLarge, "256 MiB")
}

func TestRedirectsStayOnTheOrigin(t *testing.T) {
	t.Parallel()
	elsewhere := script(t, answer(200, "{}"))
	s := script(t, func(w http.ResponseWriter, r *http.Request) {
		if target := r.URL.Query().Get("to"); target != "" {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		}
	})
	to := func(effect fluig.Effect, target string) error {
		return s.JSON(t.Context(), fluig.Request{Effect: effect, Path: "/a?to=" + target}, nil)
	}
	testkit.NoError(t, to(fluig.Read, "/b"))
	equal(t, "requests", s.hits.Load(), 2)
	testkit.WantError(t, to(fluig.Write, "/b"), fluig.ErrUnknownOutcome)
	equal(t, "requests", s.hits.Load(), 3)
	testkit.WantError(t, to(fluig.Read, elsewhere.url+"/b"), fluig.ErrBadAnswer, "redirected to "+elsewhere.url)
	equal(t, "requests elsewhere", elsewhere.hits.Load(), 0)
}

func TestRefusedBeforeSending(t *testing.T) {
	t.Parallel()
	s := script(t, answer(200, "{}"))
	testkit.WantError(t, s.ReadOnly().JSON(t.Context(), get(fluig.Write), nil), fluig.ErrReadOnly)
	testkit.WantError(t, s.ReadOnly().Propose(t.Context(), fluig.Change{Action: "delete", Kind: "job", ID: "1"}), fluig.ErrReadOnly, "delete job 1")
	for _, req := range []fluig.Request{
		{Path: "/undeclared"}, {Effect: fluig.Read, Path: "@other.example/"}, {Effect: fluig.Read, Path: "/a", Query: 5},
		{Effect: fluig.Write, Path: fluig.Path("/items/%v", "")}, {Effect: fluig.Write, Path: fluig.Path("/items/%v", "..")},
	} {
		testkit.WantError(t, s.JSON(t.Context(), req, nil), fluig.ErrInvalid)
	}
	equal(t, "requests", s.hits.Load(), 0)
	equal(t, "path", fluig.Path("/items/%v/%v", "a/b?c#ç", 7), "/items/a%2Fb%3Fc%23%C3%A7/7")
}

func TestGivingUp(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := script(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	err := s.JSON(ctx, get(fluig.Write), nil)
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "cancelled")
	testkit.WantError(t, s.JSON(ctx, get(fluig.Write), nil), fluig.ErrCanceled)
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	testkit.WantError(t, s.JSON(ctx, get(fluig.Read), nil), fluig.ErrTimeout)
}

type countingTransport struct{ n int }

func (c *countingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c.n++
	return http.DefaultTransport.RoundTrip(r)
}

func TestOwnClientAndLogger(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	transport := &countingTransport{}
	s := script(t, answer(200, "{}"), fluig.WithHTTPClient(&http.Client{Transport: transport}),
		fluig.WithLogger(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))))
	testkit.NoError(t, s.JSON(t.Context(), fluig.Request{Effect: fluig.Read, Path: "/people?cpf=123456"}, nil))
	equal(t, "requests", transport.n, 2)
	if text := log.String(); !strings.Contains(text, "GET /people") || strings.Contains(text, "cpf") || strings.Contains(text, "s3cret") {
		t.Errorf("the log is %s", text)
	}
}

func TestSettle(t *testing.T) {
	lost := fluig.Errorf(fluig.ErrUnknownOutcome, "lost: %w", fluig.Errorf(fluig.ErrNetwork, "reset"))
	late := fluig.Errorf(fluig.ErrUnknownOutcome, "lost: %w", fluig.Errorf(fluig.ErrTimeout, "slow"))
	crashed := fluig.Errorf(fluig.ErrUnknownOutcome, "lost: %w", fluig.Errorf(fluig.ErrServer, "NullPointerException"))
	broken := errors.New("down")
	for i, c := range []struct {
		sent    error
		shows   bool
		readErr error
		want    fluig.Code
	}{
		{nil, true, nil, ""}, {lost, true, nil, ""}, {nil, false, nil, fluig.ErrNotDone}, {lost, false, nil, fluig.ErrUnknownOutcome},
		{late, false, nil, fluig.ErrUnknownOutcome}, {nil, false, broken, fluig.ErrUnknownOutcome}, {lost, false, broken, fluig.ErrUnknownOutcome},
		{crashed, true, nil, ""}, {crashed, false, nil, fluig.ErrServer}, {crashed, false, broken, fluig.ErrUnknownOutcome},
		{fluig.Errorf(fluig.ErrRefused, "no"), true, nil, fluig.ErrRefused},
	} {
		ended, cancel := context.WithCancel(t.Context())
		cancel() // the read-back must still get its chance
		err := fluig.Settle(ended, "saving", c.sent, func(ctx context.Context) (bool, error) { return c.shows, errors.Join(c.readErr, ctx.Err()) })
		equal(t, fmt.Sprint("case ", i), fluig.CodeOf(err), c.want)
	}
}

func TestPages(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pages []string
		want  string
	}{
		{[]string{`{"items":[1,2],"hasNext":true}`, `{"items":[3],"hasNext":false}`}, "[1 2 3] "},
		{[]string{`{"items":[1],"hasNext":true}`, `{"items":[],"hasNext":true}`}, "[1] "},
		{[]string{`{"items":[1],"hasNext":true}`, `{"items":[1],"hasNext":true}`}, "[] BAD_ANSWER"},
		{[]string{`{"items":[1],"hasNext":true}`, `{"code":"Oops"}`}, "[] BAD_ANSWER"},
		{[]string{`{"items":["a"]}`}, "[] BAD_ANSWER"},
	} {
		s := script(t, func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.URL.Query().Get("page"))
			fmt.Fprint(w, c.pages[page-1])
		})
		items, err := fluig.Collect(fluig.Pages[int](t.Context(), s.Client, "/items", nil))
		equal(t, c.pages[len(c.pages)-1], fmt.Sprint(items, " ", string(fluig.CodeOf(err))), c.want)
	}
}
