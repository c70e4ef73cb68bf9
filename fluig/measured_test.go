package fluig_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func readPath(path string) fluig.Request { return fluig.Request{Effect: fluig.Read, Path: path} }

func wantHint(t *testing.T, err error, phrase string) {
	t.Helper()
	if failed, ok := errors.AsType[*fluig.Error](err); !ok || !strings.Contains(failed.Hint, phrase) {
		t.Errorf("the hint of %#v lacks %q", err, phrase)
	}
}

// clientOf loads its settings from variables. {host} in a value is the address of a server that runs handler.
func clientOf(t *testing.T, handler http.HandlerFunc, variables map[string]string) *fluig.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	defaults := map[string]string{"FLUIG_HOST": "{host}", "FLUIG_USER": "ana", "FLUIG_PASS": "s3cret-word", "FLUIG_STATE_DIR": t.TempDir()}
	config, err := fluig.LoadConfig("teste", func(name string) string {
		value, given := variables[name]
		if !given {
			value = defaults[name]
		}
		return strings.ReplaceAll(value, "{host}", server.URL)
	})
	testkit.NoError(t, err)
	client, err := fluig.New(config)
	testkit.NoError(t, err)
	return client
}

func giveSession(w http.ResponseWriter) {
	http.SetCookie(w, &http.Cookie{Name: "JSESSIONIDSSO", Value: "session-cookie"})
}

func TestInfoMessageIsASuccessUnlessItemsFailed(t *testing.T) {
	t.Parallel()
	const failure, success = `{"id":7,"status":"FAIL","errorMessage":"Já encerrada"}`, `{"id":8,"status":"SUCCESS"}`
	for content, want := range map[string]fluig.Code{
		`null`: "",
		`{"failCount":0,"successCount":1,"results":[` + success + `]}`: "",
		`{"failCount":1,"successCount":0,"results":[` + failure + `]}`: fluig.ErrRefused,
		`{"failCount":1,"results":[` + failure + `,` + success + `]}`:  fluig.ErrPartial,
	} {
		s := script(t, answer(200, `{"content":`+content+`,"message":{"message":"OK","detail":"OK","type":"INFO","errorCode":null}}`))
		err := s.JSON(t.Context(), readPath("/api/public/2.0/x"), nil)
		if want == "" {
			testkit.NoError(t, err)
		} else {
			testkit.WantError(t, err, want, "Já encerrada")
		}
	}
}

func TestRefusalsKeepTheirTextAndNameTheUser(t *testing.T) {
	t.Parallel()
	err := script(t, answer(500, "{Erro ao salvar: \n\n<b style='color:red'>Faltam:<br>- Filial<br/>- Valor</b></b>}")).JSON(t.Context(), readPath("/x"), nil)
	testkit.WantError(t, err, fluig.ErrRefused, "Erro ao salvar: Faltam: - Filial; - Valor")

	err = script(t, answer(500, `{"content":"ERROR","message":{"message":"Negado","type":"ERROR","errorCode":"FDNAccessDeniedException"}}`)).JSON(t.Context(), readPath("/x"), nil)
	testkit.WantError(t, err, fluig.ErrForbidden, "Negado")
	wantHint(t, err, "user ana lacks")
}

func TestHeadersGetPastAFirewall(t *testing.T) {
	t.Parallel()
	firewall := func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() != "Mozilla/5.0 (X11; Linux, like Gecko)" || !strings.HasSuffix(r.Referer(), "/portal/home") {
			answer(403, "<html><body>Forbidden</body></html>")(w, r)
			return
		}
		giveSession(w)
		fmt.Fprint(w, "pong")
	}
	bare := clientOf(t, firewall, nil)
	for range 2 { // the firewall's 403 is not remembered as a refused password
		err := bare.Ping(t.Context())
		testkit.WantError(t, err, fluig.ErrWebPage)
		wantHint(t, err, "FLUIG_HEADERS=")
	}
	client := clientOf(t, firewall, map[string]string{"FLUIG_HEADERS": "user-agent: Mozilla/5.0 (X11; Linux, like Gecko) | Referer: {host}/portal/home\r\nX-Api-Key: abc123xyz |"})
	testkit.NoError(t, client.Ping(t.Context()))
	equal(t, "a key in a header", client.Redact("abc123xyz"), "***")

	for headers, phrase := range map[string]string{"Cookie: a=b": "cannot set Cookie", "Mozilla": "Name: value", "User Agent: x": "header name", "A: b\x00": "control character"} {
		_, err := fluig.LoadConfig("teste", func(name string) string { return map[string]string{"FLUIG_HEADERS": headers}[name] })
		testkit.WantError(t, err, fluig.ErrConfig, phrase)
	}
}

func TestDemoLicenceIsExplainedAndOptIn(t *testing.T) {
	t.Parallel()
	var licensed atomic.Bool
	server := func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/login.do"):
			giveSession(w)
		case r.Method == http.MethodPost && strings.HasSuffix(r.RequestURI, "/license.do?demo=true"):
			licensed.Store(true)
		case licensed.Load():
			fmt.Fprint(w, "pong")
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	err := clientOf(t, server, nil).Ping(t.Context())
	testkit.WantError(t, err, fluig.ErrAuth, "accepted the password of ana")
	wantHint(t, err, "FLUIG_DEMO_LICENSE=1")
	equal(t, "licence changed without being asked", licensed.Load(), false)
	testkit.NoError(t, clientOf(t, server, map[string]string{"FLUIG_DEMO_LICENSE": "1"}).Ping(t.Context()))
}

func TestOAuthCallsCarryNoCookies(t *testing.T) {
	t.Parallel()
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "Cookie", r.Header.Get("Cookie"), "")
		giveSession(w)
		fmt.Fprint(w, "{}")
	}, map[string]string{"FLUIG_PASS": "", "FLUIG_OAUTH_CONSUMER_KEY": "a", "FLUIG_OAUTH_CONSUMER_SECRET": "b", "FLUIG_OAUTH_TOKEN": "c", "FLUIG_OAUTH_TOKEN_SECRET": "d"})
	for range 2 {
		testkit.NoError(t, client.Ping(t.Context()))
	}
	equal(t, "cookies kept", len(client.CookieNames()), 0)
}

func TestRedirectOutsideTheBasePathIsNotFollowed(t *testing.T) {
	t.Parallel()
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if giveSession(w); r.URL.Query().Has("to") {
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		} else {
			fmt.Fprint(w, "pong")
		}
	}, map[string]string{"FLUIG_HOST": "{host}/fluig"})
	_, err := client.Bytes(t.Context(), readPath("/a?to=/fluig/b"))
	testkit.NoError(t, err)
	for _, outside := range []string{"/other/b", "/fluig2/b"} {
		_, err = client.Bytes(t.Context(), readPath("/a?to="+outside))
		testkit.WantError(t, err, fluig.ErrBadAnswer, outside+", which was not followed")
	}
}

func TestAnswersAreDecodedByTheirCharset(t *testing.T) {
	t.Parallel()
	const card = "{\"values\":[{\"fieldId\":\"nome\",\"value\":\"Ana\"},{\"fieldId\":\"obs\",\"value\":\"A\xe7\xe3o\"}]}"
	labelled := func(contentType string) *scripted {
		return script(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, card)
		})
	}
	var got struct{ Values []struct{ Value string } }
	latin := labelled("application/json;charset=ISO-8859-1")
	testkit.NoError(t, latin.JSON(t.Context(), readPath("/x"), &got))
	equal(t, "text", got.Values[1].Value, "Ação")

	file, err := latin.Bytes(t.Context(), fluig.Request{Effect: fluig.Read, Path: "/x", FileName: "a.json"})
	testkit.NoError(t, err)
	equal(t, "a download", string(file), card)

	testkit.WantError(t, labelled("application/json").JSON(t.Context(), readPath("/x"), &got), fluig.ErrBadAnswer, `field "obs" holds the byte 0xE7`)
}
