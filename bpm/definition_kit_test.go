package bpm_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const (
	vacationID  = "Pedido de férias"
	closedBooks = "function beforeTaskSave(colleagueId, nextSequenceId, userList) {\r\n  if (1 < 2 && true) throw \"Exercício encerrado\";\r\n}\r\n"
	twoStateSVG = `<svg xmlns="http://www.w3.org/2000/svg"><g sequence="4"/><g sequence="99"/></svg>`
)

// designer is someone who edits the definitions of a stand-in.
type designer struct {
	*testkit.Kit
	*bpm.Service
	t     *testing.T
	shape string
}

func newDesigner(t *testing.T, opts ...fluigtest.Option) *designer {
	t.Helper()
	k := testkit.Start(t, opts...)
	k.Mask(`(<filecontent>)[^<]*`, "${1}BASE64")
	k.Mask(`(<fileSize>)\d{4,}`, "${1}SIZE")
	k.Mask(`(?s)(application/xml\n  <list>).*?\n</list>`, "${1}XML</list>") // reading back proves what it held
	return &designer{Kit: k, Service: bpm.New(k.Client), t: t}
}

// designOnBoth runs test against each generation of Fluig.
func designOnBoth(t *testing.T, test func(t *testing.T, d *designer)) {
	t.Parallel()
	for _, g := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		t.Run(string(g), func(t *testing.T) {
			t.Parallel()
			d := newDesigner(t, fluigtest.WithGeneration(g))
			d.shape = string(g)
			test(t, d)
		})
	}
}

// pin returns a function that takes a call's results, and compares them with a golden file.
func (d *designer) pin(name string) func(any, error) {
	return func(result any, err error) {
		d.t.Helper()
		testkit.NoError(d.t, err)
		d.Golden(d.t, "definition/"+name+"_"+d.shape, result)
	}
}

// definition exports the version in use of "compras", with each old text replaced by the new one after it.
func (d *designer) definition(oldNew ...string) *processxml.Definition {
	d.t.Helper()
	def, err := d.Export(d.t.Context(), "compras", 2)
	testkit.NoError(d.t, err)
	source := string(def.Bytes())
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(source, oldNew[i]) {
			d.t.Fatalf("the export has no %q", oldNew[i])
		}
		source = strings.ReplaceAll(source, oldNew[i], oldNew[i+1])
	}
	def, err = processxml.Parse([]byte(source))
	testkit.NoError(d.t, err)
	d.Forget()
	return def
}

func (d *designer) edited() *processxml.Definition {
	return d.definition("não pode ser negativo", "deve ser positivo")
}

func (d *designer) renamed() *processxml.Definition { return d.definition(">compras<", ">viagens<") }

// unreleasable imports, but names a group that does not exist.
func (d *designer) unreleasable() *processxml.Definition {
	return d.definition("&gt;Financeiro&lt;", "&gt;Tesouraria&lt;")
}

func (d *designer) addDraft(def *processxml.Definition) {
	d.t.Helper()
	_, err := d.Import(d.t.Context(), def, bpm.PublishOptions{})
	testkit.NoError(d.t, err)
	d.Forget()
}

func (d *designer) wantVersions(latest, inUse int) {
	d.t.Helper()
	d.Server.ClearFaults()
	versions, err := d.Versions(d.t.Context(), "compras")
	testkit.NoError(d.t, err)
	if versions.Latest().Number != latest || versions.InUse().Number != inUse {
		d.t.Fatalf("versions are %+v, want %d as the latest and %d in use", versions, latest, inUse)
	}
	d.Forget()
}

func (d *designer) wantScript(version int, event, code string) {
	d.t.Helper()
	got, err := d.Event(d.t.Context(), "compras", version, event)
	testkit.NoError(d.t, err)
	if got.Code != code {
		d.t.Fatalf("%s of version %d is %q, want %q", event, version, got.Code, code)
	}
	d.Forget()
}

func (d *designer) wantWrites(n int) {
	d.t.Helper()
	if writes := d.Server.Writes(); len(writes) != n {
		d.t.Fatalf("the writes were %v, want %d", writes, n)
	}
}

// proposal returns the change that write would make first, and sends nothing.
func (d *designer) proposal(write func(*bpm.Service) error) (change fluig.Change) {
	d.t.Helper()
	stop, before := errors.New("stop"), d.Server.Snapshot()
	err := write(bpm.New(d.Client.OnChange(func(_ context.Context, c fluig.Change) error {
		change = c
		return stop
	})))
	if !errors.Is(err, stop) || d.Server.Snapshot() != before {
		d.t.Fatalf("the write was not stopped by its proposal: %v", err)
	}
	return change
}

// forgery is an answer that real servers are reported to give, and the stand-in does not.
type forgery struct {
	route     string // part of "METHOD path SOAPAction"
	status    int    // 200 if 0
	body      string
	delivered bool // the request takes effect all the same
	next      http.RoundTripper
}

func (f forgery) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.Contains(r.Method+" "+r.URL.Path+" "+r.Header.Get("SOAPAction"), f.route) {
		return f.next.RoundTrip(r)
	}
	if f.delivered {
		resp, err := f.next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		_ = resp.Body.Close()
	}
	return &http.Response{
		StatusCode: max(f.status, http.StatusOK), Header: http.Header{}, Request: r,
		Body: io.NopCloser(bytes.NewBufferString(f.body)), ContentLength: int64(len(f.body)),
	}, nil
}

func (d *designer) forging(f forgery) *bpm.Service {
	client, err := fluig.New(d.Config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		f.next = next
		return f
	}))
	testkit.NoError(d.t, err)
	return bpm.New(client)
}

func engineResult(operation, text string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><` + operation + `Response><result>` + text +
		`</result></` + operation + `Response></s:Body></s:Envelope>`
}

func wantWarned(t *testing.T, warnings []string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(warnings, "\n"), phrase) {
			t.Errorf("warnings %q lack %q", warnings, phrase)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
