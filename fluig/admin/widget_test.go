package admin_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

var briefly = admin.WidgetOptions{Wait: 30 * time.Millisecond}

func packageOf(kind, code, script string) admin.WidgetFiles {
	return admin.WidgetFiles{
		"WEB-INF/classes/application.info": []byte("application.type=" + kind + "\napplication.code=" + code + "\napplication.title=Título\n"),
		"WEB-INF/jboss-web.xml":            []byte("<jboss-web><context-root>/" + code + "</context-root></jboss-web>"),
		"resources/js/main.js":             []byte(script),
	}
}

func saveWidget(t *testing.T, s *admin.Service, files admin.WidgetFiles) admin.WidgetReceipt {
	t.Helper()
	receipt, err := s.SaveWidget(t.Context(), files, briefly)
	testkit.NoError(t, err)
	return receipt
}

// replying gives an answer to the requests whose path holds part, while when allows it.
func replying(t *testing.T, k *testkit.Kit, part string, status int, body string, when func() bool) *admin.Service {
	client, err := fluig.New(k.Config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if !strings.Contains(r.URL.Path, part) || when != nil && !when() {
				return next.RoundTrip(r)
			}
			return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
		})
	}))
	testkit.NoError(t, err)
	return admin.New(client)
}

func TestWidgetGolden(t *testing.T) {
	k, s := start(t)
	k.Mask(`(?s)PK\x03\x04.*\n--BOUNDARY--`, "[archive]\n--BOUNDARY--")
	k.Mask(`v=[A-Z2-7]{26}`, "v=NONCE")
	k.Golden(t, "widget_create", saveWidget(t, s, packageOf("widget", "ramais", "a")))
	k.Golden(t, "widget_update", saveWidget(t, s, packageOf("widget", "avisos", "a"))) // its file has another name
	saveWidget(t, s, packageOf("layout", "colunas", "a"))
	k.Forget()
	list, err := s.Widgets(t.Context())
	testkit.NoError(t, err)
	k.Golden(t, "widgets", list)
}

func TestUnchangedPackageIsNotSent(t *testing.T) {
	k, s := start(t)
	for _, kind := range []string{"widget", "layout"} { // the stand-in's add-on returns only widgets
		saveWidget(t, s, packageOf(kind, "a_"+kind, "x\ny"))
		writes := len(k.Server.Writes())
		if got := saveWidget(t, s, packageOf(kind, "a_"+kind, "x\r\ny")); got.Changed || !got.Confirmed || len(k.Server.Writes()) != writes {
			t.Errorf("%s: got %+v", kind, got)
		}
		if got := saveWidget(t, s, packageOf(kind, "a_"+kind, "z")); !got.Changed || !got.Confirmed || got.Created {
			t.Errorf("%s: got %+v", kind, got)
		}
	}
}

func TestReadLayoutThroughTheHelper(t *testing.T) {
	_, s := start(t)
	saveWidget(t, s, packageOf("layout", "colunas", "ação"))
	layout := admin.Widget{Code: "colunas", Type: admin.TypeLayout}
	if got, err := s.ReadWidget(t.Context(), layout); err != nil || got.Files != nil || len(got.Digest) != 64 {
		t.Fatalf("got %+v, %v", got, err)
	}
	saveWidget(t, s, packageOf("widget", "fluigcliHelper", ""))
	got, err := s.ReadWidget(t.Context(), layout)
	if err != nil || len(got.Files) != 3 || string(got.Files["resources/js/main.js"]) != "ação" || strings.Contains(string(got.Files["WEB-INF/classes/application.info"]), "tenant") {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestWidgetCollisions(t *testing.T) {
	k, s := start(t)
	saveWidget(t, s, packageOf("layout", "colunas", ""))
	k.Server.ForgetRequests()
	sharesRoot := packageOf("widget", "outro", "")
	sharesRoot["WEB-INF/jboss-web.xml"] = []byte("<context-root>/avisos</context-root>")
	for why, files := range map[string]admin.WidgetFiles{
		"replace the layout colunas":     packageOf("widget", "colunas", ""),
		"replace the widget avisos":      packageOf("layout", "avisos", ""),
		"a page has that code":           packageOf("widget", "home", ""),
		"socialtimeline is part of":      packageOf("widget", "socialtimeline", ""),
		"layoutsimples is part of":       packageOf("layout", "layoutsimples", ""),
		"differs only in case":           packageOf("widget", "Avisos", ""),
		"which is the file of avisos":    packageOf("widget", "quadro-de-avisos", ""),
		"avisos already has the context": sharesRoot,
	} {
		testkit.WantError(t, errOf(s.SaveWidget(t.Context(), files, briefly)), fluig.ErrConflict, why)
	}
	for why, files := range map[string]admin.WidgetFiles{
		"has no WEB-INF/classes": {}, "widget or layout": packageOf("theme", "tema", ""), "cannot be a path": {"../a": nil},
	} {
		testkit.WantError(t, errOf(s.SaveWidget(t.Context(), files, briefly)), fluig.ErrInvalid, why)
	}
	wantNoWrites(t, k)
}

func TestFailedCollisionCheckStopsTheUpload(t *testing.T) {
	k, _ := start(t)
	for _, route := range []string{"/layouts/novo", "/applications/novo", "/pages/novo", "/page-management/"} {
		for body, status := range map[string]int{
			`{"code":"NotFoundException"}`: 404, "<html><body>Not Found</body></html>": 404, `{"code":"FDNAccessDeniedException"}`: 403, "NullPointerException": 500, "{}": 200,
		} {
			err := errOf(replying(t, k, route, status, body, nil).SaveWidget(t.Context(), packageOf("widget", "novo", ""), briefly))
			if err == nil || !strings.Contains(err.Error(), "the check for collisions failed") {
				t.Errorf("%s answering %s: got %v", route, body, err)
			}
		}
	}
	wantNoWrites(t, k)
}

func TestUploadOutcomes(t *testing.T) {
	k, s := start(t)
	upload := func(s *admin.Service, code, script string) (admin.WidgetReceipt, error) {
		return s.SaveWidget(t.Context(), packageOf("widget", code, script), briefly)
	}
	answered := func(status int, body string) *admin.Service { return replying(t, k, "/uploadfile", status, body, nil) }
	ignored := answered(200, `{"content":"OK"}`)
	testkit.WantError(t, errOf(upload(answered(200, `{"message":{"message":"Arquivo inválido"}}`), "novo", "")), fluig.ErrRefused, "Arquivo inválido")
	testkit.WantError(t, errOf(upload(answered(500, `javax.ws.rs.NotFoundException: RESTEASY003210`), "novo", "")), fluig.ErrUnsupported, "1.8.2")
	testkit.WantError(t, errOf(upload(ignored, "novo", "")), fluig.ErrUnknownOutcome, "accepted, not confirmed")

	// The package that is there has no digest file, so nothing says that the server would serve one.
	if got, err := upload(ignored, "avisos", "a"); err != nil || got.Confirmed || !strings.HasPrefix(strings.Join(got.Warnings, ""), "accepted, not confirmed") {
		t.Errorf("got %+v, %v", got, err)
	}
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: "uploadfile"})
	if got, err := upload(s, "avisos", "a"); err != nil || !got.Confirmed || len(k.Server.Writes()) != 1 {
		t.Errorf("got %+v, %v after %v", got, err, k.Server.Writes())
	}
	testkit.WantError(t, errOf(upload(ignored, "avisos", "b")), fluig.ErrUnknownOutcome, "accepted, not confirmed")
}

func TestUploadWaitsForTheInstallation(t *testing.T) {
	k, _ := start(t)
	var looks atomic.Int32
	slow := replying(t, k, "/applications/novo", 404, "", func() bool { return len(k.Server.Writes()) > 0 && looks.Add(1) < 3 })
	if got, err := slow.SaveWidget(t.Context(), packageOf("widget", "novo", ""), admin.WidgetOptions{}); err != nil || !got.Confirmed || looks.Load() != 3 {
		t.Errorf("got %+v, %v after %d looks", got, err, looks.Load())
	}
}

func TestUploadKeepsAChangeMadeMeanwhile(t *testing.T) {
	k, s := start(t)
	late := admin.New(k.Client.OnChange(func(ctx context.Context, _ fluig.Change) error {
		return errOf(s.SaveWidget(ctx, packageOf("widget", "avisos", "theirs"), briefly))
	}))
	testkit.WantError(t, errOf(late.SaveWidget(t.Context(), packageOf("widget", "avisos", "ours"), briefly)), fluig.ErrConflict)
	if writes := k.Server.Writes(); len(writes) != 1 {
		t.Errorf("sent %v", writes)
	}
}
