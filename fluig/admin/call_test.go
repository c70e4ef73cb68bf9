package admin_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestRefusedPathsSendNothing(t *testing.T) {
	k, s := start(t)
	own := strings.TrimPrefix(k.Server.URL, "http://")
	for _, path := range []string{
		"", "admin/api/v1/users", k.Server.URL + "/admin", "//" + own + "/admin", "@" + own + "/admin", "./admin",
		"/a//b", `/a\b`, "/a/%5Cb", "/a#b", "/a?b#c", "/a\r\nX: y", "/a%0d%0a", "/a?b=\n", "/a%", "/a/../b", "/a/./b", "/a/%2e%2E/b",
		"/a/%252e%252e/b", "/a/..;x/b", "/a%2f%2fb", "/" + strings.Repeat("a", 9000),
		"/portal/api/servlet/login.do", "/portal/api/servlet/LOGIN.DO;x=1?a=b", "/portal/api/servlet/login%2edo", "/portal/j_security_check",
		"/portal/api/servlet/license.do", "/api/public/2.0/users/getCurrent", "/api/public/2.0/users/getCurrent/", "/api/public/wcm/oauth/generateKeysToUser",
	} {
		for _, method := range []string{"", "post"} {
			if _, err := s.Call(t.Context(), admin.Call{Method: method, Path: path}); fluig.CodeOf(err) != fluig.ErrInvalid {
				t.Errorf("%s %.60q gave %v", method, path, err)
			}
		}
	}
	testkit.WantError(t, errOf(s.Call(t.Context(), admin.Call{Method: "TRACE", Path: "/a"})), fluig.ErrInvalid, "method")
	testkit.WantError(t, errOf(s.Call(t.Context(), admin.Call{Path: "/a", Body: []byte("{}")})), fluig.ErrInvalid, "no body")
	scratch := "/dataset/api/v2/dataset-handle/search?datasetId=" + strings.ReplaceAll(strings.ToUpper(k.Client.Config().ScratchPrefix), "_", "%5F") + "1"
	testkit.WantError(t, errOf(s.Call(t.Context(), admin.Call{Path: scratch})), fluig.ErrReadOnly)
	testkit.WantError(t, errOf(admin.New(k.Client.ReadOnly()).Call(t.Context(), admin.Call{Method: "PUT", Path: "/a"})), fluig.ErrReadOnly)
	if sent := k.Server.Requests(); len(sent) > 0 {
		t.Fatalf("sent %v", sent)
	}
}

func TestSecretsInAnAnswerAreMasked(t *testing.T) {
	k, _ := start(t)
	for body, want := range map[string]string{
		`{"password":"a\"b","tokenAccess" : "c","TOKENSECRET":"d","name":"e"}`: `{"password":"***","tokenAccess" : "***","TOKENSECRET":"***","name":"e"}`,
		`{"content":"{\"senha\":\"a\",\"b\":\"c\"}"}`:                          `{"content":"{\"senha\":\"***\",\"b\":\"c\"}"}`,
		`{"url":"/x?user=a&password=b&c=d"}`:                                   `{"url":"/x?user=a&password=***&c=d"}`,
		`<r><password>a</password></r>`:                                        `<r><password>***</password></r>`,
	} {
		if got, err := answering(t, k, "/route", body).Call(t.Context(), admin.Call{Path: "/route"}); got.Body != want {
			t.Errorf("%s became %s, %v", body, got.Body, err)
		}
	}
}

func TestACallThatFailsIsAnError(t *testing.T) {
	k, s := start(t)
	testkit.WantError(t, errOf(s.Call(t.Context(), admin.Call{Path: "/admin/api/v1/roles/x"})), fluig.ErrNotFound)
	refused := admin.Call{Method: "POST", Path: "/ecm/api/rest/ecm/jobscheduler/runJob", Body: []byte(`{"jobId":"x","jobType":1}`)}
	testkit.WantError(t, errOf(s.Call(t.Context(), refused)), fluig.ErrRefused, "não encontrada")
	huge := answering(t, k, "/route", strings.Repeat("1", admin.MaxCallAnswerSize+1))
	testkit.WantError(t, errOf(huge.Call(t.Context(), admin.Call{Path: "/route"})), fluig.ErrTooLarge)

	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: "saveEventList"})
	lost := admin.Call{Method: "POST", Path: "/ecm/api/rest/ecm/globalevent/saveEventList", Body: []byte("[]"), Form: true}
	testkit.WantError(t, errOf(s.Call(t.Context(), lost)), fluig.ErrUnknownOutcome)
	if events, _ := s.GlobalEvents(t.Context()); len(events) > 0 || len(k.Server.Writes()) != 2 {
		t.Fatal(events, k.Server.Writes())
	}
}
