package soap_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

var service = soap.Service{Path: "/webdesk/Echo", Namespace: "http://echo.example/"}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

// clientOf has a session, and its SOAP calls are answered by reply.
func clientOf(t *testing.T, reply func(r *http.Request, body string) (int, string)) *fluig.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != service.Path {
			http.SetCookie(w, &http.Cookie{Name: "JSESSIONIDSSO", Value: "session"})
			fmt.Fprint(w, `{"code":"042","tenantId":7}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		status, text := reply(r, string(body))
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	}))
	t.Cleanup(server.Close)
	client, err := fluig.New(fluig.Config{Host: server.URL, User: "ana", Password: "a<b&secret", StateDir: t.TempDir()})
	testkit.NoError(t, err)
	return client
}

func call(effect fluig.Effect, parts ...soap.Part) soap.Call {
	return soap.Call{Effect: effect, Operation: "echo", Parts: soap.Auth(parts...)}
}

func TestEnvelope(t *testing.T) {
	var got string
	client := clientOf(t, func(r *http.Request, body string) (int, string) {
		got = r.Header.Get("SOAPAction") + body
		return 200, envelope(`<n:echoResponse xmlns:n="x"/>`)
	})
	c := call(fluig.Read, soap.Value("userId", soap.UserCode), soap.List("ids", 1, 2), soap.Group("none"), soap.Value("file", []byte{255}), soap.Value("code", "a\r\n"))
	c.Action = "eco"
	testkit.NoError(t, service.Do(t.Context(), client, c, nil))
	want := `"eco"<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"><soapenv:Body><ws:echo xmlns:ws="http://echo.example/">` +
		`<username>ana</username><password>a&lt;b&amp;secret</password><companyId>7</companyId><userId>042</userId>` +
		`<ids><item>1</item><item>2</item></ids><none></none><file>/w==</file><code>a&#xD;&#xA;</code></ws:echo></soapenv:Body></soapenv:Envelope>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTextArrivesAsItIsOrIsRefused(t *testing.T) {
	var got struct {
		Text string `xml:"Body>echo>text"`
	}
	client := clientOf(t, func(_ *http.Request, body string) (int, string) {
		if err := xml.Unmarshal([]byte(body), &got); err != nil {
			return 400, err.Error()
		}
		return 200, envelope(`<echoResponse/>`)
	})
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("<>&\"']]\r\n\t ç😀\x00\x1b\uFFFF/a"))).Draw(rt, "text")
		err := service.Do(t.Context(), client, call(fluig.Read, soap.Value("text", text)), nil)
		if unfit := strings.ContainsAny(text, "\x00\x1b\uFFFF"); unfit != (fluig.CodeOf(err) == fluig.ErrInvalid) || (!unfit && (err != nil || got.Text != text)) {
			rt.Fatalf("got %q, %v", got.Text, err)
		}
	})
}

func TestAnswers(t *testing.T) {
	fault := func(text string) string {
		return envelope(`<s:Fault><faultcode>s:Server</faultcode><faultstring>` + text + `</faultstring></s:Fault>`)
	}
	whole := envelope(`<n:echoResponse xmlns:n="x"><result>a` + "\xe7\xe3" + `o</result></n:echoResponse>`)
	for _, c := range []struct {
		status     int
		body, want string
		effect     fluig.Effect
	}{
		{200, `<?xml version="1.0" encoding="ISO-8859-1"?>` + whole, "ação", fluig.Read},
		{500, fault("Processo inválido"), "REFUSED Processo inválido", fluig.Write},
		{200, fault("no a&lt;b&amp;secret"), "REFUSED no ***", fluig.Read},
		{500, fault("java.lang.NullPointerException"), "SERVER_ERROR java.lang", fluig.Read},
		{500, fault("RPC/Literal parts cannot be null"), "null", fluig.Read},
		{200, strings.TrimSuffix(envelope("<echoResponse/>"), "</s:Envelope>"), "BAD_ANSWER", fluig.Read},
		{200, envelope("<otherResponse/>"), "OUTCOME_UNKNOWN", fluig.Write},
	} {
		var out struct {
			Result string `xml:"result"`
		}
		err := service.Do(t.Context(), clientOf(t, func(*http.Request, string) (int, string) { return c.status, c.body }), call(c.effect), &out)
		if soap.IsNullResult(err) {
			out.Result = "null"
		} else if err != nil {
			out.Result = string(fluig.CodeOf(err)) + " " + err.Error()
		}
		if !strings.HasPrefix(out.Result, c.want) {
			t.Errorf("got %q, want %q", out.Result, c.want)
		}
	}
}

// A cached session outlives a password change, so SOAP may be the first to hear the refusal.
func TestPasswordRefusedInSOAPIsSentOnce(t *testing.T) {
	var sent atomic.Int32
	first := clientOf(t, func(*http.Request, string) (int, string) {
		sent.Add(1)
		return 200, envelope(`<echoResponse><result>UT010031: Login failed</result></echoResponse>`)
	})
	_, err := first.Identity(t.Context())
	testkit.NoError(t, err)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			client, _ := fluig.New(first.Config())
			if code := fluig.CodeOf(service.Do(t.Context(), client, call(fluig.Read), nil)); code != fluig.ErrAuth && code != fluig.ErrLoginBlocked {
				t.Errorf("got %q", string(code))
			}
		})
	}
	all.Wait()
	if sent.Load() != 1 {
		t.Errorf("the password was sent %d times", sent.Load())
	}
}

func TestTextThatCannotBeSentIsNamed(t *testing.T) {
	t.Parallel()
	client := clientOf(t, func(*http.Request, string) (int, string) { return 500, "" })
	for name, part := range map[string]soap.Part{
		`field "obs"`:          soap.Group("cardData", soap.List("item", "obs", "a\x00")),
		`event "validateForm"`: soap.Group("item", soap.Value("eventDescription", "\xe7"), soap.Value("eventId", "validateForm")),
		"<colleagueIds>":       soap.List("colleagueIds", "\x01"),
	} {
		err := service.Do(t.Context(), client, soap.Call{Effect: fluig.Write, Operation: "echo", Parts: []soap.Part{part}}, nil)
		testkit.WantError(t, err, fluig.ErrInvalid, name+" holds")
	}
}
