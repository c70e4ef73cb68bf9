package export_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func continuing(t *testing.T) *world {
	w := newWorld(t)
	w.cursor, w.opts.Children, w.opts.History = "cursor", false, false
	return w
}

func TestOpenRequestsComeAgainUntilTheyClose(t *testing.T) {
	for name, extra := range map[string]int{"few": 1, "more than are recent": 330} {
		t.Run(name, func(t *testing.T) {
			w, last := continuing(t), 110+extra
			testkit.NoError(t, w.Server.AddRequests(extra))
			w.requests("1.csv", purchases())
			want(t, "first run", w.ids("1.csv"), numbers(101, last, 110))

			testkit.NoError(t, w.Server.AddRequests(2))
			w.cancel(109, last)
			w.requests("2.csv", purchases())
			want(t, "second run", w.ids("2.csv"), numbers(102, last+2, 103, 110))
			want(t, "cancelled", strings.Count(w.column("2.csv", "status"), "CANCELED"), 2)

			w.requests("3.csv", purchases())
			want(t, "third run", w.ids("3.csv"), numbers(102, last+2, 103, 109, 110, last))
		})
	}
}

func TestARequestThatComesToMatchIsExportedOnce(t *testing.T) {
	w := continuing(t)
	testkit.NoError(t, w.Server.AddRequests(250))
	list := purchases()
	list.Status = []bpm.RequestStatus{bpm.RequestCanceled}
	w.requests("1.csv", list)
	w.cancel(109, 350)
	w.requests("2.csv", list)
	w.requests("3.csv", list)
	want(t, "runs", w.ids("1.csv")+";"+w.ids("2.csv")+";"+w.ids("3.csv"), "103;109 350;")
}

func TestChangesDuringARunReachTheNext(t *testing.T) {
	w := continuing(t)
	list := only(109, 111)
	w.onAnswer = func(r *http.Request, body string) string {
		if strings.Contains(r.URL.RawQuery, "formFields") {
			w.onAnswer = nil
			w.cancel(109)
			_ = w.Server.AddRequests(1)
		}
		return body
	}
	w.requests("1.csv", list)
	want(t, "first run", w.column("1.csv", "status"), "OPEN")
	w.requests("2.csv", list)
	want(t, "second run", w.ids("2.csv")+" "+w.column("2.csv", "status"), "109 111 CANCELED CANCELED")
}

func TestASlowStartBelowListedNumbers(t *testing.T) {
	w := continuing(t)
	w.onAnswer = func(r *http.Request, body string) string {
		if strings.HasSuffix(r.URL.Path, "/requests") { // only 103 has been committed
			return `{"items":[{"processInstanceId":103,"status":"CANCELED"}]}`
		}
		return body
	}
	w.requests("1.csv", purchases())
	w.onAnswer = nil
	w.requests("2.csv", purchases())
	want(t, "second run", w.ids("2.csv"), numbers(101, 109, 103))
}

func TestAFilterThatRequestsLeaveIsWarnedOf(t *testing.T) {
	w, list := continuing(t), purchases()
	list.State = 5
	wantWarning(t, w.requests("1.csv", list), "stops matching")
}

func TestCursorRefusals(t *testing.T) {
	w := continuing(t)
	w.requests("1.csv", purchases())
	cursor := w.read("cursor")
	refused := func(path string, list bpm.RequestListOptions, phrases ...string) {
		t.Helper()
		before := w.read("cursor")
		_, err := w.tryRequests(path, list)
		testkit.WantError(t, err, fluig.ErrInvalid, phrases...)
		want(t, "files", w.files(), "1.csv cursor")
		want(t, "cursor", w.read("cursor"), before)
	}
	refused("1.csv", purchases(), "1.csv exists")
	refused("2.csv", bpm.RequestListOptions{Filter: bpm.Filter{ProcessIDs: []string{"Pedido de férias"}}}, "another export", "compras")
	march := purchases()
	march.Started, _, _ = period.Query{From: "2026-03-01", To: "2026-03-31"}.Resolve(time.Now())
	refused("2.csv", march, "another filter", "2026-03-01..2026-03-31")
	_, err := w.tryCards("2.csv", supplierForm)
	testkit.WantError(t, err, fluig.ErrInvalid, "another export", "form 22")

	for content, phrase := range map[string]string{
		"": "not an export cursor", "{}": "not an export cursor", cursor[:len(cursor)/2]: "damaged",
		`{"exportCursor":2,"open":"?"}`:                  "format 2",
		strings.Replace(cursor, `"00001"`, `"00042"`, 1): "another user",
	} {
		w.write("cursor", content)
		refused("2.csv", purchases(), phrase)
	}

	w.write("cursor", "\uFEFF"+cursor+"\r\n") // as Notepad saves it
	other := w.Config
	other.Host = fluigtest.Start(t).URL
	w.connect(other)
	refused("2.csv", purchases(), "another server")

	w.cursor = "2.csv"
	refused("2.csv", purchases(), "both the export and its cursor")
}
